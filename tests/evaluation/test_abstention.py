"""No answer: the threshold, several windows, ensembles, and learning it."""

import json
import math

import numpy as np
import pytest
from support import TINY, doubters, keepers, stand_in, write_json

import tfbidaf
from tfbidaf.answering.reader import Reader
from tfbidaf.cli import evaluate, export, predict
from tfbidaf.data.examples import Example
from tfbidaf.evaluation.thresholds import fit_threshold
from tfbidaf.evaluation.verdicts import Verdict, collect_verdicts, score_verdicts
from tfbidaf.storage import models
from tfbidaf.storage.run_folder import RunFolder

LOGITS = {"tolvan": (12, 12), "mira": (1, 1), "bees": (0, 0)}
ODDS = {"tolvan": -3.0, "mira": 1.0}
DOUBT = 1 / (1 + math.exp(-1))


def cases(*pairs):
    """Examples and verdicts from (answerable, no-answer probability), with the span right."""
    examples = [Example("", "x", "?", ("x",) if answerable else ()) for answerable, _ in pairs]
    return examples, [Verdict("x", 0, 1, 1, probability, 2.0) for _, probability in pairs]


def test_the_threshold_is_fitted_and_strict():
    data = cases((True, 0.1), (True, 0.6), (False, 0.7), (False, 0.9))
    scores = score_verdicts(*data, 0.5)
    keys = ["exact", "HasAns_exact", "NoAns_exact", "AvNA", "HasAns_span_f1", "NLL"]
    assert [scores[key] for key in keys] == [75, 50, 100, 75, 100, 2]
    assert score_verdicts(*data, 0.6)["exact"] == 100
    assert fit_threshold(*data) == pytest.approx(0.65)


def test_no_threshold_parts_a_tie():
    data = cases((True, 0.5), (False, 0.5))
    assert score_verdicts(*data, fit_threshold(*data))["exact"] == 50
    assert fit_threshold(*cases((True, 0.9))) is None


def test_the_threshold_can_be_fitted_for_another_share_of_unanswerable_questions():
    data = cases((True, 0.1), (True, 0.1), (False, 0.4), (True, 0.6), (True, 0.6))
    assert fit_threshold(*data) > 0.6
    assert fit_threshold(*data, unanswerable_share=0.5) < 0.4


@pytest.fixture(scope="module")
def members():
    return [stand_in(LOGITS, ODDS)]


def test_no_answer_comes_first_when_it_is_likelier_than_the_best_span(members):
    none, span = DOUBT**2, ((1 - DOUBT) * DOUBT) ** 2  # Mira has DOUBT of each softmax, too.
    first, second = Reader(members, 0.5)("Who?", "Mira bees", top_k=2)
    probability = pytest.approx(none / (none + span))
    assert first == {"answer": "", "score": probability, "start": 0, "end": 0}
    assert (second["answer"], second["score"]) == ("Mira", pytest.approx((1 - DOUBT) * DOUBT**2))
    assert Reader(members, first["score"])("Who?", "Mira bees") == second
    assert Reader(members, 0.5)("Who?", ["", "Tolvan"])[0] == {**first, "score": 1}


def test_one_window_with_the_answer_outweighs_many_without(members):
    read, padding = Reader(members, 0.5), "pad " * 3000
    assert read("Where?", padding + "Tolvan " + padding)["answer"] == "Tolvan"
    assert read("Where?", padding + "Mira " + padding)["answer"] == ""
    assert read.search("Where?", ["bees", "Mira", "Tolvan"])[0]["passage"] == 2


def test_nll_is_that_of_the_gold_span_or_of_no_answer(members):
    golds = [(("Mira bees",), (0, 9)), ((), None), (("wasps",), None)]
    verdicts = collect_verdicts(
        Reader(members), [Example("", "Mira bees", "Who?", *gold) for gold in golds]
    )
    wanted = -np.log([(1 - DOUBT) ** 2 * DOUBT * (1 - DOUBT), DOUBT**2])
    assert [verdict.nll for verdict in verdicts] == pytest.approx([*wanted, math.inf])


def test_a_diverged_model_is_named_as_such():
    diverged = [stand_in({"mira": (math.nan, math.nan)})]
    with pytest.raises(tfbidaf.TfbidafError, match="diverged"):
        collect_verdicts(Reader(diverged), [Example("", "Mira bees", "Who?", ("Mira",), (0, 4))])


def test_an_ensemble_averages_distributions_over_other_vocabularies_and_windows():
    one = stand_in({"a": (np.log(3), np.log(3))})
    other = stand_in({"z": (0, 0), "b": (np.log(9), np.log(9))}, context_tokens=70)
    answers = Reader([one, other])("Which?", "a b", top_k=3)
    a, b = (3 / 4 + 1 / 10) / 2, (1 / 4 + 9 / 10) / 2
    assert [each["answer"] for each in answers] == ["b", "a"]
    assert [each["score"] for each in answers] == pytest.approx([b * b, a * a])
    assert (
        Reader([one, other])("Which?", " ".join(map(str, range(100, 300))) + " b")["start"] == 800
    )


def test_a_model_that_cannot_abstain_has_no_say_in_it():
    alone, plain = stand_in(LOGITS, ODDS), stand_in(LOGITS)
    wanted = Reader([alone], 0.5)("Who?", "Mira bees")
    assert Reader([plain, alone], 0.5)("Who?", "Mira bees") == pytest.approx(wanted)


def test_fine_tuning_teaches_a_reader_to_abstain_or_to_stop(tmp_path, capsys, caplog):
    def printed(command, *arguments):
        capsys.readouterr()
        assert command.main(["--model", str(out), *map(str, arguments)]) == 0
        return capsys.readouterr().out

    tiny, source, out = write_json(tmp_path / "tiny.yaml", TINY), tmp_path / "a", tmp_path / "b"
    rows = [*keepers(20), {**keepers(1)[0], "question": "Why did Olaf sing? " * 2, "answer": "far"}]
    tfbidaf.train(tiny, train=write_json(tmp_path / "plain.json", rows), out=source)
    dev = write_json(tmp_path / "dev.json", doubters(4))
    settings = {"optimizer.learning_rate": 0.02, "training.replicas": 1, "training.epochs": 3}
    job = {"train": write_json(tmp_path / "mixed.json", doubters(100)), "dev": dev, "out": out}
    reader = tfbidaf.train("finetune.yaml", **job, start_from=source, overrides=settings)
    assert "40 training questions are held out to fit" in caplog.text
    questions, context = (
        ["Why did Olaf sing?", "Who kept them?"],
        "In 1901 Mira kept bees far away.",
    )
    assert [answer["answer"] for answer in reader(questions, context)] == ["", "Mira"]

    before, best = RunFolder(out).history()[0], RunFolder(out).best()
    assert (before["NoAns_exact"], best["NoAns_exact"]) == (0, 100)
    scores = json.loads(printed(evaluate, "--data", dev, "--json"))
    assert scores == pytest.approx({key: best[key] for key in scores})
    assert {"AvNA", "NLL", "HasAns_f1"} < scores.keys()
    asked = ["--question", questions[0], "--context", context]
    assert printed(predict, *asked, "--model", source).startswith("(no answer)")
    assert not printed(predict, *asked, "--threshold", 1).startswith("(no answer)")
    assert models.open_models([out, source], None, None)[1] == best["threshold"]
    for bad in ("1.5", "nan"):
        assert export.main([f"--model={out}", f"--out={out}/x", f"--threshold={bad}"]) == 1
        assert "from 0 to 1" in capsys.readouterr().err
    again = tfbidaf.train("finetune.yaml", **job, start_from=source, overrides=settings)
    assert again(questions, context) == reader(questions, context)

    job |= {"out": tmp_path / "c", "overrides": {"model.output.no_answer": "never"}}
    plain = tfbidaf.train("finetune.yaml", **job, start_from=out, max_steps=1)
    assert (plain.abstains, plain(questions[1], context)["answer"]) == (False, "Mira")
    assert RunFolder(job["out"]).best_weights().keys() == RunFolder(source).best_weights().keys()
