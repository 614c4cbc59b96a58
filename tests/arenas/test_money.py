import json
import re
import shutil
import subprocess
from dataclasses import dataclass, replace

import numpy as np
import pytest

from plyground.arenas.backgammon.luck import luck_of, positions_of
from plyground.arenas.backgammon.money import MoneyArena
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.backgammon.formats.ids import position_id
from plyground.engines.backgammon.game import BACKGAMMON, Position
from plyground.engines.backgammon.gnubg import Gnubg, is_installed
from plyground.engines.backgammon.rules.board import ROLL_CHANCES, ROLLS, make_board
from plyground.runs.run import Run

NET = BgNet(backend="cpu")
GNUBG = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
needs_extra = pytest.mark.skipif(not is_installed(), reason="the gnubg extra is not installed")


@pytest.fixture(params=["a random net", pytest.param("gnubg", marks=needs_extra)])
def judge(request, random_network):
    net = random_network(HANDMADE, (32,), head="outcomes")
    return (Gnubg() if request.param == "gnubg" else replace(NET, net=net)).start().search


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


@dataclass(frozen=True, kw_only=True)
class Crashing(BgNet):
    def start(self):
        player = super().start()
        player.analyze_many = None
        return player


def test_a_crash_costs_a_backgammon():
    arena = MoneyArena(candidate=Crashing(backend="cpu"), baseline=NET, pairs=1, luck="bg_net")
    result = arena.run(Run(1))
    assert result.metrics["ppg"].value == -3 and result.engines["candidate"]["crashes"] == 2


@pytest.mark.skipif(not GNUBG, reason="the gnubg program is not installed")
def test_gnubg_imports_the_games_to_their_last_boards_and_score(cli, tmp_path):
    words = "engine@baseline=bg_net", "candidate.doubles=greedy", "luck=bg_net", "mat=true"
    cli("arena", "arena=money", "pairs=4", "seed=3", "out=m", *words)
    pairs = [json.loads(line) for line in (tmp_path / "m/records.jsonl").read_text().splitlines()]
    games = [(pair["seed"], game) for pair in pairs for game in pair["games"]]
    script = "set jacoby off\nimport mat m/games.mat\nshow score\nexport match text all.txt\n"
    shown = subprocess.run(
        [GNUBG, "-t", "-q", "-r", "-s", tmp_path], input=script, capture_output=True, text=True
    )
    assert not re.search("(?i)warning|illegal|invalid|unrecognised", shown.stdout + shown.stderr)
    won, lost = (sum(max(sign * game["points"], 0) for _, game in games) for sign in (1, -1))
    assert f"candidate {won:.0f}, baseline {lost:.0f}" in shown.stdout
    assert "with Jacoby" not in shown.stdout
    exported = "".join(path.read_text() for path in tmp_path.glob("all*.txt"))
    for seed, game in games:
        assert position_id(positions_of(seed, game["moves"])[-1].board) in exported


@needs_extra
def test_a_budget_reaches_bg_net_and_the_report_says_that_gnubg_has_none():
    arena = MoneyArena(candidate=NET, baseline=Gnubg(), pairs=1, nodes=1500, luck="bg_net")
    result = arena.run(Run(1))
    counts = result.engines["candidate"]
    assert 800 < counts["nodes"] / counts["moves"] < 1650
    assert "gnubg takes no budget: it searched to 0-ply" in result.warnings
