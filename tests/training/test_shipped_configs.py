"""Every shipped config, at a small width."""

import numpy as np
import pytest
from support import CONFIGS, TINY, doubters, keepers, write_encoder, write_json, write_teacher

import tfbidaf
from tfbidaf.answering.network import Member
from tfbidaf.answering.onnx_network import OnnxNetwork
from tfbidaf.answering.reader import Reader
from tfbidaf.config.loading import load_config
from tfbidaf.model.builder import build_for_answering, set_weights
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.keras_network import KerasNetwork


@pytest.mark.parametrize("name", CONFIGS)
def test_it_takes_a_step_saves_reloads_and_predicts(name, tmp_path):
    config = load_config(name)
    (tmp_path / "vectors.txt").write_text("mira 1 0\nkept 0 1\nbees 1 1\n")
    rows = doubters(4) if config.model.output.abstains else keepers(4)
    data = {"train": write_json(tmp_path / "data.json", rows), "dev": tmp_path / "data.json"}
    changes = {"training.batch_size": 4, "training.replicas": 1, "training.precision": "float32"}
    if name == "finetune.yaml":
        tiny, source = write_json(tmp_path / "tiny.yaml", TINY), tmp_path / "source"
        tfbidaf.train(tiny, **data, out=source, max_steps=1)
        changes["start_from"] = str(source)
    else:
        changes |= {"model.hidden_size": 3, "start_from": None}
        data["vectors"] = config.vectors.source and tmp_path / "vectors.txt"
    if config.model.embedding.contextual:
        data["vectors"] = write_encoder(tmp_path / "encoder")
        changes["model.embedding.contextual.int8"] = False
    if config.training.teacher:
        changes["training.teacher"] = str(write_teacher(tmp_path / "teacher"))
    trained = tfbidaf.train(name, **data, out=tmp_path / "run", max_steps=1, overrides=changes)

    folder = RunFolder(tmp_path / "run")
    assert folder.read_checkpoint()[1] == 1
    assert np.isfinite([row["loss"] for row in folder.history() if "loss" in row]).all()
    # The reloaded graph must give what Keras gives with the saved weights.
    stored = models.read_model(folder.path)
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    member = Member.of(KerasNetwork(model), stored.config, stored.vocabulary)
    inputs = member.describer.batch(
        [rows[3]["context"].split(), ["bees"]], [["Who", "kept"], ["?"]]
    )
    found, wanted = OnnxNetwork(stored)(inputs), member.network(inputs)
    assert np.ptp(wanted["start"][0]) > 1e-4
    for key in wanted:
        np.testing.assert_allclose(found[key], wanted[key], atol=1e-5, rtol=1e-5, err_msg=key)
    asked = "Who kept them?", rows[3]["context"]
    wanted = Reader([member], stored.threshold)(*asked, top_k=2)
    assert trained(*asked, top_k=2) == [pytest.approx(answer, abs=1e-5) for answer in wanted]
