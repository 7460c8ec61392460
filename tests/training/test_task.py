"""A Keras model of the user's, between our batches and our reader."""

import re

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers, ops
from support import ROOT, TINY, doubters, write_json

import tfbidaf
from tfbidaf import TfbidafError
from tfbidaf.cli import export


def test_the_manuals_model_trains_and_its_export_answers_alike(tmp_path, monkeypatch, capsys):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[0]
    monkeypatch.chdir(tmp_path)
    exec(code.replace("epochs=10", "epochs=1"), names := {})
    assert names["model"].history.history["loss"] < [7]  # Guessing has 8.5.
    scores = tfbidaf.evaluate(names["reader"], names["task"].dev)
    exported = tfbidaf.load("my-bidaf")
    assert tfbidaf.evaluate(exported, names["task"].dev) == pytest.approx(scores, rel=1e-3)

    # Its config describes another model, which nothing may build in its place.
    assert export.main(["--model=my-bidaf", "--format=onnx", "--out=copy"]) == 0
    assert export.main(["--model=copy", "--out=saved"]) == 1
    assert "task's export()" in capsys.readouterr().err
    with pytest.raises(TfbidafError, match="of your own"):
        tfbidaf.train("finetune.yaml", start_from="copy", train="sample")
    (tmp_path / "copy/graph.onnx").unlink()
    with pytest.raises(TfbidafError, match="only your own code"):
        tfbidaf.load("copy")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_json(tmp_path_factory.mktemp("task") / "data.json", doubters(5))


@pytest.fixture(scope="module")
def task(data):
    data.with_name("vectors.txt").write_text("mira 1 0\nkept 0 1\nbees 1 1\nolaf 2 0\n")
    config = write_json(data.with_name("tiny.yaml"), TINY)
    return tfbidaf.prepare(config, train=data, dev=data, vectors=data.with_name("vectors.txt"))


def labelled(task, batches):
    """Returns each row's answer as a word, or None."""
    found = []
    for inputs, labels, weights in batches.as_numpy_iterator():
        ids = inputs["word_ids"][inputs["context"]]
        np.testing.assert_array_equal(labels["no_answer"][:, 0], 1 - weights["start"])
        rows = zip(ids, labels["start"], weights["start"], strict=True)
        found += [task.words[row[start]] if weight else None for row, start, weight in rows]
    return found


def test_each_pass_holds_every_question_once_in_a_new_order(task, data):
    batches = task.batches()
    passes = [labelled(task, each) for each in (batches, batches, task.batches(data))]
    assert passes[0] != passes[1]
    for each in passes:
        assert sorted(each, key=str) == [None] * 5 + ["bees"] * 3 + ["mira"] * 2
    with pytest.raises(TfbidafError, match="`data` must name"):
        task.batches([{"question": "Who?"}])


class Doubter(keras.Model):
    """A subclass, with weights that are not trained."""

    def __init__(self, vectors):
        super().__init__()
        self.embed = layers.Embedding(*vectors.shape, weights=[vectors], trainable=False)
        self.point, self.doubt = layers.Dense(2), layers.Dense(2)

    def call(self, inputs):
        words = self.embed(inputs["word_ids"])
        logits = self.point(ops.take(words, inputs["context"], axis=0))
        odds = self.doubt(ops.sum(ops.take(words, inputs["question"], axis=0), axis=1))
        return {"start": logits[..., 0], "end": logits[..., 1], "no_answer": odds}


def test_any_model_learns_to_abstain_and_exports_both_ways(task, tmp_path):
    model = Doubter(task.vectors)
    span = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    none = keras.losses.BinaryCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(0.3), {"start": span, "end": span, "no_answer": none})
    model.fit(task.batches(), epochs=5, shuffle=False, verbose=0)
    reader = task.reader(model)
    assert tfbidaf.evaluate(reader, task.dev)["AvNA"] == 100

    asked = ["Who kept them?", "Why did Olaf sing?"], ["Mira kept bees."] * 2
    wanted = reader(*asked)
    task.export(model, tmp_path / "onnx", format="onnx")
    assert tfbidaf.load(tmp_path / "onnx")(*asked) == [pytest.approx(a, abs=1e-5) for a in wanted]
    task.export(model, tmp_path / "saved")
    serve = tf.saved_model.load(str(tmp_path / "saved")).signatures["serving_default"]
    found = serve(question=tf.constant(asked[0]), context=tf.constant(asked[1]))
    np.testing.assert_allclose(found["score"], [each["score"] for each in wanted], atol=1e-5)
    with pytest.raises(TfbidafError, match="is in use"):
        task.export(model, tmp_path / "onnx")


def test_a_model_with_other_inputs_or_outputs_is_refused(task):
    inputs = task.inputs()
    logits = ops.cast(inputs["context"], "float32")
    with pytest.raises(TfbidafError, match=r"'no_answer' as logits of shape \[batch, 2\]"):
        task.reader(keras.Model(inputs, {"start": logits, "end": logits}))
    with pytest.raises(TfbidafError, match="takes a dict of context, question"):
        task.reader(keras.Model(inputs["context"], logits))
