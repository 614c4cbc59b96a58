import numpy as np
import pytest
from scipy import stats

from plyground.arenas.stats.intervals import mean, ratio, verdict


def test_a_mean_has_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    assert mean(values).ci95 == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


def test_a_clustered_interval_covers_when_a_clusters_observations_agree():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1500):
        sizes = rng.integers(1, 30, 100)
        low, high = ratio(sizes * rng.normal(1, 1, 100), sizes).ci95
        covered.append(low < 1 < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("values", "expected"),
    [([], "wash"), ([0.1] * 5, "wash"), ([0.1] * 6, "win"), ([0] * 9, "wash"), ([-2] * 9, "loss")],
)
def test_without_variance_a_sign_test_gives_the_verdict(values, expected):
    assert mean(values).ci95 is None
    assert verdict(mean(values)) == expected


def test_five_units_never_give_a_verdict():
    assert verdict(mean([1, 1, 1, 1, 0.9])) == "wash"
