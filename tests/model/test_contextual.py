"""Contextual vectors, from the checkpoint to both exports, on an encoder of two small layers."""

import json
import shutil
from pathlib import Path

import keras
import numpy as np
import onnx
import pytest
import tensorflow as tf
from support import TINY, doubters, randomise, tiny_config, write_encoder, write_json

import tfbidaf
from tfbidaf.answering.encoder_graph import encoder_graph
from tfbidaf.answering.network import Member
from tfbidaf.answering.onnx_encoder import OnnxEncoder
from tfbidaf.answering.reader import Reader
from tfbidaf.cli import export
from tfbidaf.config.loading import merge
from tfbidaf.layers.contextual import ContextualVectors
from tfbidaf.layers.implementation import use_implementation
from tfbidaf.model.builder import build_for_answering, build_model, get_weights, set_weights
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.training.data.word_choice import build_vocabulary
from tfbidaf.training.keras_network import KerasNetwork
from tfbidaf.vectors.transformer import KINDS, read_transformer

IDS = np.array([[2, 8, 15, 3, 4, 7, 3], [2, 9, 3, 5, 3, 0, 0]], np.int32)
SEGMENTS = np.array([[0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 0]], np.int32)
# The first three values at each real piece, as transformers 5 gives them.
RECORDED = json.loads(Path(__file__).with_name("transformers-states.json").read_text())
CONTEXTUAL = {
    "text": {"mend_slips": True, "word_prior": 0.5, "paragraph_tokens": 3},
    "vectors": {"trainable_words": 0},
    "model": {
        "embedding": {"contextual": {"adapter_rank": 2}, "projection": 4},
        "encoder": {"layers": 0},
        "output": {"no_answer": "token"},
    },
    "training": {"steps": 6, "rival_share": 0.5},
    "augmentation": {"typed_questions": 0.5, "surrounded": 0.3, "excerpts": 0.3},
}
ASKED = "Who kpet bees?", "In 1902 Mira's bees kept zzz " + "far away. " * 100


def keras_layer(transformer, **options):
    shapes = {name: weight.shape for name, weight in transformer.weights.items()}
    layer = ContextualVectors(shapes, transformer.heads, transformer.epsilon, name="c", **options)
    layer.build(IDS.shape)
    for name, weight in transformer.weights.items():
        layer.frozen[name].assign(weight)
    return layer


@pytest.mark.parametrize("kind", KINDS)
def test_keras_and_onnx_give_the_states_of_transformers(kind, tmp_path):
    transformer = read_transformer(write_encoder(tmp_path / kind, kind))
    in_keras = np.asarray(keras_layer(transformer, rank=2)(IDS, SEGMENTS))
    in_onnx = OnnxEncoder(transformer, int8=False).rows(IDS, SEGMENTS)
    for states in (in_keras, in_onnx):
        np.testing.assert_allclose(states[IDS > 0][:, :3], RECORDED[kind], atol=2e-5)
    error = np.abs(OnnxEncoder(transformer, int8=True).rows(IDS, SEGMENTS) - in_onnx)
    assert 0 < error.mean() < 0.03


@pytest.mark.parametrize("kind", KINDS)
def test_the_record_is_what_transformers_gives(kind, tmp_path):
    torch = pytest.importorskip("torch", reason="needs the benchmark extra")
    model = pytest.importorskip("transformers").AutoModel.from_pretrained(
        write_encoder(tmp_path / kind, kind)
    )
    segments = {} if kind == "distilbert" else {"token_type_ids": torch.tensor(SEGMENTS)}
    states = model(torch.tensor(IDS), torch.tensor(IDS > 0), **segments).last_hidden_state
    np.testing.assert_allclose(states.detach()[IDS > 0][:, :3], RECORDED[kind], atol=2e-5)


@pytest.mark.parametrize("int8", [False, True])
def test_the_onnx_package_accepts_an_encoders_graph(int8, tmp_path):
    transformer = read_transformer(write_encoder(tmp_path / "bert", "bert"))
    model = onnx.load_from_string(encoder_graph(transformer, int8))
    onnx.checker.check_model(model)
    stored = {item.name: onnx.numpy_helper.to_array(item) for item in model.graph.initializer}
    assert stored["0_qkv_kernel"].dtype == (np.int8 if int8 else np.float32)
    assert np.array_equal(stored["0_qkv_bias"], transformer.weights["0_qkv_bias"])


def test_merged_adapters_give_what_separate_ones_do(tmp_path):
    transformer = read_transformer(write_encoder(tmp_path / "bert"))
    layer = keras_layer(transformer, rank=2, frozen_layers=1)
    before = layer(IDS, SEGMENTS)
    randomise(layer)
    trained = {weight.name: weight.numpy() for weight in layer.trainable_weights}
    assert {name[0] for name in trained} == {"1"}
    merged = OnnxEncoder(transformer.adapted(trained), int8=False).rows(IDS, SEGMENTS)
    np.testing.assert_allclose(merged[IDS > 0], layer(IDS, SEGMENTS)[IDS > 0], atol=1e-4)
    assert np.abs(merged - before)[IDS > 0].mean() > 0.1


@pytest.mark.parametrize("rank", [0, 2])
def test_it_joins_characters_trains_in_float16_and_round_trips(rank, tmp_path):
    source = {"vectors": {"source": str(write_encoder(tmp_path / "bert"))}}
    embedding = {"contextual": {"adapter_rank": rank, "layers": 1}, "characters": {"filters": 3}}
    config = tiny_config(**merge(merge(CONTEXTUAL, source), {"model": {"embedding": embedding}}))
    vocabulary = build_vocabulary({}, config.vectors, config.model.embedding.contextual)
    model = build_model(config, vocabulary, "mixed_float16")
    describer = WordDescriber([], config.model.embedding.characters, vocabulary.pieces)
    batch = describer.batch([["Mira", "keeps", "bees"], ["x"]], [["Who"], ["What", "?"]])
    inputs = {name: batch[name] for name in model.input}
    with tf.GradientTape() as tape:
        start = model(inputs, training=True)["start"][0, 0]
    found = zip(model.trainable_weights, tape.gradient(start, model.trainable_weights), strict=True)
    ups = {weight.name: gradient for weight, gradient in found if weight.name.endswith("_up")}
    assert len(ups) == (4 if rank else 0)
    assert all(np.isfinite(each).all() and np.any(each) for each in ups.values())
    model.save(tmp_path / "model.keras")
    with use_implementation("block"):
        assert keras.saving.load_model(tmp_path / "model.keras")(inputs)["start"][0, 0] == start


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It has been stopped and resumed, and the encoder that it started from is gone."""
    folder = tmp_path_factory.mktemp("contextual")
    data = write_json(folder / "data.json", doubters(8))
    config = write_json(folder / "config.yaml", merge(TINY, CONTEXTUAL))
    given = {"train": data, "dev": data, "vectors": write_encoder(folder / "bert")}
    tfbidaf.train(config, **given, out=folder / "unbroken")
    tfbidaf.train(config, **given, out=folder / "run", max_steps=2)
    shutil.rmtree(folder / "bert")
    tfbidaf.train(config, **given, out=folder / "run")
    return folder / "run"


def test_a_resumed_run_ends_where_an_unbroken_one_does(run):
    found, wanted = (
        RunFolder(path).read_checkpoint()[0] for path in (run, run.parent / "unbroken")
    )
    assert np.any(found["model/contextual/0_qkv_kernel_up"])
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], atol=1e-6, err_msg=name)


def test_keras_the_reader_and_both_exports_answer_alike(run, tmp_path):
    stored = models.read_model(run)
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    assert get_weights(model).keys() == stored.weights.keys()
    member = Member.of(KerasNetwork(model), stored.config, stored.vocabulary)
    wanted = Reader([member], 0)(*ASKED, top_k=3)
    for kind in ("onnx", "savedmodel"):
        options = ["--model", run, "--threshold", 0, "--format", kind, "--out", tmp_path / kind]
        assert export.main([*map(str, options)]) == 0
    for reader in (tfbidaf.load(run, threshold=0), tfbidaf.load(tmp_path / "onnx")):
        assert reader(*ASKED, top_k=3) == [pytest.approx(each, abs=1e-5) for each in wanted]
    top_k = tf.saved_model.load(str(tmp_path / "savedmodel")).signatures["top_k"]
    question, context = (tf.constant([text, ""]) for text in ASKED)
    found = top_k(question=question, context=context, k=tf.constant(3))
    for key in ("start", "end", "score"):
        np.testing.assert_allclose(found[key][0], [answer[key] for answer in wanted], rtol=1e-3)


def test_a_fine_tuned_model_keeps_the_encoder_and_int8_ignores_company(run, tmp_path):
    data, changes = run.parent / "data.json", {"model.embedding.contextual.int8": True}
    options = {"train": data, "dev": data, "start_from": run, "overrides": changes}
    reader = tfbidaf.train("finetune.yaml", **options, out=tmp_path, max_steps=1)
    assert (tmp_path / "encoder/vocab.txt").read_text() == (run / "encoder/vocab.txt").read_text()
    together = reader(["Who?", ASKED[0]], ["Mira keeps bees.", ASKED[1]])
    assert together[0] == pytest.approx(reader("Who?", "Mira keeps bees."), abs=1e-6)
    assert (reader.knows("Mira"), reader.knows("bees")) == (True, False)


def test_starting_weights_are_scored_in_int8_as_later_ones_are(run, tmp_path):
    data = run.parent / "data.json"
    changes = {"model.embedding.contextual.int8": True, "optimizer.learning_rate": 1e-30}
    options = {"train": data, "dev": data, "start_from": run, "overrides": changes}
    tfbidaf.train("finetune.yaml", **options, out=tmp_path, max_steps=1)
    before, after = (row["NLL"] for row in RunFolder(tmp_path).history() if "NLL" in row)
    assert before == after


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", '{"model_type": "t5"}', "has model_type 't5'"),
        ("config.json", '{"model_type": "bert"}', "lacks 'num_hidden_layers'"),
        ("config.json", "[", "Cannot read the encoder"),
        ("model.safetensors", "x", "Cannot read the encoder"),
        ("vocab.txt", "a\nb\n", "not the BERT vocabulary"),
        ("vocab.txt", None, "has no vocab.txt"),
    ],
)
def test_a_folder_that_is_no_such_encoder_is_named(name, content, message, tmp_path):
    folder = write_encoder(tmp_path / "bert")
    (folder / name).write_text(content) if content else (folder / name).unlink()
    config = tiny_config(**merge(CONTEXTUAL, {"vectors": {"source": str(folder)}}))
    with pytest.raises(tfbidaf.TfbidafError, match=message):
        build_vocabulary({}, config.vectors, config.model.embedding.contextual)
