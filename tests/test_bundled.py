"""The bundled readers. They are also stored models of format version 1, which must keep loading."""

import re
import shlex

import numpy as np
import pytest
from support import ROOT

import tfbidaf
from tfbidaf.cli import predict
from tfbidaf.config.loading import load_config
from tfbidaf.data.vectors import download_table
from tfbidaf.data.vocabulary import Vocabulary
from tfbidaf.model import build_model
from tfbidaf.storage import models
from tfbidaf.storage.files import read_arrays

FOLDER = models.BUNDLED / "squad1"


@pytest.fixture(scope="module")
def vectors():
    pin = models.read_manifest(FOLDER)["hub_vectors"]
    try:
        return download_table(pin["repository"], pin["revision"])
    except tfbidaf.TfbidafError:
        pytest.skip(f"needs {pin['repository']} from the hub, or in its cache")


@pytest.mark.parametrize(("name", "recipe"), [("squad1", "fast.yaml"), ("squad2", "fast-v2.yaml")])
def test_it_is_small_and_holds_the_weights_of_its_recipe(name, recipe):
    folder, sources = models.BUNDLED / name, {"data", "start_from"}
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
    config = load_config(folder / models.CONFIG)
    assert config.model_dump(exclude=sources) == load_config(recipe).model_dump(exclude=sources)
    model = build_model(config, Vocabulary(["", "?"], np.zeros((2, 384), np.float32), 0))
    stored = {key: array.shape for key, array in read_arrays(folder / models.WEIGHTS)[0].items()}
    assert stored == {weight.path: weight.shape for weight in model.trainable_weights}


def test_the_readme_shows_its_real_answer(vectors, capsys):
    shown = re.search(r"^\$ tfbidaf-predict (.+)\n(.+\n)", (ROOT / "README.md").read_text(), re.M)
    assert predict.main(shlex.split(shown[1])) == 0
    assert capsys.readouterr().out == shown[2]


def test_it_finds_an_answer_deep_in_a_document(vectors):
    weather = "The morning was cold, and rain fell on the hills until noon. " * 100
    document = f"{weather}The lighthouse was designed by Ada Verlin in 1871. {weather}"
    answers = tfbidaf.load(vectors=vectors)(
        ["Who designed the lighthouse?", "When was the lighthouse designed?"], document
    )
    assert [answer["answer"] for answer in answers] == ["Ada Verlin", "1871"]
