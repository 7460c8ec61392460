"""Layers from the user's file, in the place of each stage."""

import re
import shutil

import numpy as np
import pytest
import tensorflow as tf
import yaml
from support import ROOT, TINY, keepers, tiny_config, write_json

import tfbidaf
from tfbidaf import TfbidafError
from tfbidaf.cli import export, train
from tfbidaf.config.code import with_code
from tfbidaf.config.loading import merge
from tfbidaf.export.own_graph import write_graph
from tfbidaf.model.builder import build_for_answering, get_weights
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.job import define_job
from tfbidaf.tuning.folder import TuningFolder
from tfbidaf.tuning.plan import read_plan
from tfbidaf.vectors.vocabulary import RESERVED, Vocabulary

PAGE = (ROOT / "docs/extending.md").read_text()
[_, MANUAL] = re.findall(r"```python\n(.*?)```", PAGE, re.S)
ATTENTION = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", PAGE, re.S)[0])["model"]["attention"]
CODE = f"""{MANUAL}
import pathlib
pathlib.Path(__file__).with_name("ran").touch()

class Convolution(keras.layers.Layer):
    def __init__(self, units):
        super().__init__()
        self.convolve = keras.layers.Conv1D(units, 3, padding="same", activation="gelu")
    def call(self, states, mask):
        return self.convolve(states)

class Recurrence(keras.layers.Layer):
    def build(self, shape):
        self.gru = keras.layers.GRU(3, return_sequences=True)
    def call(self, states, mask):
        return self.gru(states, mask=mask)

class Pointer(keras.layers.Layer):
    def build(self, shape):
        self.score = keras.layers.Dense(2)
    def call(self, context, question, context_mask, question_mask, flow):
        return ops.unstack(self.score(ops.concatenate([context, flow], -1)), axis=2)

class Unmasked(keras.layers.Layer):
    def call(self, context, question, context_mask, question_mask, question_history):
        return context * ops.mean(question_history, axis=(1, 2), keepdims=True) * 100

class Gamma(keras.layers.Layer):
    def call(self, states, mask):
        import tensorflow
        return tensorflow.math.lgamma(states + 5)

class Flat(keras.layers.Layer):
    def call(self, states, mask):
        return states[:, 0]

class Mistaken(keras.layers.Layer):
    def call(self, states, mask):
        return stats

class Norm(keras.layers.Layer):
    def build(self, shape):
        self.norm = keras.layers.BatchNormalization()
    def call(self, states, mask):
        return self.norm(states)
"""
STAGES = {
    "encoder": {"layer": "Convolution"},
    "attention": ATTENTION,
    "modeling": {"layer": "Convolution", "layers": 1},
    "output": {"layer": "Pointer"},
}
VOCABULARY = Vocabulary([*RESERVED, "mira", "bees"], None, 4)
ASKED = "Who kept them?", "In 1901 Mira kept bees far away."


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mine.py").write_text(CODE)
    data = str(write_json(folder / "data.json", keepers(8)))
    settings = {"model": STAGES, "data": {"train": data, "dev": data}}
    write_json(folder / "mine.yaml", merge(TINY, settings))
    flags = [f"--config={folder}/mine.yaml", f"--code={folder}/mine.py", f"--out={folder}/run"]
    assert train.main([*flags, "--max-steps=1"]) == 0
    return folder


@pytest.fixture
def here(trained, tmp_path, monkeypatch):
    """A copy to work in, where the code has not run yet."""
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    (tmp_path / "ran").unlink()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_no_folder_or_config_can_run_code(here, capsys):
    assert not any(b"mine.py" in path.read_bytes() for path in here.glob("run/*.*"))
    assert export.main(["--model=run", "--format=onnx", "--out=onnx"]) == 0
    assert tfbidaf.load("onnx")(*ASKED) == tfbidaf.load("run")(*ASKED)
    assert tfbidaf.load("run").attention(*ASKED)["context_to_question"].shape == (8, 4)
    assert export.main(["--model=run", "--out=saved"]) == 1
    assert "Name the file that defines it with --code" in capsys.readouterr().err
    with pytest.raises(TfbidafError, match="with `code`"):
        tfbidaf.train("finetune.yaml", start_from="run", train="data.json")
    with pytest.raises(TfbidafError, match="with `code`"):
        tfbidaf.train("mine.yaml", out="run")
    with pytest.raises(TfbidafError, match="No stage uses"):
        tfbidaf.train("quickstart.yaml", code="mine.py")
    (here / "run/graph.onnx").unlink()
    with pytest.raises(TfbidafError, match="only your own code"):
        tfbidaf.load("run")
    with (here / "run/config.yaml").open("a") as file:
        file.write("code: mine.py\n")
    with pytest.raises(TfbidafError, match="cannot name a file to run"):
        tfbidaf.load("run")
    assert not (here / "ran").exists()


def test_a_run_resumes_only_with_the_same_code_and_options(here):
    more = {"model.attention.options.other": 1}
    with pytest.raises(TfbidafError, match=r"another config: model\.attention\.options"):
        tfbidaf.train("mine.yaml", code="mine.py", out="run", overrides=more)
    (here / "mine.py").write_text(CODE.replace("context * found", "context + found"))
    with pytest.raises(TfbidafError, match="a run of other code"):
        tfbidaf.train("mine.yaml", code="mine.py", out="run")
    (here / "moved.py").write_text(f"# A comment.\n{CODE}")
    before, _ = RunFolder(here / "run").read_checkpoint()
    tfbidaf.train("mine.yaml", code="moved.py", out="run", max_steps=2)
    after, step = RunFolder(here / "run").read_checkpoint()
    assert step == 2
    for stage in ("encoder_0", "attention", "modeling_0", "pointer"):
        assert (after[f"model/{stage}/own_0"] != before[f"model/{stage}/own_0"]).any()
    job = define_job("finetune.yaml", start_from="run", train="data.json", code="moved.py")
    assert job.config.model.own_layers["model.output.layer"] == "Pointer"


def test_the_saved_model_needs_layers_that_still_compute_the_same(here, capsys):
    edits = {"context + found": "no longer compute", "found, found": "do not fit"}
    for edit, message in edits.items():
        (here / "edited.py").write_text(CODE.replace("context * found", edit))
        assert export.main(["--model=run", "--code=edited.py", "--out=saved"]) == 1
        assert message in capsys.readouterr().err
    (here / "edited.py").write_text(f"{CODE}\nclass Another(Pointer): pass")
    assert export.main(["--model=run", "--code=edited.py", "--out=saved"]) == 0
    serve = tf.saved_model.load("saved").signatures["serving_default"]
    found = serve(question=tf.constant(ASKED[:1]), context=tf.constant(ASKED[1:]))
    np.testing.assert_allclose(found["score"], [tfbidaf.load("run")(*ASKED)["score"]], atol=1e-5)


def test_a_search_varies_a_layer_and_its_options(here):
    space = {"model.encoder.layer": [None, "Convolution"]}
    space["model.attention.options.sharpness"] = {"log": [1, 20]}
    write_json(here / "search.yaml", {"base": "mine.yaml", "space": space})
    plan = read_plan("search.yaml", None, None, {}, "mine.py")
    values = {"model.encoder.layer": None, "model.attention.options.sharpness": 2.5}
    model = build_for_answering(plan.trial_job(values, here / "trial").config, VOCABULARY)
    assert model.get_layer("attention").sharpness == 2.5
    assert type(model.get_layer("encoder_0")).__name__ == "BiLSTM"
    assert plan.final_settings(values)["model"]["attention"]["options"] == {"sharpness": 2.5}
    with (folder := TuningFolder(plan.out)).claim():
        folder.require(plan, "data")
        (here / "mine.py").write_text(f"{CODE}\nRATE = 1")
        with pytest.raises(TfbidafError, match="differs in the code"):
            folder.require(plan, "data")


def convert(folder, **stages):
    (folder / "mine.py").write_text(CODE)
    config = with_code(tiny_config(model=stages), folder / "mine.py")
    model = build_for_answering(config, VOCABULARY)
    write_graph(model, models.StoredModel(folder, config, VOCABULARY, get_weights(model)))


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ({"layer": "Cosine"}, "no Keras layer Cosine. It has: CosineAttention, Convolution"),
        ({"layer": "mine.py:Flat"}, "just the name of a class"),
        ({"options": {"units": 3}}, "name it in layer"),
        ({"layer": "Convolution", "options": {"unit": 3}}, "unexpected keyword argument 'unit'"),
        ({"layer": "Mistaken"}, r"(?s)Calling Mistaken.*'stats' is not defined"),
        ({"layer": "Flat"}, r"must return states, \[batch, tokens, width\], not \(None, 4\)"),
        ({"layer": "Norm"}, "weights that are not trained"),
        ({"layer": "Gamma"}, "no counterpart of TensorFlow's Lgamma"),
    ],
)
def test_a_mistake_is_named_before_training(encoder, message, tmp_path):
    with pytest.raises(TfbidafError, match=message):
        convert(tmp_path, encoder=encoder)
    assert not (tmp_path / "graph.onnx").exists()


@pytest.mark.filterwarnings("ignore:.*mask attached")  # From Keras's own GRU.
def test_keras_own_recurrence_converts_and_a_layer_that_reads_padding_is_named(tmp_path, caplog):
    convert(tmp_path, encoder={"layer": "Recurrence"}, attention=ATTENTION)
    assert "padding" not in caplog.text
    convert(tmp_path, encoder={"layers": 0}, attention={"layer": "Unmasked"})
    assert "read padding" in caplog.text
