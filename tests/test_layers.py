"""Each layer against a NumPy statement of its equations, computed without any padding."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import randomise

from tfbidaf.layers import AnswerPointer, BiDAFAttention, CharCNN, Highway
from tfbidaf.layers.attention import AttentionPool, SelfAttention
from tfbidaf.layers.common import mask_logits, masked_softmax
from tfbidaf.layers.matching import SentenceOverlap, WordMatch
from tfbidaf.layers.pointer import LinearPointer
from tfbidaf.layers.recurrent import BiLSTM
from tfbidaf.layers.word_vectors import TrainedVectors
from tfbidaf.training.loss import span_loss

generator = np.random.default_rng(1)
C, Q = (generator.normal(size=(2, length, 4)).astype(np.float32) for length in (6, 3))
LENGTHS = [(6, 2), (3, 3)]
C_MASK, Q_MASK = np.arange(6) < [[6], [3]], np.arange(3) < [[2], [3]]
CHARACTERS = np.array([[[3, 1, 4, 1], [5, 0, 0, 0], [0, 0, 0, 0]]], np.int32)


def call(layer, *inputs, **options):
    layer(*inputs, **options)
    randomise(layer)
    outputs = keras.tree.map_structure(np.asarray, layer(*inputs, **options))
    return outputs, {weight.name: weight.numpy() for weight in reversed(layer.weights)}


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_char_cnn():
    out, w = call(CharCNN(5, 3, 2), CHARACTERS)
    for word, vector in zip(([3, 1, 4, 1], [5]), out[0], strict=False):
        x = np.pad(w["embeddings"][word], [(1, 1), (0, 0)])
        responses = [x[t : t + 3].ravel() @ w["kernel"] + w["bias"] for t in range(len(word))]
        close(vector, np.maximum(responses, 0).max(0))
    close(out[0, 2], 0)


def test_highway():
    out, w = call(Highway(), C)
    gate = sigmoid(C @ w["gate_kernel"] + w["gate_bias"])
    close(out, np.maximum(C @ w["kernel"] + w["bias"], 0) * gate + C * (1 - gate))


def test_bidaf_attention():
    (out, c2q, q2c), w = call(BiDAFAttention(), C, Q, C_MASK, Q_MASK, return_weights=True)
    weight = np.concatenate([w["context_weight"], w["question_weight"], w["product_weight"]])
    for row, (n, m) in enumerate(LENGTHS):
        c, q = C[row, :n], Q[row, :m]
        s = np.array([[weight @ np.concatenate([ci, qj, ci * qj]) for qj in q] for ci in c])
        a, summary = softmax(s) @ q, softmax(s.max(1)) @ c
        close(out[row, :n], np.hstack([c, a, c * a, c * summary]))
        close(c2q[row, :n, :m], softmax(s))
        close(q2c[row, :n], softmax(s.max(1)))


def test_answer_pointer():
    layer, wide = AnswerPointer(), np.concatenate([C, C * C], axis=-1)
    (start, end), w = call(layer, wide, Q, C_MASK, Q_MASK)
    kernel, recurrent, bias = (weight.numpy() for weight in layer.cell.weights)
    v = w["score_weight"][:, 0]
    for row, (n, m) in enumerate(LENGTHS):
        r, q = wide[row, :n], Q[row, :m]
        h = softmax(np.tanh(q @ w["question_kernel"] + w["question_bias"]) @ v) @ q
        first = np.tanh(r @ w["context_kernel"] + h @ w["state_kernel"] + w["bias"]) @ v
        i, _, g, o = np.split(softmax(first) @ r @ kernel + h @ recurrent + bias, 4)
        h = sigmoid(o) * np.tanh(sigmoid(i) * np.tanh(g))
        close(start[row, :n], first)
        close(
            end[row, :n], np.tanh(r @ w["context_kernel"] + h @ w["state_kernel"] + w["bias"]) @ v
        )
    assert (start[~C_MASK] == -1e9).all()


def test_self_attention_skips_the_token_itself():
    out, w = call(SelfAttention(), C, np.arange(6) < [[4], [1]])
    x = C[0, :4]
    a = softmax(np.where(np.eye(4), -np.inf, x * w["product_weight"] @ x.T)) @ x
    close(out[0, :4], np.hstack([x, a, x * a]))
    close(out[1, 0, 4:], 0)


def test_attention_pool():
    out, w = call(AttentionPool(), Q, Q_MASK)
    close(out[0, 0], softmax(Q[0, :2] @ w["kernel"][:, 0]) @ Q[0, :2])


def test_word_match():
    keys = np.array([[0, 0], [1, 1], [1, 1], [2, 1], [3, 3]], np.int32)
    vectors = np.array([[0, 0], [9, 0], [9, 0], [6, 8], [-9, 0]], np.float32)
    context, question = np.array([[1, 2, 3, 4, 0]], np.int32), np.array([[1, 0]], np.int32)
    (in_context, in_question, _), _ = call(WordMatch(), context, question, keys, vectors)
    close(in_context[0], [[1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 1, 0.6], [0] * 4, [0] * 4])
    close(in_question[0], [[1] * 4, [0] * 4])


def test_sentence_overlap():
    matches = np.array([[[1, 0, 0], [0, 1, 0], [0, 0, 0], [1, 0, 0]]], np.float32)
    stops = np.array([[0, 0, 1, 0]], np.int32)
    out, w = call(SentenceOverlap(), Q[:1], Q_MASK[:1], matches, stops)
    share = softmax(Q[0, :2] @ w["kernel"][:, 0])[0]
    close(out[0], [[2, 0, 0.5], [2, 0, 1], [2, 0, 0], [2 * share, 2 * share - 2, 0.5]])


def test_only_the_first_words_are_trained():
    out, w = call(TrainedVectors(3, 2), np.array([2, 3, 99]))
    close(out, [w["table"][2], [0, 0], [0, 0]])


@pytest.mark.parametrize(
    ("kind", "options", "inputs"),
    [
        (CharCNN, {"filters": 3, "kernel_size": 6}, [CHARACTERS]),
        (Highway, {"gate_bias": -1.0}, [C]),
        (BiDAFAttention, {"init": "dot"}, [C, Q, C_MASK, Q_MASK]),
        (AnswerPointer, {}, [C, Q, C_MASK, Q_MASK]),
        (SelfAttention, {}, [C, C_MASK]),
        (LinearPointer, {}, [C, C_MASK]),
        (BiLSTM, {"units": 3}, [C, C_MASK]),
    ],
)
def test_a_layer_saves_in_a_functional_model_and_runs_in_float16(kind, options, inputs, tmp_path):
    symbols = [keras.Input(x.shape[1:], dtype=x.dtype.name) for x in inputs]
    model = keras.Model(symbols, kind(**options)(*symbols))
    randomise(model)
    model.save(tmp_path / "layer.keras")
    restored = keras.saving.load_model(tmp_path / "layer.keras")
    assert options.items() <= restored.layers[-1].get_config().items()
    close(restored(inputs), model(inputs))

    half = kind(**options, dtype="mixed_float16")
    with tf.GradientTape() as tape:
        outputs = tf.nest.flatten(half(*inputs))
        loss = sum(tf.reduce_logsumexp(tf.cast(output, tf.float32)) for output in outputs)
    for gradient in tape.gradient(loss, half.trainable_weights):
        assert np.isfinite(tf.convert_to_tensor(gradient)).all()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="filters=0"):
        CharCNN(filters=0)
    with pytest.raises(ValueError, match="init='cosine'"):
        BiDAFAttention("cosine")


def test_softmax_and_loss_are_safe_in_float16():
    logits, mask = tf.constant([[2, 1, 0]] * 2, tf.float16), np.array([[1, 1, 0], [0, 0, 0]], bool)
    probabilities = masked_softmax(logits, mask)
    np.testing.assert_allclose(probabilities[0], [0.731, 0.269, 0], atol=1e-3)
    assert np.isfinite(probabilities).all()
    targets = tf.constant([0, -1])
    labels = {"first": targets, "last": targets, "group": tf.range(2), "weight": 0.5}
    with tf.GradientTape() as tape:
        tape.watch(logits)
        loss = span_loss(dict.fromkeys(["start", "end"], mask_logits(logits, mask)), labels)
    assert float(loss) == pytest.approx(0.313, abs=1e-3)
    assert np.isfinite(tape.gradient(loss, logits)).all()


def test_rows_of_one_group_share_a_softmax():
    logits, targets = C[:, :, 0], tf.constant([2, -1])
    labels = {"first": targets, "last": targets, "group": tf.constant([7, 7]), "weight": 1.0}
    loss = span_loss({"start": logits, "end": logits}, labels)
    close(loss, -2 * np.log(softmax(logits.ravel())[2]))
