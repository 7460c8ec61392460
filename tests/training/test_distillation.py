import numpy as np
import pytest
import tensorflow as tf
from support import TINY, keepers, tiny_config, write_json, write_teacher

import tfbidaf
from tfbidaf.answering.distributions import Distribution, log_softmax
from tfbidaf.data.examples import Example, Tally
from tfbidaf.storage import models, onnx_export
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.batches import make_dataset
from tfbidaf.training.data.distillation import encode_taught
from tfbidaf.training.data.lessons import lessons_of
from tfbidaf.training.data.splits import Data
from tfbidaf.training.data.variants import add_variants
from tfbidaf.training.loss import span_loss
from tfbidaf.training.teachers import find_teacher

CONTEXT = "Rain fell. " * 30 + "Olaf and Mira keep bees."
LABELLED = Example("labelled", CONTEXT, "Who?", ("Mira",), (339, 343))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/tfbidaf"


class Scripted:
    """Gives Olaf three parts and Mira one, and is 80% sure of an answer if it can abstain."""

    def __init__(self, abstains=True):
        self.abstains, self.asked = abstains, []

    def digest(self):
        return str(self.abstains)

    def open(self):
        return lambda examples: [self.belief(example) for example in examples]

    def belief(self, example):
        self.asked.append(example.id)
        words = tokenize(example.context).words
        logs = log_softmax(np.log([[{"Olaf": 3, "Mira": 1}.get(w, 1e-9) for w in words]] * 2))
        sure = 0.8 if "Mira" in words else 0.1
        if self.abstains:
            return Distribution(logs + np.log(sure), np.log([1 - sure] * 2))
        return Distribution(logs, None)


def taught(teacher, data, no_answer="token", augmentation=None, **training):
    model = {"output": {"no_answer": no_answer}}
    config = tiny_config(model=model, training=training, augmentation=augmentation or {})
    examples, corpus = encode_taught(teacher, data, config, Tally())
    return examples, BatchPlan(add_variants(corpus, examples, config), config)


def test_each_question_is_asked_once_and_no_text_is_kept(cache):
    teacher, empty = Scripted(), Example("empty", "", "Who?")
    first = lessons_of(teacher, [LABELLED, LABELLED, empty])
    again = lessons_of(teacher, [Example("new", CONTEXT, "Why?"), LABELLED])
    assert teacher.asked == ["labelled", "new"]
    assert first[0] == again[1]
    assert not first[2]["shares"].any()
    assert b"Mira" not in next(cache.iterdir()).read_bytes()


@pytest.mark.parametrize("augmentation", [{}, {"capitals": 1, "excerpts": 1, "excerpt_tokens": 9}])
@pytest.mark.parametrize(("no_answer", "sure"), [("token", 0.8), ("never", 1)])
def test_a_target_mixes_label_and_teacher(augmentation, no_answer, sure):
    data = Data([LABELLED], [], Tally(), unlabelled=[Example("bare", CONTEXT, "Who else?")])
    examples, plan = taught(Scripted(), data, no_answer, augmentation, teacher_weight=0.5)
    assert examples[1].answers == ("Olaf",)
    table = {"word_ids": tf.range(len(plan.corpus.words) + 1)}
    dataset = make_dataset(plan, table, 0, 1, tf.distribute.InputContext())
    inputs, labels = tf.nest.map_structure(lambda each: each[0].numpy(), next(iter(dataset)))
    words = np.array(["", *plan.corpus.words])[inputs["word_ids"][inputs["context"]]]
    wanted = {0: (0.375 * sure, 0.5 + 0.125 * sure), 1: (0.75 * sure, 0.25 * sure), -1: (0, 0)}
    for row, at, targets in zip(words, labels["example"], labels["targets"], strict=True):
        found = [targets[:, row == name].sum() / 2 for name in ("Olaf", "Mira")]
        assert found == pytest.approx(wanted[at], abs=1e-5)
        assert targets.sum() / 2 == pytest.approx(sum(found), abs=1e-5)


def test_the_loss_is_the_cross_entropy_with_soft_targets():
    model, targets = np.array([0.1, 0.5, 0.2]), np.array([0.2, 0.4, 0.0])  # The rest is no answer.
    logits = {side: np.log([model], dtype="f4") for side in ("start", "end")}
    logits["no_answer"] = np.log([[0.2 / 0.8] * 2], dtype="f4")
    labels = {"targets": np.array([[targets] * 2], "f4"), "group": [0], "real": [True], "weight": 1}
    wanted = -2 * (targets @ np.log(model) + 0.4 * np.log(0.2))
    assert float(span_loss(logits, labels)) == pytest.approx(wanted, rel=1e-5)


def test_questions_are_borrowed_but_never_from_scored_passages():
    other, scored = Example("other", "Olaf sings.", "Who?", ()), Example("dev", "Ann.", "Who?")
    data = Data([LABELLED, other], [scored], Tally(), unlabelled=[scored])
    examples, _ = taught(Scripted(), data, borrowed_questions=1)
    assert {e.id: (e.context, e.answers) for e in examples[2:]} == {
        "labelled+": ("Olaf sings.", ()),
        "other+": (CONTEXT, ("Olaf",)),
    }
    with pytest.raises(tfbidaf.TfbidafError, match="The teacher always answers"):
        taught(Scripted(abstains=False), data, borrowed_questions=1)


def test_a_student_learns_from_an_ensemble_without_any_label(bundled_vectors, tmp_path):
    bare = [{key: row[key] for key in ("id", "context", "question")} for row in keepers(12)]
    teachers = ["squad1", str(models.BUNDLED / "squad1")]
    tfbidaf.train(
        write_json(tmp_path / "tiny.yaml", TINY),
        train=write_json(tmp_path / "bare.json", bare),
        dev=write_json(tmp_path / "dev.json", keepers(2, "wasps")),
        out=tmp_path / "run",
        overrides={
            "training.teacher": teachers,
            "training.steps": 250,
            "training.evaluate_every": 250,
        },
    )
    student, teacher = tfbidaf.load(tmp_path / "run"), tfbidaf.load("squad1")
    asked = [[row[key] for row in bare] for key in ("question", "context")]
    pairs = zip(student(*asked), teacher(*asked), strict=True)
    assert sum(ours["start"] == theirs["start"] for ours, theirs in pairs) >= 9
    onnx_export.export([models.read_model(tmp_path / "run")], 1, tmp_path / "export")
    assert "squad1" not in (tmp_path / "export/config.yaml").read_text()


def test_a_span_head_reaches_every_token_of_a_long_passage(tmp_path):
    write_teacher(tmp_path / "reader")
    write_teacher(tmp_path / "plain", has_head=False)
    example = Example("long", "Mira keeps bees in 1902. " * 30, "Who keeps bees? " * 9)
    [belief] = find_teacher(str(tmp_path / "reader")).open()([example])
    assert belief.tokens.shape == (2, 180)
    assert belief.tokens.min() > -40
    with pytest.raises(tfbidaf.TfbidafError, match="has no qa_outputs"):
        find_teacher(str(tmp_path / "plain")).open()
