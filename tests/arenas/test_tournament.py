from itertools import combinations

import numpy as np
import pytest

from plyground.arenas.stats.pentanomial import SCORES, elo_metrics
from plyground.arenas.stats.ratings import joint_ratings


def test_two_entrants_get_the_elo_of_their_match():
    counts = [300, 100, 900, 200, 500]
    rating = joint_ratings([(1, 0)], np.repeat(SCORES, counts)[:, None])[1]
    match = elo_metrics(counts)["elo"]
    assert (rating.value, *rating.ci95) == pytest.approx((match.value, *match.ci95), abs=0.2)


def test_intervals_cover_though_a_rounds_pairings_share_their_luck():
    rng, truth, pairings = np.random.default_rng(0), [0, 80, -120, 30], [*combinations(range(4), 2)]
    chances = [1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)) for a, b in pairings]
    covered = []
    for _ in range(500):
        ratings = joint_ratings(pairings, 1.0 * (rng.random((150, 1)) < chances))
        covered += [r.ci95[0] < t < r.ci95[1] for r, t in zip(ratings[1:], truth[1:], strict=True)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_a_clean_sweep_has_no_rating_and_leaves_the_others_theirs():
    ratings = joint_ratings([(1, 0), (2, 0), (2, 1)], np.array([[1, 0, 0], [0.5, 0, 0]]))
    assert [r.value for r in ratings] == [0, pytest.approx(400 * np.log10(3)), None]


def test_a_runs_checkpoints_are_rated_by_play(cli):
    learn = "model=azul_32x16 trainer=scratch data.games=60 data.nodes=50 trainer.batch_size=32"
    cli("train", *learn.split(), "trainer.max_epochs=2", "match=null", "out=run", "seed=0")
    words = (
        "arena",
        "arena=tournament",
        "nets=run",
        "+engine@engines.luck=azul_random",
        "nodes=50",
    )
    for schedule, pairings in (("round_robin", 6), ("gauntlet", 3)):
        report = cli(*words, "pairs=40", f"schedule={schedule}", "seed=0").report
        assert set(report["engines"]) == {"azul_classic", "epoch-001", "epoch-002", "luck"}
        assert len(report["details"]["pairings"]) == pairings
        assert report["details"]["best"] == "azul_classic"


def test_a_pair_that_is_left_out_counts_for_nothing():
    scores = np.array([[1], [0.5], [0], [0.5], [1.0]])
    with_gap = joint_ratings([(1, 0)], np.vstack([scores, [[np.nan]]]))[1]
    assert with_gap.value == pytest.approx(joint_ratings([(1, 0)], scores)[1].value)
