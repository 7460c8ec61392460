"""Each layer against a NumPy statement of its equations, computed without any padding."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import randomise

from tfbidaf.layers import AnswerPointer, BiDAFAttention, CharCNN, Highway
from tfbidaf.layers.attention import AttentionPool, DotAttention, QuestionMean
from tfbidaf.layers.common import mask_logits, masked_softmax
from tfbidaf.layers.full_attention import JoinSequences, PositionMap, SplitWeights
from tfbidaf.layers.fully_aware_attention import FullyAwareAttention
from tfbidaf.layers.gated_attention import GatedAttention
from tfbidaf.layers.matching import AlignedQuestion, SentenceOverlap, WordMatch
from tfbidaf.layers.no_answer import NoAnswerToken, Verifier
from tfbidaf.layers.pointer import BilinearPointer, LinearPointer
from tfbidaf.layers.recurrence.bidirectional import BiLSTM
from tfbidaf.layers.self_attention import GatedSelfAttention, SelfAttention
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


def test_two_character_convolutions():
    def convolve(x, suffix):
        x = np.pad(x, [(1, 1), (0, 0)])
        patches = np.array([x[t : t + 3].ravel() for t in range(len(x) - 2)])
        return np.maximum(patches @ w["kernel" + suffix] + w["bias" + suffix], 0)

    out, w = call(CharCNN(5, 3, 2, convolutions=2), CHARACTERS)
    for word, vector in zip(([3, 1, 4, 1], [5]), out[0], strict=False):
        close(vector, convolve(convolve(w["embeddings"][word], ""), "_1").max(0))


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


def test_the_product_form_with_other_inputs_to_compare():
    layer, options = BiDAFAttention(query_to_context="product"), {"compared": [C * C, -Q]}
    (out, _, q2c), w = call(layer, C, Q, C_MASK, Q_MASK, return_weights=True, **options)
    weight = np.concatenate([w["context_weight"], w["question_weight"], w["product_weight"]])
    for row, (n, m) in enumerate(LENGTHS):
        c, q = C[row, :n], Q[row, :m]
        s = np.array([[weight @ np.concatenate([ci, qj, ci * qj]) for qj in -q] for ci in c * c])
        r, k = softmax(s), softmax(s.T).T
        close(out[row, :n], np.hstack([c, r @ q, c * (r @ q), c * (r @ k.T @ c)]))
        close(q2c[row, :n], (r @ k.T).mean(0))


def test_dot_attention_the_aligned_question_and_the_mean():
    (dot, _), _ = call(DotAttention(), C, Q, Q_MASK)
    mean, _ = call(QuestionMean(), C, Q, Q_MASK)
    aligned, w = call(AlignedQuestion(), C, Q, Q_MASK)
    c, q = C[0], Q[0, :2]
    close(dot[0], softmax(c @ q.T) @ q)
    close(mean[0], np.hstack([c, np.tile(q.mean(0), (6, 1))]))
    rows, columns = (np.maximum(side @ w["kernel"], 0) for side in (c, q))
    close(aligned[0], softmax(rows @ columns.T) @ q)


def test_gated_self_attention():
    out, w = call(GatedSelfAttention(), C, C_MASK)
    x = C[1, :3]
    close(out[1, :3], sigmoid(softmax((np.tanh(x @ w["inner_kernel"]) @ w["kernel"]).T).T) * x)


def test_full_attention_joins_the_sides_and_maps_them_back():
    (joined, mask), _ = call(JoinSequences(), C, Q, C_MASK, Q_MASK)
    back, w = call(PositionMap(7, 6), joined, mask, C_MASK)
    weights = generator.random((2, 9, 9), np.float32)
    (c2q, _), _ = call(SplitWeights(), weights, weights[:, 0], C_MASK, Q_MASK)
    for row, (n, m) in enumerate(LENGTHS):
        x = np.vstack([C[row, :n], Q[row, :m]])
        assert mask[row].tolist() == [True] * (n + m) + [False] * (9 - n - m)
        close(joined[row, : n + m], x)
        close(back[row], w["kernel"].T @ np.pad(x, [(0, 9), (0, 0)])[:7] + w["bias"])
        close(c2q[row, :n, :m], weights[row, :n, n : n + m])


def test_the_no_answer_token_and_its_loss_are_one_softmax():
    logits = np.where(np.arange(7) < [[7], [6]], generator.normal(size=(2, 7)), -1e9)
    logits, mask = logits.astype(np.float32), np.arange(6) < [[6], [3]]
    (start, end, odds), _ = call(NoAnswerToken(), logits, logits, mask)
    p = softmax(logits)
    close(sigmoid(odds[:, 0]), [p[0, 0], p[1, [0, 4, 5]].sum()])  # 4 and 5 are a question.
    targets = tf.constant([2, -2])
    labels = {"first": targets, "last": targets, "group": tf.range(2), "weight": 1.0}
    outputs = {"start": start, "end": end, "no_answer": odds}
    close(span_loss(outputs, {**labels, "real": np.array([True, False])}), -2 * np.log(p[0, 3]))
    both = span_loss(outputs, {**labels, "real": np.array([True, True])})
    close(both, -2 * np.log(p[0, 3] * p[1, [0, 4, 5]].sum()))


def test_verifier():
    def dense(name, parts):
        return np.hstack(parts) @ w[f"{name}_kernel"] + w[f"{name}_bias"]

    states, logits = [C, C * C], [np.asarray(mask_logits(C[..., i], C_MASK)) for i in (0, 1)]
    out, w = call(Verifier(5), C, Q, states, logits, C_MASK, Q_MASK)
    for row, (n, m) in enumerate(LENGTHS):
        c, q, raw = C[row, :n], Q[row, :m], [each[row, :n] for each in logits]
        distance = np.abs(np.arange(n)[:, None] - np.arange(n))
        near = np.exp(-distance / 12) @ (softmax(raw[0]) + softmax(raw[1])) / 2
        cosine = q @ c.T / np.outer(np.linalg.norm(q, axis=1), np.linalg.norm(c, axis=1))
        a = softmax(10 * w["scales"][0] * cosine + w["scales"][1] * np.log(near + 0.01)) @ c
        support = (cosine * near).max(1, keepdims=True).clip(0)
        r = np.maximum(dense("compare", [q, q * a, np.abs(q - a), support]), 0)
        parts = [r.max(0), r.mean(0)]
        for x, z in zip(states, raw, strict=True):
            parts += [softmax(z) @ x[row, :n], softmax(z).max(), np.log(np.exp(z).sum()) / 10]
        odds = dense("decide", [np.maximum(dense("hidden", parts), 0)])
        np.testing.assert_allclose(out[row], odds.repeat(2), atol=1e-3)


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


def gru(cell, x, h):
    kernel, recurrent, bias = (weight.numpy() for weight in cell.weights)
    (xz, xr, xh), (hz, hr, hh) = (
        np.split(x @ kernel + bias[0], 3),
        np.split(h @ recurrent + bias[1], 3),
    )
    return sigmoid(xz + hz) * h + sigmoid(-xz - hz) * np.tanh(xh + sigmoid(xr + hr) * hh)


def test_answer_pointer_with_a_gru():
    (start, end), w = call(layer := AnswerPointer("gru"), C, Q, C_MASK, Q_MASK)
    v = w["score_weight"][:, 0]
    for row, (n, m) in enumerate(LENGTHS):
        r, q = C[row, :n], Q[row, :m]
        h = softmax(np.tanh(q @ w["question_kernel"] + w["question_bias"]) @ v) @ q
        for logits in (start[row, :n], end[row, :n]):
            close(logits, np.tanh(r @ w["context_kernel"] + h @ w["state_kernel"] + w["bias"]) @ v)
            h = gru(layer.cell, softmax(logits) @ r, h)


def test_bilinear_pointer():
    layer, wide = BilinearPointer(), np.concatenate([C, C * C], axis=-1)
    (start, end), w = call(layer, wide, Q, C_MASK, Q_MASK)
    for row, (n, m) in enumerate(LENGTHS):
        c, q = wide[row, :n], Q[row, :m]
        u = softmax(q @ w["summary_kernel"][:, 0]) @ q
        first = u @ w["start_kernel"] @ c.T
        close(start[row, :n], first)
        close(end[row, :n], gru(layer.cell, softmax(first) @ c, u) @ w["end_kernel"] @ c.T)
    assert (end[~C_MASK] == -1e9).all()


@pytest.mark.parametrize("score", ["additive", "dot"])
def test_gated_attention(score):
    def similarity(x, m):
        a, b = x @ w["state_kernel"], m @ w["memory_kernel"]
        if score == "additive":
            return w["score_weight"] @ np.tanh(a + b)
        return a.clip(0) @ b.clip(0) / np.sqrt(5)

    (out, weights), w = call(GatedAttention(5, score), C, Q[..., :3], Q_MASK)
    for row, (n, m) in enumerate(LENGTHS):
        c, q = C[row, :n], Q[row, :m, :3]
        a = softmax(np.array([[similarity(ci, qj) for qj in q] for ci in c]))
        joined = np.hstack([c, a @ q])
        close(out[row, :n], sigmoid(joined @ w["gate_kernel"]) * joined)
        close(weights[row, :n, :m], a)


def test_fully_aware_attention():
    values = np.cos(Q[..., :3])
    (out, weights), w = call(FullyAwareAttention(5), C, Q, values, Q_MASK)
    for row, (n, m) in enumerate(LENGTHS):
        x, y = ((side @ w["kernel"]).clip(0) for side in (C[row, :n], Q[row, :m]))
        a = softmax(x @ np.diag(w["diagonal"]) @ y.T)
        close(out[row, :n], a @ values[row, :m])
        close(weights[row, :n, :m], a)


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
        (BiDAFAttention, {"init": "dot", "query_to_context": "product"}, [C, Q, C_MASK, Q_MASK]),
        (AnswerPointer, {}, [C, Q, C_MASK, Q_MASK]),
        (AnswerPointer, {"recurrence": "gru"}, [C, Q, C_MASK, Q_MASK]),
        (BilinearPointer, {}, [C, Q, C_MASK, Q_MASK]),
        (GatedAttention, {"units": 3}, [C, Q, Q_MASK]),
        (FullyAwareAttention, {"units": 3}, [C, Q, -Q, Q_MASK]),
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
    for pair in zip(*(tf.nest.flatten(each(inputs)) for each in (restored, model)), strict=True):
        close(*pair)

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
    with pytest.raises(ValueError, match="score='cosine'"):
        GatedAttention(3, "cosine")
    with pytest.raises(ValueError, match="recurrence='rnn'"):
        AnswerPointer("rnn")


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
