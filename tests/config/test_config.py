import re

import pytest
import yaml
from support import CONFIGS, ROOT, run_python

from tfbidaf import TfbidafError
from tfbidaf.config.comparison import differences, identity, with_later_keys
from tfbidaf.config.loading import flatten, load_config
from tfbidaf.config.schema import Config, ContextualConfig
from tfbidaf.config.yaml_file import parse_yaml


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text.encode(encoding))
    return load_config(path)


@pytest.mark.parametrize("name", CONFIGS)
def test_shipped_configs_load_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config(name) != Config()


def test_best_is_table_2_of_the_report():
    config = load_config("best.yaml")
    assert (config.model.hidden_size, config.model.dropout) == (200, 0.15)
    assert (config.optimizer.learning_rate, config.optimizer.l2) == (0.001, 5e-5)
    assert (config.text.context_tokens, config.text.question_tokens) == (250, 30)
    assert (config.training.batch_size, config.training.steps) == (100, 10_000)


def test_extends_merges_sections_and_overrides_win(tmp_path):
    (tmp_path / "best.yaml").write_text("extends: best.yaml\nmodel: {hidden_size: 100}")
    (tmp_path / "child.yaml").write_text("extends: best.yaml\noptimizer: {l2: 5e-6}\nseed: 1")
    config = load_config(tmp_path / "child.yaml", {"seed": 2, "model.modeling.layers": 1})
    assert (config.model.hidden_size, config.model.dropout, config.seed) == (100, 0.15, 2)
    assert (config.optimizer.l2, config.model.modeling.layers) == (5e-6, 1)


def test_a_cycle_is_refused(tmp_path):
    (tmp_path / "other.yaml").write_text("extends: mine.yaml")
    with pytest.raises(TfbidafError, match="extends itself"):
        load(tmp_path, "extends: other.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    config = load(tmp_path, "# Zoë\r\nmodel:\r\n    hidden_size: 7  \r\n\r\n", encoding)
    assert config.model.hidden_size == 7


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}{f', *a{n}' * 8}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {hiden_size: 3}", "Did you mean 'model.hidden_size'"),
        ("learning_rate: 0.1", "Did you mean 'optimizer.learning_rate'"),
        ("Model: {}", "Did you mean 'model'"),
        ("model: {dropout: 1.5}", "model.dropout should be less than 1, not 1.5"),
        ("optimizer: {l2: .nan}", "optimizer.l2 should be"),
        ("model: 3", "model should be a section"),
        ("training: {steps: 5, epochs: 2}", "steps or epochs"),
        ("training: {keep_best: last, patience: 2}", "a score to watch"),
        ("text: {window_overlap: 2}", "at least answer_tokens"),
        ("model: {modeling: {self_attention: true}}", "attention.project"),
        ("model: {embedding: {characters: null}}", "words need"),
        ("model: {attention: {full: pointers}}", "no_answer to 'token'"),
        ("model: {attention: {full: linear, self_merge: sum}}", "no second flow"),
        ("model: {attention: {kind: dot, self_merge: sum}}", "need kind 'bidaf'"),
        ("model: {attention: {kind: dot, query_to_context: product}}", "need kind 'bidaf'"),
        ("model: {output: {kind: chained}}", "flow of width 2h"),
        ("model: {embedding: {aligned_question: true}}", "need word vectors"),
        ("model: {embedding: {highways: 0, characters: {join: after_highways}}}", "a highway"),
        ("model: {output: {no_answer: never}}\nabstention: {threshold: 0.5}", "is 'never'"),
        ("extends: search.yaml", "Run it with tfbidaf-tune"),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("model:\n\thidden_size: 3", "line 2.*spaces, not tabs"),
        ("extends: nothing.yaml", "no config 'nothing.yaml'.*best.yaml"),
        ("", "holds no settings"),
        pytest.param("a: " + "[" * 30_000, "levels of nesting", id="deep"),
        pytest.param(BOMB, "entries", id="aliases"),
        pytest.param("#" * 70_000, "over the limit", id="large"),
    ],
)
def test_a_bad_config_is_explained(tmp_path, text, message):
    with pytest.raises(TfbidafError, match=message):
        load(tmp_path, text)


def test_help_and_config_errors_do_not_import_tensorflow():
    code = """
import contextlib, sys
from tfbidaf.cli import evaluate, export, predict, report, train, tune
for command in (evaluate, export, predict, report, train, tune):
    with contextlib.suppress(SystemExit):
        command.main(["--help"])
assert train.main(["--config", "best.yaml", "--set", "sed=1"]) == 1
assert tune.main(["--config", "search.yaml", "--set", "space.seed=[a]"]) == 1
print("tensorflow" in sys.modules)
"""
    assert run_python(code).endswith("False\n")


def test_the_reference_lists_every_key_with_its_default():
    rows = re.findall(r"^\| `([\w.]+)` \| `(.*?)` \|", (ROOT / "docs/config.md").read_text(), re.M)
    defaults = {key: _yaml(value) for key, value in rows}
    off = flatten(ContextualConfig().model_dump(), "model.embedding.contextual.")
    assert {key: defaults.pop(key) for key in off} == off  # That section is null by default.
    assert defaults.keys() == flatten(Config().model_dump()).keys()
    assert load_config("finetune.yaml", defaults) == Config()


def _yaml(text):
    return yaml.safe_load(text)


def test_choices_may_be_in_any_letter_case(tmp_path):
    text = "optimizer: {kind: AdaDelta}\ntraining: {keep_best: F1, replicas: Auto}"
    assert load(tmp_path, text) == load(tmp_path, text.lower())


@pytest.mark.parametrize(("text", "seed"), [("010", 10), ("08", 8), ("1_000", 1000), ("0", 0)])
def test_numbers_are_decimal(tmp_path, text, seed):
    assert load(tmp_path, f"seed: {text}").seed == seed
    assert load_config("fast.yaml", {"seed": parse_yaml(text, "seed")}).seed == seed


@pytest.mark.parametrize(
    "text",
    [
        "2024-13-45",
        "2024-01-02",
        "1:30",
        "1:30.0",
        "yes",
        "0x_",
        "!!bool 2",
        "!!timestamp x",
        "9" * 5000,
    ],
    ids=lambda text: text[:12],
)
def test_what_is_no_number_is_refused(tmp_path, text):
    with pytest.raises(TfbidafError, match=r"mine\.yaml(: seed|, line 1)"):
        load(tmp_path, f"seed: {text}")


@pytest.mark.parametrize("name", ["2024-13-45", "2024-01-02", "010", "12:30", "no", "café"])
def test_a_file_name_stays_as_typed(tmp_path, name):
    assert load(tmp_path, f"data:\n  train: {name}", "cp1252").data.train == name


def test_a_switch_may_be_yes_or_off(tmp_path):
    model = load(tmp_path, "model: {encoder: {shared: off}, modeling: {dense: Yes}}").model
    assert (model.encoder.shared, model.modeling.dense) == (False, True)


@pytest.mark.parametrize("name", ["best.yaml", "bl-no-char-cnn.yaml", "minilm.yaml"])
def test_a_key_that_a_stored_search_lacks_had_its_default(name):
    now = identity(load_config(name))
    assert not differences(with_later_keys(now), now)
    stored = {key: value for key, value in now.items() if key != "augmentation.capitals"}
    changed = now | {"augmentation.capitals": 0.5}
    assert list(differences(with_later_keys(stored), changed)) == ["augmentation.capitals"]
