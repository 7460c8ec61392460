"""Runs and searches that release 0.1 began from a bundled reader go on from that same reader."""

import pytest
from support import write_json

from tfbidaf.config.loading import load_config
from tfbidaf.storage import models
from tfbidaf.training.job import define_job
from tfbidaf.tuning.folder import TuningFolder
from tfbidaf.tuning.plan import read_plan

# A stored digest includes the checksum of these files.
RELEASED = {
    "squad1": "4e48d91cc529c9aca3a7bb4fa72609e97b6cc302a7157f7a9921b0d4c5d99b8c",
    "squad2": "32386583fcc53ea9bc2c95e2edf6649974ce394afcbb362273e7b4de87e1b563",
}


@pytest.mark.parametrize("name", RELEASED)
@pytest.mark.parametrize("version", [2, models.FORMAT_VERSION])
def test_a_run_resumes_from_the_reader_of_its_release(name, version, tmp_path):
    write_json(tmp_path / models.MANIFEST, {"format_version": version, "inputs": ""})
    models.write_config(tmp_path, load_config("fast-v2.yaml").model_dump())
    (tmp_path / models.WEIGHTS).touch()
    job = define_job("finetune.yaml", train="sample", start_from=name, out=tmp_path)
    if version == 2:
        assert models.checksum(job.start_from / models.WEIGHTS) == RELEASED[name]
        assert (job.config.text.answer_tokens, job.config.text.mend_slips) == (16, False)
    else:
        assert job.start_from == models.BUNDLED / name


@pytest.mark.parametrize(
    ("definition", "source"), [({}, "squad2-0.1"), ({"data.blank_answers": "skip"}, "squad2")]
)
def test_a_search_starts_its_next_trial_from_the_reader_of_its_release(
    definition, source, tmp_path
):
    write_json(tmp_path / "search.json", {"format_version": 2, "definition": definition})
    search = write_json(tmp_path / "s.yaml", {"base": "finetune.yaml", "space": {"seed": [0, 1]}})
    plan = read_plan(search, tmp_path, None, {"start_from": "squad2", "data.train": "sample"})
    job = TuningFolder(tmp_path).resumed(plan).trial_job({"seed": 1}, tmp_path / "trials/5")
    assert job.start_from == models.BUNDLED / source
