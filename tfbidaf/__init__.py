"""Extractive question answering with BiDAF.

The public interface is `load`, `train`, `TfbidafError` and the layers in `tfbidaf.layers`.
"""

from tfbidaf.api import load, train
from tfbidaf.errors import TfbidafError

__all__ = ["TfbidafError", "load", "train"]
