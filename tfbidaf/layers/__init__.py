"""Keras layers. They compute with `keras.ops`, so they run on any Keras backend.

Shape comments use B for the batch, N for context tokens, M for question tokens and U for the
distinct words of a batch. Masks are booleans, true at real tokens, with padding on the right.
"""

from tfbidaf.layers.attention import BiDAFAttention
from tfbidaf.layers.char_cnn import CharCNN
from tfbidaf.layers.highway import Highway
from tfbidaf.layers.pointer import AnswerPointer

__all__ = ["AnswerPointer", "BiDAFAttention", "CharCNN", "Highway"]
