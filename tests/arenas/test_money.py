from dataclasses import dataclass, replace

import numpy as np
import pytest

from plyground.arenas.backgammon.luck import luck_of
from plyground.arenas.backgammon.match_play import MatchArena
from plyground.arenas.backgammon.money import MoneyArena
from plyground.arenas.stats.sprt import Sprt
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.backgammon.game import BACKGAMMON, Backgammon, Position, Stakes
from plyground.engines.backgammon.gnubg import Gnubg, is_installed
from plyground.engines.backgammon.rules.board import ROLL_CHANCES, ROLLS, make_board
from plyground.errors import UserError
from plyground.runs.run import Run

NET = BgNet(backend="cpu")
needs_extra = pytest.mark.skipif(not is_installed(), reason="the gnubg extra is not installed")


@pytest.fixture(params=["a random net", pytest.param("gnubg", marks=needs_extra)])
def judge(request, random_network):
    net = random_network(HANDMADE, (32,), head="outcomes")
    return (Gnubg() if request.param == "gnubg" else replace(NET, net=net)).start()


def test_luck_averages_zero_over_the_30_openings_and_over_any_later_roll(judge):
    start, rolls = BACKGAMMON.initial().checkers, [tuple(roll) for roll in ROLLS.tolist()]
    openings = [[Position(start, r, seat)] for r in rolls if r[0] != r[1] for seat in (0, 1)]
    luck = luck_of(openings, judge)
    assert len(luck) == 30 and np.mean(luck) == pytest.approx(0, abs=1e-9) and np.std(luck) > 0.01

    after = BACKGAMMON.play(openings[0][0], "24/21")
    luck = luck_of([[openings[0][0], replace(after, dice=roll)] for roll in rolls], judge)
    assert ROLL_CHANCES @ luck == pytest.approx(luck_of(openings[:1], judge)[0], abs=1e-9)


def test_the_adjustment_leaves_the_exact_mean_of_a_bad_player_alone(judge):
    """Every way that a short ending can go, with each side always making its first legal move."""

    def endings(position, seen, chance):
        if outcome := BACKGAMMON.outcome(position):
            yield seen, chance, outcome.points
            return
        for roll, share in zip(ROLLS.tolist(), ROLL_CHANCES, strict=True):
            rolled = replace(position, dice=tuple(roll))
            after = BACKGAMMON.play(rolled, BACKGAMMON.moves(rolled)[0])
            yield from endings(after, [*seen, rolled], chance * share)

    opening = BACKGAMMON.chance(BACKGAMMON.initial(), 0, 0)
    start = Position(make_board({8: 1}, {3: 1, 2: 1}).tobytes())
    games, chances, points = zip(*endings(start, [opening], 1), strict=True)
    luck = np.array(luck_of(games, judge)) - luck_of([[opening]], judge)
    assert np.dot(chances, points - luck) == pytest.approx(np.dot(chances, points), abs=1e-9)
    assert luck.std() > 0.1


@needs_extra
def test_the_adjusted_interval_is_five_times_tighter_than_raw_games():
    metrics = MoneyArena(candidate=NET, baseline=Gnubg(), pairs=25).run(Run(1)).metrics
    raw_width = 2 * 2.06 * 1.3 / 50**0.5  # a game's standard deviation is above 1.3 points
    assert np.ptp(metrics["ppg_luck_adjusted"].ci95) < raw_width / 5
    assert metrics["tightening"].value > 5 and metrics["ppg"].n == 25


def test_an_engine_against_itself_is_level_exactly():
    result = MoneyArena(candidate=NET, baseline=NET, pairs=3, luck="bg_net").run(Run(1))
    assert [result.metrics[key].value for key in ("ppg", "ppg_luck_adjusted")] == [0, 0]
    assert result.verdict == "wash" and result.metrics["ppg"].ci95 is None


def test_a_random_net_loses(random_network):
    weak = replace(NET, net=random_network(HANDMADE, (32,)))
    result = MoneyArena(candidate=weak, baseline=NET, pairs=8, luck="bg_net").run(Run(1))
    assert result.verdict == "loss" and result.metrics["ppg_luck_adjusted"].value < -0.8


@pytest.mark.parametrize("stakes", [Stakes(jacoby=True), Stakes(length=5, score=(3, 0))])
def test_cubeful_luck_averages_zero_at_any_score(stakes):
    start, rolls, judge = Backgammon(stakes).initial(), ROLLS.tolist(), NET.start()
    openings = [
        [replace(start, seat=seat).with_dice(*roll)]
        for roll in rolls
        for seat in (0, 1)
        if roll[0] != roll[1]
    ]
    luck = luck_of(openings, judge)
    assert np.mean(luck) == pytest.approx(0, abs=1e-9) and np.std(luck) > 0.002

    taken = BACKGAMMON.play(openings[0][0], "24/21")
    for move in ("double", "take"):
        taken = BACKGAMMON.play(taken, move)
    later = luck_of([[*openings[0], taken.with_dice(*roll)] for roll in rolls], judge)
    assert ROLL_CHANCES @ later == pytest.approx(luck[0], abs=1e-9)


@dataclass(frozen=True, kw_only=True)
class Crashing(BgNet):
    """Doubles at once, and crashes as soon as it has dice and the cube has been turned."""

    def start(self):
        player = super().start()
        analyze_many = player.analyze_many

        def answer(positions, budget):
            (position,) = positions
            if position.dice and position.stakes.cube > 1:
                raise RuntimeError("planted")
            (analysis,) = analyze_many(positions, budget)
            doubles = [replace(analysis.choices[0], move="double")]
            return [replace(analysis, choices=doubles) if position.may_double else analysis]

        player.analyze_many = answer
        return player


def test_a_crash_costs_a_backgammon_times_the_cube_and_gives_no_verdict():
    arena = MoneyArena(candidate=Crashing(backend="cpu"), baseline=NET, pairs=8, cube=True)
    result = arena.run(Run(1))
    assert result.metrics["ppg"].value == -6 and result.engines["candidate"]["crashes"] == 16
    assert result.verdict == "inconclusive" and "forfeits" in result.notes[0]


def test_an_engine_that_never_doubles_loses_with_the_cube():
    arena = MoneyArena(candidate=replace(NET, cubeful=False), baseline=NET, pairs=25, cube=True)
    result = arena.run(Run(1))
    assert result.metrics["ppg_luck_adjusted"].value < 0 and result.metrics["tightening"].value > 2


def test_matches_are_level_between_equals_and_lost_by_a_random_net(random_network):
    result = MatchArena(candidate=NET, baseline=NET, pairs=2, length=3).run(Run(1))
    assert [metric.value for metric in result.metrics.values()] == [0.5, 0.5]
    weak = replace(NET, net=random_network(HANDMADE, (32,), head="outcomes"))
    result = MatchArena(candidate=weak, baseline=NET, pairs=8, length=3).run(Run(1))
    assert result.verdict == "loss" and result.metrics["match_win_rate"].value < 0.2


@pytest.mark.parametrize(
    ("arena", "wrong"),
    [
        (MoneyArena, {"jacoby": True}),
        (MoneyArena, {"beavers": True}),
        (MoneyArena, {"cube_limit": 48, "cube": True}),
        (MoneyArena, {"luck": "gnubg", "cube": True}),
        (MoneyArena, {"pairs": 10**9}),
        (MoneyArena, {"sprt": {"bounds": "logistic"}}),
        (MatchArena, {"sprt": {"bounds": "points"}}),
        (MatchArena, {"length": 0}),
        (MatchArena, {"length": 65}),
    ],
)
def test_wrong_settings_are_refused_by_name(arena, wrong):
    with pytest.raises(UserError, match=next(iter(wrong)).replace("_", ".")):
        arena(candidate=NET, baseline=NET, **wrong)


@needs_extra
def test_a_budget_reaches_bg_net_and_the_report_says_that_gnubg_has_none():
    arena = MoneyArena(candidate=NET, baseline=Gnubg(), pairs=1, nodes=1500, luck="bg_net")
    result = arena.run(Run(1))
    counts = result.engines["candidate"]
    assert 800 < counts["nodes"] / counts["moves"] < 1650
    assert "gnubg takes no budget: it searched to 0-ply" in result.warnings


def test_luck_at_one_ply_also_averages_zero_and_is_what_the_arena_books(judge):
    openings = [[BACKGAMMON.initial().with_dice(3, 1)]]
    after = BACKGAMMON.play(openings[0][0], "8/5 6/5")
    games = [[openings[0][0], after.with_dice(*roll)] for roll in ROLLS.tolist()]
    luck = luck_of(games, judge, 1)
    assert ROLL_CHANCES @ luck == pytest.approx(luck_of(openings, judge, 1)[0], abs=1e-9)
    assert luck != luck_of(games, judge)
    short = {"candidate": NET, "baseline": NET, "pairs": 1, "max_moves": 3, "luck": "bg_net"}
    booked = [
        MoneyArena(**short, luck_ply=ply)._table(1)(range(1))[0].games[0].luck for ply in (0, 1)
    ]
    assert booked[0] != booked[1]


@pytest.mark.parametrize(
    ("arena", "settings"),
    [
        (MoneyArena, {"luck": "bg_net", "sprt": Sprt(0, 0.5, bounds="points")}),
        (MatchArena, {"length": 1, "sprt": Sprt(0, 150)}),
    ],
)
def test_an_sprt_ends_a_lopsided_match_and_its_verdict_passes(arena, settings, random_network):
    weak = replace(NET, net=random_network(HANDMADE, (32,), head="outcomes"))
    result = arena(candidate=NET, baseline=weak, pairs=1000, **settings).run(Run(1))
    assert result.verdict == "accept_h1" and result.verdict.passes
    assert result.metrics["llr"].n == result.headline[1].n == 30


def test_beavers_and_nackgammon_reach_the_games():
    rules = {"cube": True, "beavers": True, "variation": "nackgammon"}
    arena = MoneyArena(candidate=Crashing(backend="cpu"), baseline=NET, pairs=1, **rules)
    assert arena.rules.initial().checkers != BACKGAMMON.initial().checkers
    assert any("beaver" in game.moves for pair in arena._table(1)(range(8)) for game in pair.games)
