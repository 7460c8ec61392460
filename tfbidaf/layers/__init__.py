"""Keras layers. They compute with `keras.ops`, so they run on any Keras backend.

Shape comments use B for the batch, N for context tokens, M for question tokens and U for the
distinct words of a batch. Masks are booleans, true at real tokens, with padding on the right.
"""

from tfbidaf.layers.attention import BiDAFAttention
from tfbidaf.layers.char_cnn import CharCNN
from tfbidaf.layers.common import masked_softmax
from tfbidaf.layers.highway import Highway
from tfbidaf.layers.pointer import AnswerPointer
from tfbidaf.layers.recurrence.bidirectional import BiGRU, BiLSTM

__all__ = [
    "AnswerPointer",
    "BiDAFAttention",
    "BiGRU",
    "BiLSTM",
    "CharCNN",
    "Highway",
    "masked_softmax",
]
