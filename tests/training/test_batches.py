import numpy as np
import pytest
import tensorflow as tf
from support import tiny_config

from tfbidaf.config.schema import OptimizerConfig, TextConfig
from tfbidaf.data.examples import Example, Tally
from tfbidaf.training import schedule
from tfbidaf.training.data.batch_plan import BatchPlan, choose_buckets
from tfbidaf.training.data.batches import make_dataset
from tfbidaf.training.data.corpus import FILLER, NO_ANSWER, RIVAL, encode
from tfbidaf.training.data.rival_windows import find_rivals


@pytest.fixture(scope="module")
def corpus():
    examples = [
        Example(str(n), f"a{n} " + "pad " * n, f"q{n} ?", ("a",), (0, 2), title=f"t{n % 3}")
        for n in range(23)
    ]
    return encode(examples, TextConfig(), Tally())


def plan_for(corpus, **training):
    return BatchPlan(corpus, tiny_config(training=training))


@pytest.mark.parametrize("rival_share", [0, 0.5, 1])
def test_an_epoch_holds_each_question_once_however_it_is_sharded(corpus, rival_share):
    plan = plan_for(corpus, batch_size=6, rival_share=rival_share)
    whole = plan.epoch(0, 1)
    assert sorted(whole[whole["first"] >= 0].tolist()) == sorted(corpus.rows.tolist())
    assert not np.array_equal(whole, plan.epoch(1, 1))
    for step, shards in zip(whole, plan.epoch(0, 4), strict=True):
        assert shards.ravel()[:6].tolist() == step.ravel().tolist()
        for shard in shards:  # A rival's question has its own row beside it.
            rivals = shard[shard["first"] == RIVAL]
            assert set(rivals["question"]) <= set(shard[shard["first"] >= 0]["question"])
    assert (whole["first"] != FILLER).sum() == 23 + round(23 * rival_share)


def test_batches_carry_the_words_and_resume_anywhere(corpus):
    plan = plan_for(corpus, batch_size=6)
    table, context = {"word_ids": tf.range(len(corpus.words) + 1)}, tf.distribute.InputContext()
    unbroken = list(make_dataset(plan, table, 0, 2, context).take(9).as_numpy_iterator())
    resumed = list(make_dataset(plan, table, 5, 2, context).take(4).as_numpy_iterator())
    np.testing.assert_equal(resumed, unbroken[5:])
    inputs, labels = unbroken[0]
    words = np.array(["", *corpus.words])[inputs["word_ids"][0]]
    assert words[inputs["context"][0, 0, 0]][1:] == words[inputs["question"][0, 0, 0]][1:]
    assert corpus.ids[labels["example"][0, 0]] == words[inputs["context"][0, 0, 0]][1:]
    assert labels["weight"][0] == pytest.approx(1 / (labels["first"] >= 0).sum())


def test_two_workers_see_each_question_once_an_epoch(corpus):
    plan = plan_for(corpus, batch_size=6)
    table, seen = {"word_ids": tf.range(len(corpus.words) + 1)}, []
    for worker in range(2):
        dataset = make_dataset(plan, table, 0, 1, tf.distribute.InputContext(2, worker, 2))
        for _, labels in dataset.take(plan.steps_per_epoch).as_numpy_iterator():
            seen += labels["group"][labels["real"]].tolist()
    assert sorted(seen) == sorted(corpus.rows["question"])


def test_a_rival_is_a_like_passage_of_the_same_article_without_the_answer():
    texts = ["Mira keeps bees", "Rain fell", "Olaf sells bees", "Mira likes bees", "Ann keeps bees"]
    examples = [
        Example(text, text, "Who keeps bees?", ("x",), (0, 3), "other" if "Ann" in text else "same")
        for text in texts
    ]
    assert find_rivals(encode(examples, TextConfig(), Tally()))[0].tolist() == [2, 1, -1, -1]


def test_an_unanswerable_question_gets_the_most_tempting_window_and_no_rival():
    passage = "pad " * 400 + "Mira keeps bees " + "pad " * 400
    examples = [Example("u", passage, "Who keeps wasps?", ()), Example("e", " ", "Who?", ())]
    corpus = encode(examples, TextConfig(), tally := Tally(), abstains=True)
    [row] = corpus.rows
    window = corpus.tokens[row["context"] :][: row["context_length"]]
    assert corpus.words.index("keeps") + 1 in window
    assert (row["first"], row["last"]) == (NO_ANSWER, NO_ANSWER)
    assert tally.ids == {"skipped: empty passage": ["e"]}
    assert (find_rivals(corpus) == -1).all()


def test_a_longer_run_gets_more_buckets():
    lengths = np.repeat([20, 100], 1000)
    assert choose_buckets(lengths, 100, repeats=1).tolist() == [104]
    assert choose_buckets(lengths, 100, repeats=100).tolist() == [24, 104]


def test_schedules():
    halving = OptimizerConfig(learning_rate=1, halve_every=4000)
    assert [schedule.learning_rate(halving, n, 10**4) for n in (0, 3999, 4000)] == [1, 1, 0.5]
    sloped = OptimizerConfig(learning_rate=1, warmup_steps=10, linear_decay=0.5, ema_decay=0.9)
    assert [schedule.learning_rate(sloped, n, 100) for n in (0, 9, 50, 75)] == [0.1, 1, 1, 0.5]
    assert [schedule.average_decay(sloped, n) for n in (0, 1000)] == [0.1, 0.9]
