import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Some tests import ONNX Runtime themselves.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Tiny models spend longer in the compiler than in the compiled code.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

import hypothesis
import pytest
from support import Mirror, run_command

import tfbidaf
from tfbidaf.collection import ranker
from tfbidaf.storage import models
from tfbidaf.vectors.transformer import locate

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps the tests that share a slow fixture in one process."""
    for item in items:
        group = "quickstart" if "quickstart" in item.fixturenames else item.path.stem
        if group != "test_shipped_configs":
            item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    """Gives TensorFlow two logical processors before its first op, if any test has imported it."""
    if tf := sys.modules.get("tensorflow"):
        processor = tf.config.list_physical_devices("CPU")[0]
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(processor, halves)
        tf.config.list_logical_devices()


@pytest.fixture(scope="session")
def quickstart(tmp_path_factory):
    """The run folder and the output of the README's first job, started from an empty folder.

    It trains with the compiler flags that users get.
    """
    folder = tmp_path_factory.mktemp("quickstart")
    environment = {name: value for name, value in os.environ.items() if name != "XLA_FLAGS"}
    result = run_command("train", "--config", "quickstart.yaml", cwd=folder, env=environment)
    assert result.returncode == 0, result.stderr
    return folder / "runs/quickstart", result


@pytest.fixture(scope="session")
def reader(quickstart):
    return tfbidaf.load(quickstart[0])


@pytest.fixture(scope="session")
def bundled_vectors():
    """The folder of squad1's vectors. The encoder of squad2-minilm is at hand too."""
    for name in ("squad2-minilm", "squad1"):
        pin = models.read_manifest(models.BUNDLED / name)["hub_vectors"]
        try:
            folder = locate(pin["repository"], tuple(pin["sha256"]), pin["revision"])
        except tfbidaf.TfbidafError:
            pytest.skip(f"needs {pin['repository']} from the hub, or in its cache")
    return folder


@pytest.fixture(scope="session")
def ranker_folder():
    try:
        return ranker.download()
    except tfbidaf.TfbidafError:
        pytest.skip(f"needs {ranker.MODEL} from the hub, or in its cache")


@pytest.fixture
def mirror():
    with Mirror() as server:
        yield server


@pytest.fixture
def hub(mirror, tmp_path, monkeypatch):
    """Points the real hub client at the mirror, with an empty cache."""
    from huggingface_hub import constants

    template = mirror.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", mirror.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    return mirror
