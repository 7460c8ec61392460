"""Extractive question answering with BiDAF.

The public interface is the names below, and the layers in `tfbidaf.layers`.
"""

from tfbidaf.answering.attention import Attention
from tfbidaf.answering.reader import Answer, PassageAnswer, Reader
from tfbidaf.api import evaluate, load, prepare, train
from tfbidaf.collection import Collection
from tfbidaf.errors import TfbidafError

__all__ = [
    "Answer",
    "Attention",
    "Collection",
    "PassageAnswer",
    "Reader",
    "TfbidafError",
    "evaluate",
    "load",
    "prepare",
    "train",
]
