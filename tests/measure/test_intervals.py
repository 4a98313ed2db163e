import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from reviewer.measure import Observation, Rate, rate

observations = st.lists(
    st.builds(Observation, st.sampled_from("abcdef"), st.sampled_from([0, 1 / 3, 0.5, 1]), st.floats(1, 20)),
    min_size=1,
)


def width(result):
    return result.high - result.low


def test_nothing_observed_is_not_zero():
    assert rate([]) == Rate(None, None, None, 0, 0)


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (3, 10), (10, 10), (1, 1), (81, 263)])
def test_one_claim_per_change_gives_the_textbook_wilson_interval(hits, n):
    expected = binomtest(hits, n).proportion_ci(method="wilson")
    result = rate(Observation(str(index), index < hits) for index in range(n))
    assert (result.value, result.low, result.high) == pytest.approx((hits / n, expected.low, expected.high))


def test_claims_that_always_agree_within_a_change_count_as_one():
    single = rate(Observation(str(change), change < 6) for change in range(20))
    repeated = rate(Observation(str(change), change < 6) for change in range(20) for _ in range(9))
    assert (repeated.n, repeated.changes) == (180, 20)
    assert width(repeated) == pytest.approx(width(single))


@given(observations)
def test_the_interval_holds_the_value_and_is_never_a_point(sample):
    result = rate(sample)
    assert 0 <= result.low <= result.value <= result.high <= 1
    assert result.low < result.high


@given(observations)
def test_the_opposite_outcome_has_the_mirrored_interval(sample):
    result, opposite = rate(sample), rate(one._replace(value=1 - one.value) for one in sample)
    assert (opposite.low, opposite.high) == pytest.approx((1 - result.high, 1 - result.low))


def test_intervals_cover_the_truth_with_clustered_claims():
    rng = random.Random(1)

    def study():
        for change in range(60):
            chance = rng.betavariate(1.5, 3.5)
            yield from (Observation(str(change), rng.random() < chance) for _ in range(rng.randint(1, 8)))

    results = [rate(study()) for _ in range(1500)]
    assert 0.93 <= sum(result.low <= 0.3 <= result.high for result in results) / len(results) <= 0.97
