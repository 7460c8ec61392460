"""Gathers a batch of the model's inputs in TensorFlow ops, for tf.data and the SavedModel."""

import tensorflow as tf

WordTable = dict[str, tf.Tensor]


def padded_rows(
    values: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor, width: tf.Tensor | int
) -> tf.Tensor:
    """Returns `[rows, width]`, where row i is `values[starts[i]:][:lengths[i]]`, then zeros."""
    columns = tf.range(width)
    real = tf.cast(columns < tf.expand_dims(lengths, 1), tf.int32)
    return tf.gather(values, (tf.expand_dims(starts, 1) + columns) * real) * real


def model_inputs(
    table: WordTable, context: tf.Tensor, question: tf.Tensor, pieces: tf.Tensor | int = 0
) -> dict[str, tf.Tensor]:
    """Narrows `table` to the words that the padded `context` and `question` point at.

    An encoder's rows are padded to at least `pieces`.
    """
    pointers = [[0], tf.reshape(context, [-1]), tf.reshape(question, [-1])]
    used, places = tf.unique(tf.concat(pointers, axis=0))
    _, in_context, in_question = tf.split(places, [1, tf.size(context), tf.size(question)])
    return {
        "context": tf.reshape(in_context, tf.shape(context)),
        "question": tf.reshape(in_question, tf.shape(question)),
        **{name: tf.gather(table[name], used) for name in table if name.startswith("word_")},
        **(_join_pieces(table, context, question, pieces) if "pieces" in table else {}),
    }


def _join_pieces(
    table: WordTable, context: tf.Tensor, question: tf.Tensor, least: tf.Tensor | int
) -> dict[str, tf.Tensor]:
    """See `text.pieces.join_pieces`."""
    rows = tf.shape(context)[0]
    opening, closing = (tf.fill([rows, 1], table["markers"][at]) for at in range(2))
    asked, read = (tf.gather(table["pieces"], side) for side in (question, context))
    flat = [tf.reshape(side, [rows, -1]) for side in (asked, read)]
    spread = tf.concat([opening, flat[0], closing, flat[1], closing], axis=1)
    lengths = tf.reduce_sum(tf.sign(spread), axis=1)
    width = tf.maximum(tf.reduce_max(lengths), least)
    starts = tf.cumsum(lengths, exclusive=True)
    pieces = padded_rows(tf.gather_nd(spread, tf.where(spread > 0)), starts, lengths, width)
    first = 2 + tf.reduce_sum(tf.sign(flat[0]), axis=1, keepdims=True)

    def places(side: tf.Tensor, start: tf.Tensor | int) -> tf.Tensor:
        counts = tf.reduce_sum(tf.sign(side), axis=2)
        return (start + tf.cumsum(counts, axis=1, exclusive=True)) * tf.sign(counts)

    return {
        "pieces": pieces,
        "segments": tf.cast(tf.range(width) >= first, tf.int32) * tf.sign(pieces),
        "context_places": places(read, first),
        "question_places": places(asked, 1),
    }
