import numpy as np
import pytest

from plyground.arenas.bidding.swings import DEALT, DIVERGENT, FIRED, PLAYED, Swings
from plyground.arenas.bidding.verdict import judge
from plyground.runs.result import Metric

INTERVALS = {"win": (0.2, 1.2), "wash": (-0.4, 0.6), "loss": (-1.2, -0.2), "wide": (-1.1, 0.9)}


def swings_of(divergent, totals):
    """`totals` counts the boards that fired, were played and were dealt."""
    swings = Swings("imps_plain")
    for swing in divergent:
        swings.add_deals(1, DIVERGENT, swing)
    for level, count in enumerate(np.diff([len(divergent), *totals]), FIRED):
        swings.add_deals(count, level)
    return swings


def metrics(plain, pd, divergent=400):
    found = {"imps_plain": Metric(0, n=10_000)}
    for name, result in (("plain", plain), ("pd", pd)):
        interval = INTERVALS[result]
        found[f"imps_{name}_per_divergent"] = Metric(sum(interval) / 2, interval, divergent)
    return found


@pytest.mark.parametrize(
    ("plain", "pd", "usual", "additive"),
    [
        ("win", "win", "ship", None),
        ("wash", "win", "ship_one_sided", None),
        ("win", "wash", "doubling_artifact", None),
        ("win", "loss", "doubling_artifact", None),
        ("loss", "win", "pd_artifact", None),
        ("loss", "wash", "loss", None),
        ("loss", "loss", "loss", None),
        ("wash", "loss", "loss", None),
        ("wash", "wash", "no_evidence", "ship_additive"),
        ("wash", "wide", "no_evidence", None),
        ("wide", "wash", "no_evidence", None),
    ],
)
def test_the_decision_table(plain, pd, usual, additive):
    assert judge(metrics(plain, pd), additive=False)[0] == usual
    assert judge(metrics(plain, pd), additive=True)[0] == (additive or usual)
    assert judge(metrics(plain, pd), additive=False)[0].passes == usual.startswith("ship")


def test_fewer_than_thirty_divergent_boards_are_no_evidence():
    assert judge(metrics("win", "win", 29), True)[0] == "no_evidence"
    assert judge(metrics("win", "win", 30), True)[0] == "ship"


def test_no_evidence_says_how_many_boards_would_settle_it():
    # An edge of 0.1 with a standard error of 0.255 on 10,000 boards: (2.8 × 2.55)² times as many.
    assert "510,000 boards" in " ".join(judge(metrics("wash", "wash"), False)[1])


def test_each_denominator_divides_the_same_sum():
    swings = swings_of([10, -2, 4, 0], [5, 20, 1000])
    means = [swings.mean(level) for level in (DIVERGENT, FIRED, PLAYED, DEALT)]
    assert [m.value for m in means] == pytest.approx([3, 2.4, 0.6, 0.012])
    assert [m.n for m in means] == [4, 5, 20, 1000]
    assert swings.rate(FIRED, PLAYED).value == 0.25


def test_what_cannot_be_computed_is_null():
    nothing = swings_of([], [0, 50])
    assert (nothing.mean(DIVERGENT).value, nothing.mean(PLAYED).value) == (None, 0)
    assert nothing.mean(PLAYED).ci95 is None
    assert swings_of([7], [1, 50]).mean(PLAYED).ci95 is None


def test_an_interval_from_two_swings_stays_on_the_imp_scale():
    swings = swings_of([2, -11], [2, 120])
    assert swings.mean().ci95 == (-24, 24)
    assert (
        np.abs(swings.mean(PLAYED).ci95).max() < 24 * swings.rate(DIVERGENT, PLAYED).ci95[1] + 1e-9
    )


def test_intervals_cover_the_truth_nineteen_times_in_twenty():
    rng = np.random.default_rng(0)
    values, chances = np.array([-10, -1, 0, 6, 13]), np.array([0.15, 0.25, 0.3, 0.2, 0.1])
    truth, covered = values @ chances, np.zeros(2)
    for _ in range(300):
        swings = rng.choice(values, rng.binomial(1000, 0.04), p=chances)
        sample = swings_of(swings, [len(swings), 1000])
        for column, (level, mean) in enumerate(((DIVERGENT, truth), (PLAYED, 0.04 * truth))):
            low, high = sample.mean(level).ci95
            covered[column] += low <= mean <= high
    assert covered / 300 == pytest.approx(0.965, abs=0.03)
