import random

import numpy as np
import pytest
from support import PIECES, tiny_config

from tfbidaf.data.examples import Example, Tally
from tfbidaf.data.typed import keywords, typed
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.word_table import WordDescriber
from tfbidaf.training.data.batch_plan import BatchPlan
from tfbidaf.training.data.corpus import FILLER, NO_ANSWER, RIVAL, encode
from tfbidaf.training.data.variants import add_variants
from tfbidaf.vectors.vocabulary import Pieces

FILLING = "Rain fell on the hills. " * 6


def example(n):
    context = f"{FILLING}Dr. NATO{n} keeps bees there. {FILLING}Olaf sells wool. {FILLING}".strip()
    start, answer = context.index("NATO"), f"NATO{n}"
    if n % 3 == 0:
        return Example(str(n), context, "Who sells red wool?", (), title="t")
    return Example(str(n), context, "Who keeps bees?", (answer,), (start, start + len(answer)), "t")


EXAMPLES = [example(n) for n in range(60)]


def epoch(number=0, pieces=False, **augmentation):
    """Returns the plan, and each real row with the text of its question, window and answer."""
    config = tiny_config(augmentation=augmentation, training={"rival_share": 0.5})
    corpus = add_variants(encode(EXAMPLES, config.text, Tally(), True), EXAMPLES, config)
    table = WordDescriber([], None, Pieces(PIECES) if pieces else None).table(corpus.words)
    plan = BatchPlan(corpus, config, table.get("pieces"))
    words = np.array(["", *corpus.words])[corpus.tokens]
    rows = [row for row in plan.epoch(number, 1).ravel() if row["first"] != FILLER]
    texts = []
    for row in rows:
        window = words[row["context"] :][: row["context_length"]]
        question = words[row["question"] :][: row["question_length"]]
        answer = window[row["first"] : row["last"] + 1] if row["first"] >= 0 else []
        texts.append((row, *(" ".join(each) for each in (question, window, answer))))
    return plan, texts


def test_labels_follow_every_change_and_a_rival_shares_its_question():
    shares = {"typed_questions": 0.5, "capitals": 0.5, "surrounded": 0.3, "excerpts": 0.4}
    plan, rows = epoch(**shares, excerpt_tokens=15)
    answered = {row["example"]: (row, answer) for row, _, _, answer in rows if answer}
    assert len(answered) == 40
    assert all(answer.lower() == f"nato{at}" for at, (_, answer) in answered.items())
    rivals = [row for row, *_ in rows if row["first"] == RIVAL]
    assert len(rivals) == 20
    assert all(row["question"] == answered[row["example"]][0]["question"] for row in rivals)
    assert "who" not in plan.corpus.counts()
    assert [row[1:] for row in epoch(1, **shares)[1]] != [row[1:] for row in epoch(**shares)[1]]


def test_an_excerpt_is_whole_sentences_around_what_the_question_is_about():
    for row, _, window, _ in epoch(excerpts=1, excerpt_tokens=15)[1]:
        assert ("Olaf sells wool ." if row["first"] == NO_ANSWER else "Dr . NATO") in window
        assert window.startswith(("Rain", "Dr", "Olaf"))
        assert window.endswith(".")
        assert 10 <= row["context_length"] <= 20


def test_other_passages_fill_the_window_on_both_sides():
    _, everything = epoch(surrounded=1)
    for row, _, window, _ in everything:
        assert row["first"] != RIVAL or f"NATO{row['example']}" not in window.split()
    rows = [row for row, *_ in everything if 2 < row["example"] < 57]
    assert {row["context_length"] for row in rows if row["first"] != RIVAL} == {250}
    assert np.ptp([row["first"] for row in rows if row["first"] >= 0]) > 80


def test_capitals_are_what_the_tokenizer_makes_of_a_passage_in_capitals():
    for row, _, window, _ in epoch(capitals=1)[1]:
        if row["first"] != RIVAL:
            assert window.split() == tokenize(EXAMPLES[row["example"]].context.upper()).words


def test_a_step_is_as_wide_as_its_longest_row_of_pieces():
    plan, rows = epoch(pieces=True, excerpts=0.5)
    cutter = WordDescriber([], None, Pieces(PIECES)).cutter
    for row, question, window, _ in rows:
        wanted = 3 + sum(len(cutter.cut(word)) for word in f"{question} {window}".split())
        assert plan.lengths(row) == wanted
    plan.buckets = np.array([40])
    steps = plan.epoch(0, 1)
    assert (plan.widths(steps) >= plan.lengths(steps).max(axis=(1, 2))).all()


def test_a_typed_question_has_a_slip_one_time_in_three():
    draw = random.Random(0)
    found = [typed('Who wrote "Dune", for $1,000.50?', draw) for _ in range(600)]
    assert found.count("who wrote dune for $1,000.50") == pytest.approx(400, abs=40)
    assert all(each.startswith("who ") and each.endswith(" for $1,000.50") for each in found)
    assert keywords("when did the war not end") == "when war not end"
    assert keywords("what is it") == "what is it"
