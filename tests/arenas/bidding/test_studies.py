import json

import numpy as np
import pytest

from plyground.arenas.bidding import equilibrium
from plyground.arenas.bidding.arena import BiddingArena
from plyground.arenas.bidding.knob_sweep import KnobSweep
from plyground.arenas.bidding.matrix import MethodMatrix
from plyground.arenas.bidding.scales import IMPS
from plyground.engines.bridge.deals import double_dummy
from plyground.engines.bridge.natural import NaturalBidder
from plyground.errors import UserError
from plyground.runs.run import Run

PLAIN = NaturalBidder()
SWEEP = {"candidate": PLAIN, "baseline": PLAIN, "knob": "notrump_min", "values": [12, 13, 15]}


@pytest.fixture
def solved(monkeypatch):
    """Each contract that is solved. A count of points stands in for the solver, to save time."""
    cells = []

    def tricks(deal, strain, declarer):
        cells.append((deal, strain, declarer))
        return min(13, 2 + (deal[declarer].hcp + deal[declarer - 2].hcp) // 4 + len(strain))

    monkeypatch.setattr(double_dummy, "declarer_tricks", tricks)
    return cells


def test_each_point_of_a_sweep_is_the_a_b_result_and_nothing_is_solved_twice(solved):
    result = KnobSweep(**SWEEP, boards=60, confirm_boards=20).run(Run(1))
    assert len(solved) == len(set(solved)) > 0  # so the confirmation had other deals, too
    means = {value: result.metrics[f"imps_plain/{value}"].value for value in (12, 13, 15)}
    assert means[15] == 0
    assert result.details["best"] == max(means, key=means.get)
    assert ("edge" in " ".join(result.warnings)) == (result.details["best"] != 13)
    assert result.metrics["confirmed_plain"].n == 20
    alone = BiddingArena(candidate=NaturalBidder({"notrump_min": 12}), baseline=PLAIN, boards=60)
    metrics = alone.run(Run(1)).metrics
    for name in ("imps_plain", "imps_pd"):
        assert result.metrics[f"{name}/12"].value == pytest.approx(metrics[name].value)


def test_the_studies_score_matchpoints_as_the_arena_does(solved, few_resamples):
    settings = {"boards": 40, "scoring": "matchpoints"}
    weak = NaturalBidder({"notrump_min": 12})
    alone = BiddingArena(candidate=weak, baseline=PLAIN, **settings).run(Run(1)).metrics
    sweep = KnobSweep(**SWEEP, **settings, confirm_boards=1).run(Run(1)).metrics
    assert sweep["matchpoints_pd/12"].value == pytest.approx(alone["matchpoints_pd"].value) != 0
    met = BiddingArena(
        candidate=weak, baseline=PLAIN, harness="reference", reference=PLAIN, **settings
    )
    methods = {"rows": ["natural", {"notrump_min": 12}], "columns": ["natural"], "filter": False}
    payoff = MethodMatrix(engine=PLAIN, **methods, **settings).run(Run(1)).details["payoff"]
    assert payoff[1][0] == pytest.approx(met.run(Run(1)).metrics["matchpoints_plain"].value)


def test_a_sweep_says_when_there_is_nothing_to_confirm(solved):
    tied = KnobSweep(**SWEEP, boards=1).run(Run(1))
    assert "Every value scored the same" in tied.notes[0] and "edge" not in str(tied.warnings)
    best = KnobSweep(**SWEEP, boards=60, confirm_boards=1).run(Run(1)).details["best"]
    again = SWEEP | {"baseline": PLAIN.with_knobs({"notrump_min": best})}
    result = KnobSweep(**again, boards=60, confirm_boards=1).run(Run(1))
    assert "no change to confirm" in result.notes[0] and "diverged" not in str(result.notes)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"knob": "notrump_mn"}, "did you mean notrump_min"),
        ({"values": [14, 14]}, "different values"),
        ({"values": [14, 18]}, "above notrump_max"),
        ({"knob": "landy_min", "values": [8, 9]}, "is off"),
        ({"boards": 10**12}, "boards must be"),
    ],
)
def test_a_wrong_sweep_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        KnobSweep(**SWEEP | settings)


@pytest.mark.parametrize(
    ("payoff", "rows", "columns", "value"),
    [
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], [1 / 3] * 3, [1 / 3] * 3, 0),
        ([[3, -1], [-2, 1], [-3, -3]], [3 / 7, 4 / 7, 0], [2 / 7, 5 / 7], 1 / 7),
        ([[-2, -4], [-1, -3]], [0, 1], [0, 1], -3),
    ],
)
def test_textbook_games_have_their_equilibria(payoff, rows, columns, value):
    found = equilibrium.solve(np.array(payoff))
    assert [*found.rows, *found.columns, found.value] == pytest.approx([*rows, *columns, value])


def test_the_best_of_equal_methods_is_seldom_called_a_gain():
    rng, false_gains = np.random.default_rng(0), 0
    for _ in range(40):
        swings = rng.choice([-10, -5, 0, 5, 10], (200, 20, 1))
        swings[:, 0] = 0
        false_gains += equilibrium.value(swings, IMPS).ci95[0] > 1e-9
    assert false_gains <= 2  # the best row's own interval clears 0 about 15 times
    low, high = equilibrium.value(swings + 3 * (np.arange(20) == 7)[:, None], IMPS).ci95
    assert 0 < low < 3 < high


@pytest.fixture
def few_resamples(monkeypatch):
    monkeypatch.setattr(equilibrium, "_RESAMPLES", 40)


def test_resampling_splits_the_support_between_equal_methods(few_resamples):
    swings = np.array([[[1], [0], [-1]], [[0], [1], [-1]]] * 100)
    rows, columns = equilibrium.support_rates(swings, 0)
    assert rows == pytest.approx([0.5, 0.5, 0], abs=0.25)
    assert (rows[2], columns[0]) == (0, 1)


def test_the_default_matrix_is_solved_on_its_own_payoffs(cli, solved, few_resamples):
    details = cli("arena", "arena=matrix", "boards=12", "seed=1", "workers=1").report["details"]
    payoff, found = np.array(details["payoff"]), details["equilibrium"]
    assert details["rows"] == ["natural", "landy", "dont", "cappelletti"]
    assert (payoff.shape, payoff[0, 0], payoff.any()) == ((4, 3), 0, True)
    assert (found["rows"] @ payoff).min() == pytest.approx(found["value"])
    assert (payoff @ found["columns"]).max() == pytest.approx(found["value"])
    assert len(solved) == len(set(solved))


def test_the_matrix_filter_drops_only_boards_that_every_cell_bids_alike(
    solved, few_resamples, tmp_path
):
    def differing(folder, **settings):
        methods = {
            "rows": ["natural", {"notrump_min": 13}],
            "columns": ["natural", {"weak_twos": False}],
        }
        MethodMatrix(engine=PLAIN, **methods, **settings).run(Run(1, folder))
        records = list(map(json.loads, (folder / "records.jsonl").read_text().splitlines()))
        return [r["board"] for r in records if len({*np.ravel(r["auctions"])}) > 1], records[-1][
            "board"
        ]

    kept, dealt = differing(tmp_path / "a", boards=8)
    assert kept == differing(tmp_path / "b", boards=dealt, filter=False)[0] != []
