"""Cuts words into an encoder's word pieces."""

import tensorflow as tf

from tfbidaf.export.saved_model.spelling import bare
from tfbidaf.export.saved_model.tokenizer import find
from tfbidaf.model.inputs import WordTable, padded_rows
from tfbidaf.text.pieces import CONTINUES, MOST_LETTERS, MOST_PIECES, PART
from tfbidaf.vectors.vocabulary import MARKERS, Pieces

_ABSENT = -1


class PieceCutter(tf.Module):
    """Each pass of its loop takes the longest piece from the front of every unfinished part."""

    def __init__(self, pieces: Pieces) -> None:
        super().__init__()
        ids = {piece: at for at, piece in enumerate(pieces.names)}
        initializer = tf.lookup.KeyValueTensorInitializer(list(ids), list(ids.values()))
        self.ids = tf.lookup.StaticHashTable(initializer, _ABSENT)
        self.is_cased = pieces.is_cased
        self.longest = max(map(len, ids))
        self.unknown, *self.markers = (ids[name] for name in MARKERS)

    def __call__(self, words: tf.Tensor) -> WordTable:
        """Word i has row i + 1 of `pieces`."""
        words = words if self.is_cased else bare(words)
        parts, starts, _ = find(PART, words)
        word_of = tf.searchsorted(tf.cumsum(_letters(words)), starts, "right")
        part_of, ids = self._cut(parts)
        counts = tf.math.unsorted_segment_sum(
            tf.ones_like(ids), tf.gather(word_of, part_of), tf.size(words)
        )
        firsts, kept = tf.cumsum(counts, exclusive=True), tf.minimum(counts, MOST_PIECES)
        table = padded_rows(tf.pad(ids, [[0, 1]]), firsts, kept, MOST_PIECES)
        is_empty = (tf.expand_dims(counts, 1) == 0) & (tf.range(MOST_PIECES) == 0)
        return {
            "pieces": tf.pad(tf.where(is_empty, self.unknown, table), [[1, 0], [0, 0]]),
            "markers": tf.constant(list(self.markers)),
        }

    def _cut(self, parts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns all pieces in order, each as its part and its id."""
        count, lengths = tf.size(parts), _letters(parts)

        def take(
            live: tf.Tensor, begin: tf.Tensor, owners: tf.Tensor, ids: tf.Tensor
        ) -> list[tf.Tensor]:
            found, size = self._longest(tf.gather(parts, live), begin)
            going = tf.where((found != _ABSENT) & (begin + size < tf.gather(lengths, live)))[:, 0]
            taken = [tf.concat(pair, 0) for pair in ((owners, live), (ids, found))]
            return [tf.gather(live, going), tf.gather(begin + size, going), *taken]

        live, nothing = tf.cast(tf.where(lengths <= MOST_LETTERS)[:, 0], tf.int32), tf.range(0)
        *_, owners, ids = tf.while_loop(
            lambda live, *_: tf.size(live) > 0,
            take,
            [live, tf.zeros_like(live), nothing, nothing],
            shape_invariants=[tf.TensorShape([None])] * 4,
        )
        lowest = tf.math.unsorted_segment_min(ids, owners, count)
        is_unknown = (lowest == _ABSENT) | (lengths > MOST_LETTERS)
        unknown = tf.cast(tf.where(is_unknown)[:, 0], tf.int32)
        good = tf.where(~tf.gather(is_unknown, owners))[:, 0]
        owners = tf.concat([tf.gather(owners, good), unknown], 0)
        ids = tf.concat([tf.gather(ids, good), tf.fill(tf.shape(unknown), self.unknown)], 0)
        order = tf.argsort(owners, stable=True)
        return tf.gather(owners, order), tf.gather(ids, order)

    def _longest(self, parts: tf.Tensor, begin: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns the id and the length of the longest piece at `begin`, or `_ABSENT`."""
        sizes = tf.minimum(tf.range(1, self.longest + 1), (_letters(parts) - begin)[:, None])
        texts, begins = (tf.broadcast_to(each[:, None], tf.shape(sizes)) for each in (parts, begin))
        fronts = tf.strings.substr(texts, begins, sizes, unit="UTF8_CHAR")
        ids = self.ids.lookup(tf.where(begins > 0, CONTINUES + fronts, fronts))
        size = tf.reduce_max(tf.where(ids == _ABSENT, 0, sizes), axis=1)
        return tf.reduce_max(tf.where(sizes == size[:, None], ids, _ABSENT), axis=1), size


def _letters(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(texts, unit="UTF8_CHAR")
