import re

import pytest
from support import TINY, write_json

from tfbidaf.data.examples import Example
from tfbidaf.storage.run_folder import RunFolder
from tfbidaf.training.data.decoys import add_decoys
from tfbidaf.training.data.preparation import Preparer
from tfbidaf.training.job import define_job

THINGS = ["bakery", "brewery", "factory", "gallery", "library", "nursery", "quarry"]


def example(n, title="Dr. "):
    name, thing = f"Mira{n:03}", THINGS[n % len(THINGS)]
    context = f"Rain fell. {title}{name} founded the {thing} there. Olaf sang."
    start = context.index(name)
    return Example(str(n), context, f"Who founded the {thing}?", (name,), (start, start + 7), "t")


EXAMPLES = [example(n) for n in range(200)]


def changed(examples, share=1):
    return [each for each in add_decoys(examples, share) if each not in examples]


def test_the_answer_is_in_the_one_sentence_of_two_that_the_question_fits():
    for each in (made := changed(EXAMPLES)):
        said = r"Dr\. (\w+) founded the (\w+) there\. "
        one, thing, other, rival = re.fullmatch(
            rf"Rain fell\. {said}{said}Olaf sang\.", each.context
        ).groups()
        assert one != other and thing != rival
        wanted = {thing: one, rival: other}[each.question.split()[-1].rstrip("?")]
        assert each.answers == (wanted,) == (each.context[slice(*each.span)],)
    assert len(made) > 150


def test_neither_order_nor_wording_gives_the_answer_away():
    kinds = [
        (each.span[0] < 20, each.question == EXAMPLES[int(each.id)].question)
        for each in changed(EXAMPLES)
    ]
    assert len(set(kinds)) == 4
    assert min(map(kinds.count, set(kinds))) > len(kinds) / 6


def test_every_example_stays_and_the_changed_ones_leave_their_article():
    found = add_decoys(EXAMPLES, 0.3)
    assert found == add_decoys(EXAMPLES, 0.3)
    assert sorted(each.id for each in found) == sorted(each.id for each in EXAMPLES)
    count = len(changed(EXAMPLES, 0.3))
    assert 35 < count < 75
    assert [each.title for each in found] == ["t"] * (200 - count) + [""] * count


def test_answers_that_open_a_sentence_get_most_decoys_and_compete_for_the_first_word():
    made = changed([example(n, title="") for n in range(200)], 0.1)
    assert len(made) > 150
    for each in made:
        assert each.context.startswith("Mira") and each.context.endswith("there. Olaf sang.")
        assert each.answers == (each.context[slice(*each.span)],)
    assert 0.4 < sum(each.span[0] == 0 for each in made) / len(made) < 0.6


@pytest.mark.parametrize(
    "odd",
    [
        Example("none", "Mira founded the bakery.", "Who founded the bakery?", ()),
        Example("lost", "Mira founded the bakery.", "Who founded the bakery?", ("Ann",)),
        Example("unlike", "Mira began it.", "Who founded the bakery?", ("Mira",), (0, 4)),
        Example(
            "long", "Mira founded the bakery" + " x" * 200, "founded bakery", ("Mira",), (0, 4)
        ),
    ],
)
def test_an_example_that_allows_no_decoy_is_left_alone(odd):
    assert odd in add_decoys([*EXAMPLES, odd], 1)


def test_a_run_trains_on_decoys_and_scores_plain_passages(tmp_path):
    rows = [
        {"context": e.context, "question": e.question, "answer": e.answers[0]} for e in EXAMPLES
    ]
    data, config = write_json(tmp_path / "data.json", rows), write_json(tmp_path / "c.yaml", TINY)
    preparer, founders = Preparer(), []
    for share in (0, 1):
        job = define_job(config, train=data, dev=data, overrides={"augmentation.decoys": share})
        inputs = preparer.prepare(job, RunFolder(tmp_path / "run"))
        founders.append(inputs.corpus.counts()["founded"])
        assert [each.context for each in inputs.data.dev] == [each.context for each in EXAMPLES]
    assert founders[0] == 400
    assert founders[1] > 550
