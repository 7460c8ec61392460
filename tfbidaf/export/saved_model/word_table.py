"""Describes words for the model."""

import tensorflow as tf

from tfbidaf.config.schema import CharactersConfig
from tfbidaf.export.saved_model.pieces import PieceCutter
from tfbidaf.export.saved_model.spelling import bare, decode, is_among, lower
from tfbidaf.model.inputs import WordTable, padded_rows
from tfbidaf.text.patterns import SENTENCE_ENDS
from tfbidaf.text.slips import UNRANKED
from tfbidaf.text.word_table import STEM_LETTERS, word_ids
from tfbidaf.vectors.vocabulary import UNKNOWN, Pieces


class WordDescriber(tf.Module):
    """Gives each word what the model needs to know about it."""

    def __init__(
        self,
        vocabulary: list[str],
        characters: CharactersConfig | None,
        pieces: Pieces | None = None,
    ) -> None:
        super().__init__()
        self.cutter = PieceCutter(pieces) if pieces else None
        self.characters = characters
        ids = word_ids(vocabulary)
        initializer = tf.lookup.KeyValueTensorInitializer(list(ids), list(ids.values()))
        self.ids = tf.lookup.StaticHashTable(initializer, UNKNOWN)

    def rank(self, words: tf.Tensor) -> tf.Tensor:
        """The id of each whole word, which is lower for a commoner one, or else `UNRANKED`."""
        table = self.cutter.ids if self.cutter else self.ids
        ids = table.lookup(words)
        return tf.where(ids == table.default_value, UNRANKED, ids)

    def __call__(self, words: tf.Tensor) -> WordTable:
        """Returns a table in which word i has row i + 1."""
        lowered, typed = lower(words), bare(words)
        ids = self.ids.lookup(words)
        for form in (lowered, typed):
            ids = tf.where(ids == UNKNOWN, self.ids.lookup(form), ids)
        keys = tf.strings.to_hash_bucket_fast(tf.stack([typed, stems(typed)], axis=1), 2**31 - 1)
        table = {
            "word_ids": ids,
            "word_keys": tf.cast(keys, tf.int32),
            "word_stops": tf.cast(is_among(words, SENTENCE_ENDS), tf.int32),
        }
        if self.characters:
            spelled = lowered if self.characters.lowercase else words
            table["word_characters"] = _characters(spelled, self.characters.per_word)
        return {
            name: tf.pad(column, [[1, 0]] + [[0, 0]] * (column.shape.rank - 1))
            for name, column in table.items()
        } | (self.cutter(words) if self.cutter else {})


def stems(bare_words: tf.Tensor) -> tf.Tensor:
    return tf.strings.substr(bare_words, 0, STEM_LETTERS, unit="UTF8_CHAR")


def _characters(words: tf.Tensor, width: int) -> tf.Tensor:
    """ASCII keeps its codes. Other scripts share 128 ids, enough to tell an alphabet apart."""
    clipped = tf.strings.substr(words, 0, width, unit="UTF8_CHAR")
    splits, points = decode(clipped)
    symbols = tf.where(points < 128, points, 128 + points % 128)
    return padded_rows(symbols, splits[:-1], splits[1:] - splits[:-1], width)
