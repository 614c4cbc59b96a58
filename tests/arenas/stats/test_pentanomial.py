import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize

from plyground.arenas.stats.pentanomial import SCORES, elo_metrics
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
            assert metrics["elo"].ci95 == pytest.approx(derived["elo_ci95"])
            assert metrics["los"].value == pytest.approx(fishtest["los"])
            assert nelo.value == pytest.approx(derived["nelo"])
            assert nelo.ci95[1] - nelo.value == pytest.approx(derived["nelo_error"])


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


def test_the_interval_covers_the_true_elo_19_times_in_20():
    shares = np.array([0.1, 0.05, 0.5, 0.05, 0.3])
    truth = 400 * math.log10(0.6 / 0.4)
    matches = np.random.default_rng(0).multinomial(200, shares, 4000).tolist()
    intervals = [elo_metrics(counts)["elo"].ci95 for counts in matches]
    assert np.mean([low < truth < high for low, high in intervals]) == pytest.approx(
        0.95, abs=0.012
    )


def test_zero_variance_keeps_the_value_and_has_no_interval():
    metrics = elo_metrics([0, 0, 100, 0, 0])
    assert metrics["elo"].to_json() == {"value": 0, "ci95": None, "n": 100}
    assert metrics["elo"].cells()[1] == "not enough data"
    assert metrics["nelo"].value is metrics["los"].value is None
