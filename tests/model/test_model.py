"""Whole models with random weights. Between them, `VARIANTS` hold every kind of layer."""

import json
import os

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import randomise, run_python

from tfbidaf.answering.network import Member
from tfbidaf.answering.onnx_network import OnnxNetwork
from tfbidaf.answering.reader import Reader
from tfbidaf.config.loading import load_config
from tfbidaf.export.onnx_graph import convert
from tfbidaf.export.saved_model.signatures import export
from tfbidaf.layers.implementation import use_implementation
from tfbidaf.model.builder import build_for_answering, build_model, get_weights
from tfbidaf.storage import graphs
from tfbidaf.storage.models import StoredModel
from tfbidaf.training.keras_network import KerasNetwork
from tfbidaf.training.loss import span_loss
from tfbidaf.vectors.vocabulary import RESERVED, Vocabulary

WORDS = [*RESERVED, "mira", "keeps", "bees", "who", "pad"]
VOCABULARY = Vocabulary(WORDS, np.random.default_rng(0).normal(size=(7, 6)).astype("float32"), 4)
VARIANTS = {
    "fast-v2": {},
    "bl-baseline-drqa": {"model.output.kind": "answer_pointer", "text.decoding": "joint"},
    "fiore-full-attention": {
        "model.modeling": {"layers": 0, "gated_self_attention": True},
        "model.embedding.characters": {"convolutions": 2, "join": "after_highways"},
        "text": {"context_tokens": 100, "question_tokens": 5},
    },
    "fusionnet": {"model.encoder": {"layers": 1}, "model.modeling.self_matching": "additive"},
    "fiore-no-attention": {"model.modeling.layers": 0},
    "fiore-two-pointers": {"model.modeling.layers": 0},
    "fiore-full-attention-pointers": {"model.modeling.layers": 0, "model.recurrence": "lstm"},
}


def variant(name, **changes):
    return load_config(name, {"model.hidden_size": 4, **VARIANTS.get(name, {}), **changes})


def build_member(config, vocabulary):
    model = build_for_answering(config, vocabulary)
    return Member.of(KerasNetwork(model), config, vocabulary), model


@pytest.fixture(scope="module")
def members():
    built = {name: build_member(variant(name), VOCABULARY) for name in VARIANTS}
    for _, model in built.values():
        randomise(model, 0.3)
    return built


def arrays(model, rows=4):
    draw = np.random.default_rng(0)
    shapes = {name: [n or 7 for n in x.shape[1:]] for name, x in model.input.items()}
    inputs = {
        name: draw.integers(1, 5, [5 if name.startswith("word_") else rows, *shape], np.int32)
        for name, shape in shapes.items()
    }
    inputs["context"][1:, 5:] = inputs["question"][2:, 3:] = 0
    return inputs


def test_the_variants_hold_every_layer(members):
    used = {type(layer) for _, model in members.values() for layer in model.layers}
    registered = keras.saving.get_custom_objects().items()
    ours = {kind for name, kind in registered if name.startswith("tfbidaf>")}
    assert {kind.__name__ for kind in ours - used} == {
        "Dropout",  # Prediction has none.
        *("ContextualVectors", "StatesAt"),  # See test_contextual.py.
    }


@pytest.mark.parametrize("name", VARIANTS)
def test_padding_and_company_change_nothing(members, name):
    read = Reader([members[name][0]], threshold=0)
    questions, contexts = ["Who?", "Who?", "pad " * 40], ["Mira keeps bees.", "X", "pad " * 120]
    together = read([*questions, "Who?"], [*contexts, "abcdefghij" * 3], top_k=5)
    for question, context, beside in zip(questions[:2], contexts, together, strict=False):
        alone = read(question, context, top_k=5)
        assert beside == [{**a, "score": pytest.approx(a["score"], abs=1e-5)} for a in alone]


@pytest.mark.parametrize("name", VARIANTS)
def test_the_onnx_graph_gives_every_output_of_the_keras_model(members, name, tmp_path):
    _, model = members[name]
    (tmp_path / graphs.GRAPH).write_bytes(convert(model))
    network = OnnxNetwork(StoredModel(tmp_path, variant(name), VOCABULARY, get_weights(model)))
    padded = arrays(model)
    one_word = {**padded, "context": padded["context"][:1, :1], "question": padded["question"][:1]}
    for inputs in (padded, one_word):
        found, wanted = network(inputs), model(inputs)
        assert found.keys() == wanted.keys()
        for key in wanted:
            np.testing.assert_allclose(found[key], wanted[key], atol=1e-5, rtol=1e-5, err_msg=key)


def test_every_layer_passes_through_the_export(members, tmp_path):
    stored = [
        StoredModel(tmp_path, variant(name), VOCABULARY, get_weights(model))
        for name, (_, model) in members.items()
    ]
    export(stored, 0.0, tmp_path / "ensemble")
    top_k = tf.saved_model.load(str(tmp_path / "ensemble")).signatures["top_k"]
    context = "Mira keeps bees " + "pad " * 110
    found = top_k(question=tf.constant(["Who?"]), context=tf.constant([context]), k=tf.constant(4))
    read = Reader([member for member, _ in members.values()], threshold=0)
    wanted = read("Who?", context, top_k=4)
    assert wanted[0]["answer"] == ""
    for key in ("start", "end", "score"):
        np.testing.assert_allclose(found[key][0], [answer[key] for answer in wanted], rtol=1e-4)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_layer_takes_a_compiled_step_in_float16(name):
    model = build_model(variant(name), VOCABULARY, "mixed_float16")
    targets = tf.constant([0, 3, -2, -1])
    labels = {"first": targets, "last": targets, "group": tf.range(4), "real": targets != -1}

    @tf.function(jit_compile=True, autograph=False)
    def step(inputs):
        with use_implementation("fused"), tf.GradientTape() as tape:
            loss = span_loss(model(inputs, training=True), {**labels, "weight": 1 / 3})
        return [tf.convert_to_tensor(each) for each in tape.gradient(loss, model.trainable_weights)]

    gradients = step(arrays(model))
    assert all(np.isfinite(gradient).all() for gradient in gradients)
    assert np.mean([np.any(gradient) for gradient in gradients]) > 0.8


@pytest.mark.parametrize("name", VARIANTS)
def test_the_model_round_trips_through_keras(members, name, tmp_path):
    _, model = members[name]
    paths = [weight.path for weight in model.weights]
    assert len(set(paths)) == len(paths)
    model.save(tmp_path / "model.keras")
    restored, inputs = keras.saving.load_model(tmp_path / "model.keras"), arrays(model)
    with use_implementation("block"):
        np.testing.assert_allclose(restored(inputs)["end"], model(inputs)["end"], atol=1e-6)


def test_a_word_that_training_never_saw_keeps_its_vector():
    member, model = build_member(variant("fiore-no-attention"), VOCABULARY)
    read = Reader([member])
    before = read("Who?", "Mira keeps pad")["score"]
    table = model.get_layer("frozen_vectors").table
    table.assign(VOCABULARY.vectors * (np.array(WORDS) != "pad")[:, None])
    assert read("Who?", "Mira keeps pad")["score"] != before


def probe(name, layers, **changes):
    """Returns the inputs and outputs of the named layers, and under `model` the model's."""
    model = build_member(variant(name, **{"model.modeling.layers": 0, **changes}), VOCABULARY)[1]
    randomise(model)
    taps = {each: [model.get_layer(each).input, model.get_layer(each).output] for each in layers}
    with use_implementation("block"):
        found = keras.Model(model.input, {**taps, "model": model.output})(inputs := arrays(model))
    return keras.tree.map_structure(np.asarray, found), inputs


@pytest.mark.parametrize(
    ("merge", "equation"),
    [("sum", np.add), ("product", np.multiply), ("average", lambda a, b: (a + b) / 2)],
)
def test_self_attention_is_merged_with_the_attention_to_the_question(merge, equation):
    layers = ["attention", "context_attention", "start"]
    found, _ = probe("fiore-baseline", layers, **{"model.attention.self_merge": merge})
    np.testing.assert_array_equal(*found["context_attention"][0][:2])
    flows = [found[name][1][0] for name in layers[:2]]
    np.testing.assert_allclose(found["start"][0][0], equation(*flows), atol=1e-6)


def test_self_attention_alone_hides_the_question():
    config = variant("fiore-baseline", **{"model.attention.self_merge": "replace"})
    model = build_member(config, VOCABULARY)[1]
    inputs = arrays(model)
    with use_implementation("block"):
        other = model({**inputs, "question": np.ones((4, 2), np.int32)})
        np.testing.assert_array_equal(other["start"], model(inputs)["start"])


def test_two_pointers_average_their_distributions():
    found, _ = probe("fiore-two-pointers", ["start", "second_start"])
    mean = sum(tf.nn.softmax(found[name][1]) for name in ("start", "second_start")) / 2
    np.testing.assert_allclose(tf.sigmoid(found["model"]["no_answer"][:, 0]), mean[:, 0], atol=1e-6)
    np.testing.assert_allclose(np.exp(found["model"]["start"]), mean[:, 1:], atol=1e-6)


def test_drqa_features_join_the_context_and_zeros_the_question():
    changes = {"model.encoder.shared": False, "vectors.trainable_words": 0}
    layers = ["encoder_0", "question_encoder_0", "aligned"]
    found, inputs = probe("bl-baseline-drqa", layers, **changes)
    context, question = (found[name][0][0] for name in layers[:2])
    keys = [inputs["word_keys"][inputs[side][0], 0] for side in ("context", "question")]
    np.testing.assert_array_equal(context[0, :, 6], np.isin(*keys))
    np.testing.assert_array_equal(context[..., 7:], found["aligned"][1])
    assert question.shape[-1] == 13
    assert not question[..., 6:].any()


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("bl-separate-char-cnns", {"question_char_cnn"}),
        ("bl-two-highways", {"highway_1"}),
        ("bl-drqa", {"aligned"}),
    ],
)
def test_an_option_adds_the_weights_that_it_names(name, extra):
    def owners(name):
        model = build_model(variant(name, **{"model.modeling.layers": 0}), VOCABULARY)
        return {path.partition("/")[0] for path in get_weights(model)}

    assert owners(name) ^ owners("best") == extra


def test_characters_that_join_late_skip_the_highways(members):
    model = members["fiore-full-attention"][1]
    assert model.get_layer("highway_0").kernel.shape == (4, 4)
    assert model.get_layer("encoder_0").weights[0].shape[0] == 4 + 64


@pytest.mark.parametrize("name", ["fast-v2.yaml", "rnet.yaml", "fusionnet.yaml"])
def test_the_model_learns_on_the_jax_backend_without_tensorflow(name):
    code = """
import json, sys
sys.modules["tensorflow"] = None
import jax, numpy as np
from tfbidaf.config.loading import load_config
from tfbidaf.vectors.vocabulary import Vocabulary
from tfbidaf.model.builder import build_model
from tfbidaf.training.loss import span_loss

draw = np.random.default_rng(0)
config = load_config(sys.argv[1], {"model.hidden_size": 4, "model.dropout": 0, "model.encoder.layers": 1})
model = build_model(config, Vocabulary(list("abcde"), draw.normal(size=(5, 6)), 3))
inputs = {name: draw.integers(1, 5, [6, *(n or 7 for n in x.shape[1:])]) for name, x in model.input.items()}
labels = {"first": np.arange(6) - 1, "last": np.arange(6) - 1, "group": np.arange(6), "real": np.ones(6, bool), "weight": 1 / 6}
frozen = [v.value for v in model.non_trainable_variables]
step = jax.jit(jax.value_and_grad(lambda w: span_loss(model.stateless_call(w, frozen, inputs)[0], labels)))
weights = [v.value for v in model.trainable_variables]
before, gradients = step(weights)
after, _ = step([w - 0.01 * g for w, g in zip(weights, gradients)])
print(json.dumps([float(before), float(after)]))
"""  # noqa: E501
    before, after = json.loads(run_python(code, name, env={**os.environ, "KERAS_BACKEND": "jax"}))
    assert after < before
