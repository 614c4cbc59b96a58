import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binom, binomtest

from plyground.arenas.stats.intervals import FEW_UNITS, verdict
from plyground.arenas.stats.pentanomial import SCORES, elo_metrics, nelo_of, score_of
from plyground.arenas.stats.sprt import Sprt
from plyground.errors import UserError


@pytest.fixture(scope="module")
def reference(reference_data):
    return json.loads((reference_data / "stats/pentanomial.json").read_text())


def test_reference_vectors(reference):
    for case in reference["vectors"]:
        counts, fishtest, derived = case["counts"], case["fishtest"], case["derived"]
        for bounds in ("logistic", "normalized"):
            llr = Sprt(case["elo0"], case["elo1"], bounds=bounds).llr(counts)
            assert llr == pytest.approx(fishtest[f"llr_{bounds}"], abs=1e-6), case["name"]
        if np.count_nonzero(counts) > 1:
            metrics = elo_metrics(counts)
            nelo = metrics["nelo"]
            assert metrics["elo"].value == pytest.approx(fishtest["elo"])
            if sum(counts) >= FEW_UNITS:
                assert metrics["los"].value == pytest.approx(fishtest["los"])
            else:  # less sure than fishtest, which trusts the deviation of a few pairs
                assert 0 < (metrics["los"].value - 0.5) / (fishtest["los"] - 0.5) < 1
            assert nelo.value == pytest.approx(derived["nelo"])
        if sum(counts) > 1000 and abs(fishtest["elo"]) < 10:
            error = fishtest["elo_error"]
            assert metrics["elo"].ci95 == pytest.approx(derived["elo_ci95"], abs=0.003 * error)
            assert nelo.ci95[1] - nelo.value == pytest.approx(derived["nelo_error"], rel=0.003)


def test_reference_stress_cases_finish_or_are_refused(reference):
    for case in reference["stress_cases"]:
        llr = Sprt(case["elo0"], case["elo1"], bounds="logistic").llr(case["counts"])
        assert llr == pytest.approx(case["independent"]["llr_logistic"], abs=1e-6)
        try:
            llr = Sprt(case["elo0"], case["elo1"]).llr(case["counts"])
        except UserError as error:
            assert "elo0 must be from -200 to 200" in str(error)
        else:
            assert llr == pytest.approx(case["independent"]["llr_normalized"], abs=1e-6)


def maximum_likelihood(counts, elo, bounds):
    scores, shares = np.array(SCORES), np.array(counts) / sum(counts)

    def strength(p):
        mean = p @ scores
        if bounds == "logistic":
            return mean - 1 / (1 + 10 ** (-elo / 400))
        return mean - 0.5 - elo * math.log(10) / 800 * math.sqrt(2 * p @ (scores - mean) ** 2)

    constraints = [{"type": "eq", "fun": f} for f in (strength, lambda p: p.sum() - 1)]
    limits = {"bounds": [(1e-9, 1)] * 5, "constraints": constraints, "tol": 1e-14}
    return -sum(counts) * minimize(lambda p: -shares @ np.log(p), np.full(5, 0.2), **limits).fun


@pytest.mark.parametrize("bounds", ["logistic", "normalized"])
def test_the_llr_is_the_ratio_of_directly_maximised_likelihoods(bounds):
    rng = np.random.default_rng(0)
    for _ in range(10):
        counts, (elo0, elo1) = rng.integers(1, 300, 5).tolist(), sorted(rng.uniform(-200, 200, 2))
        expected = maximum_likelihood(counts, elo1, bounds) - maximum_likelihood(
            counts, elo0, bounds
        )
        assert Sprt(elo0, elo1, bounds=bounds).llr(counts) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("bounds", "limit"), [("logistic", 2000), ("normalized", 200)])
def test_lopsided_counts_give_a_finite_llr_of_the_right_sign(bounds, limit):
    for pairs in (1, 100, 10**7):
        sprt = Sprt(-limit, limit, bounds=bounds)
        assert 0 < sprt.llr([0, 0, 0, 0, pairs]) < math.inf
        assert sprt.llr([0, pairs, 0, 0, 0]) == pytest.approx(-sprt.llr([0, 0, 0, pairs, 0]), 1e-4)


def test_a_long_even_match_has_the_normal_interval():
    counts = [200, 5000, 11000, 5100, 210]
    scores = np.repeat(SCORES, counts)
    error = 1.959964 * scores.std() / math.sqrt(len(scores))
    expected = scores.mean() - error, scores.mean() + error
    assert elo_metrics(counts)["score"].ci95 == pytest.approx(expected, abs=error / 1000)


def test_with_two_results_the_interval_is_wilsons():
    wilson = binomtest(280, 300).proportion_ci(method="wilson")
    assert elo_metrics([20, 0, 0, 0, 280])["score"].ci95 == pytest.approx(tuple(wilson), abs=1e-4)


@pytest.mark.parametrize("elo", [0, 100, 250, 400])
def test_thirty_pairs_cover_93_times_in_100_by_exact_count(elo):
    win = score_of(elo)
    shares = [(1 - win) ** 2, 0, 2 * win * (1 - win), 0, win**2]
    truths, covered = {"elo": elo, "nelo": nelo_of(shares)}, {"elo": 0, "nelo": 0}
    for lost in range(31):
        for won in range(31 - lost):
            chance = binom.pmf(lost, 30, shares[0]) * binom.pmf(
                won, 30 - lost, win**2 / (1 - shares[0])
            )
            metrics = elo_metrics([lost, 0, 30 - lost - won, 0, won]) if chance > 1e-4 else {}
            for name, truth in truths.items():
                if metrics and (interval := metrics[name].ci95):
                    covered[name] += chance * (interval[0] <= truth <= interval[1])
    assert 0.93 <= min(covered.values()) <= max(covered.values()) < 0.99


def test_equal_engines_get_a_verdict_under_6_times_in_100_in_the_coarsest_game():
    """Every pair is won twice or lost twice."""
    for pairs in range(1, 120):
        wins = next(
            (
                wins
                for wins in range(pairs // 2, pairs + 1)
                if verdict(elo_metrics([pairs - wins, 0, 0, 0, wins])["elo"]) == "win"
            ),
            pairs + 1,
        )
        assert 2 * binom.sf(wins - 1, pairs, 0.5) < 0.06
        assert wins <= pairs or pairs < 6


def test_any_counts_give_ordered_intervals_and_an_sprts_are_wider():
    rng = np.random.default_rng(0)
    for counts in (10 ** rng.uniform(0, 7.3, (200, 5)) * (rng.random((200, 5)) < 0.6)).astype(int):
        fixed, stopped = (elo_metrics(counts.tolist(), sequential=s) for s in (False, True))
        if np.count_nonzero(counts) > 1:
            for name in ("score", "nelo"):
                assert fixed[name].ci95[0] < fixed[name].value < fixed[name].ci95[1]
                assert np.ptp(stopped[name].ci95) > np.ptp(fixed[name].ci95)


def test_zero_variance_keeps_the_value_and_has_no_interval():
    metrics = elo_metrics([0, 0, 100, 0, 0])
    assert metrics["elo"].to_json() == {"value": 0, "ci95": None, "n": 100}
    assert metrics["elo"].cells()[1] == "not enough data"
    assert metrics["nelo"].value is metrics["los"].value is None


def test_a_few_pairs_do_not_make_superiority_certain():
    # The lead is 1/3 and its root mean square 1/√6, so z is 2.
    assert elo_metrics([0, 0, 2, 0, 4])["los"].value == pytest.approx(0.977, abs=0.001)
