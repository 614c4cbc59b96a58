import numpy as np
import pytest
from scipy import stats

from plyground.arenas.stats.intervals import diluted, mean, rate, ratio, verdict
from plyground.arenas.stats.sprt import RunningMean, Sprt


def test_a_mean_of_symmetric_values_with_no_long_tail_has_students_interval():
    values = np.arange(12.0)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean(values).ci95 == pytest.approx(tuple(student))


def test_a_mean_of_thirty_skewed_values_covers():
    samples = np.random.default_rng(0).lognormal(size=(2000, 30))
    intervals = [mean(sample).ci95 for sample in samples]
    assert 0.93 < np.mean([low < np.exp(0.5) < high for low, high in intervals]) < 0.97


def test_an_outlier_that_the_sample_can_miss_is_allowed_for():
    swings, chances = [-12, 1, 2, 5], [0.08, 0.47, 0.3, 0.15]
    samples = np.random.default_rng(0).choice(swings, (1000, 30), p=chances)
    intervals = [mean(sample, outlier=12).ci95 for sample in samples]
    assert np.mean([low < np.dot(swings, chances) < high for low, high in intervals]) > 0.95


def test_repeats_stand_for_that_many_clusters_and_a_rate_stays_in_range():
    short, long = rate([1, 0], [1, 2], repeats=[2, 38]), rate([1, 1, *[0] * 38], [1, 1, *[2] * 38])
    assert (short.value, short.n, *short.ci95) == pytest.approx((long.value, 40, *long.ci95))
    assert short.ci95[0] == 0


def test_a_diluted_effect_has_the_effects_verdict_and_about_the_whole_samples_interval():
    rng = np.random.default_rng(0)
    for count in rng.integers(6, 60, 200):
        effect = mean(rng.normal(rng.uniform(-1, 1), 2, count))
        share = rate([1, 0], [1, 1], repeats=[count, 1000 - count])
        assert verdict(diluted(effect, share)) == verdict(effect)
    values = rng.normal(1, 1, 2000)
    found = diluted(mean(values), rate([1, 0], [1, 1], repeats=[2000, 8000]))
    assert found.ci95 == pytest.approx(mean([*values, *[0] * 8000]).ci95, abs=0.001)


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


def test_a_running_mean_has_the_moments_of_its_values():
    values, lead = np.random.default_rng(0).lognormal(size=50), RunningMean()
    for value in values:
        lead.add(value)
    assert (lead.mean, lead.variance) == pytest.approx((values.mean(), values.var()))
    slope = stats.moment(values, 3) / values.var()
    assert lead.variance_at(lead.mean + 1) == pytest.approx(values.var() + slope)
    assert lead.variance_at(lead.mean - 1) == lead.variance


@pytest.mark.parametrize(("true_mean", "wrong"), [(0, "accept_h1"), (1.2, "accept_h0")])
def test_an_sprt_of_small_gains_and_rare_disasters_keeps_its_error_rates(true_mean, wrong):
    swings, chances = np.array([-12, 1, 2, 5]), [0.08, 0.47, 0.3, 0.15]
    swings, test, verdicts = (
        swings - swings @ chances + true_mean,
        Sprt(0, 1.2, bounds="points"),
        [],
    )
    for sample in np.random.default_rng(0).choice(swings, (400, 1000), p=chances):
        lead, values = RunningMean(outlier=12), iter(sample.tolist())
        while (found := test.verdict(test.llr_of_mean(lead))) == "inconclusive":
            lead.add(next(values))
        verdicts.append(found)
    assert verdicts.count(wrong) / len(verdicts) <= 0.05
