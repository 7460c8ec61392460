import numpy as np
import pytest

from tfbidaf.report.intervals import difference, estimate


def test_a_large_group_has_the_width_of_its_standard_error():
    assert estimate(np.repeat([0.0, 100], 200)) == pytest.approx((50, 45.1, 54.9), abs=0.05)


def test_a_few_questions_that_agree_claim_no_certainty():
    right, wrong = np.full(2, 100.0), np.zeros(2)
    assert estimate(right) == pytest.approx((100, 12, 100), abs=0.5)
    assert estimate(wrong) == pytest.approx((0, 0, 88), abs=0.5)
    assert difference(right, wrong).low < 0
    assert difference(right, right).high > 50


def test_pairing_finds_a_gain_that_the_two_intervals_hide():
    baseline, better = (100.0 * (np.arange(400) < right) for right in (200, 216))
    assert estimate(better).low < estimate(baseline).high
    gain = difference(better, baseline)
    assert 0 < gain.low < gain.mean == 4
    assert difference(baseline, better) == pytest.approx((-4, -gain.high, -gain.low))


@pytest.mark.parametrize("questions", [2, 10, 100])
@pytest.mark.parametrize("chances", [(0.3, 0.2, 0.5), (0.02, 0.03, 0.95)])
def test_an_interval_holds_the_truth_about_95_times_in_100(questions, chances):
    scores, others = np.array([0.0, 50, 100]), np.array([100.0, 0, 100])
    draws = np.random.default_rng(0).choice(3, (300, questions), p=chances)
    found = {
        scores @ chances: [estimate(scores[each]) for each in draws],
        (scores - others) @ chances: [difference(scores[each], others[each]) for each in draws],
    }
    for truth, intervals in found.items():
        assert np.mean([low <= truth <= high for _, low, high in intervals]) > 0.93
