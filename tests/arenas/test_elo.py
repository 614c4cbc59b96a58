import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from plyground.arenas.elo import EloArena
from plyground.arenas.stats.sprt import Sprt
from plyground.engines.azul.engines import AzulClassic, AzulRandom
from plyground.engines.azul.game import Azul
from plyground.engines.interface import Analysis, Choice
from plyground.engines.search.random_player import RandomPlayer
from plyground.runs.executor import Executor
from plyground.runs.result import Metric
from plyground.runs.run import Run

GAME = Azul()


class Faulty(RandomPlayer):
    """Goes wrong at once in seat 0, and plays at random in seat 1."""

    def __init__(self, fault):
        super().__init__(GAME)
        self.fault, self.now = fault, 0

    def seconds(self):
        return self.now

    def analyze(self, position, budget, top=1):
        if GAME.to_move(position) == 0:
            if self.fault == "crashes":
                raise ZeroDivisionError("oops")
            if self.fault == "illegal_moves":
                return Analysis([Choice("F9 pink->1")])
            self.now += 0.050
        return super().analyze(position, budget, top)


@dataclass(frozen=True)
class FaultyEngine(AzulRandom):
    fault: str

    def start(self):
        return Faulty(self.fault)


class Batched(AzulClassic):
    """Forgets between moves, as a batched engine must, and asks for `games` at once."""

    games = 6
    batch_size = property(lambda self: self.games)

    def new_player(self, table_mb):
        player = super().new_player(table_mb)
        analyze = player.analyze
        player.analyze = lambda *request: player.new_game(0) or analyze(*request)
        return player


class Unbatched(Batched):
    games = 1


def match(candidate, baseline, run=None, **settings):
    return EloArena(candidate=candidate, baseline=baseline, **settings).run(run or Run(seed=0))


def test_records_replay_and_both_games_of_a_pair_get_the_same_deals(tmp_path):
    result = match(AzulClassic(), AzulClassic(depth=1), Run(0, tmp_path), pairs=5, nodes=500)
    records = [json.loads(line) for line in (tmp_path / "records.jsonl").read_text().splitlines()]
    scores = []
    for record in records:
        deals = [[], []]
        for seat, game in enumerate(record["games"]):
            position = GAME.initial()
            for turn, move in enumerate(game["moves"]):
                if not GAME.moves(position):
                    position = GAME.chance(position, record["seed"], turn)
                    deals[seat].append(GAME.dump(position)["factories"])
                position = GAME.play(position, move)
            assert game["score"] == abs(seat - GAME.outcome(position).score)
            scores.append(game["score"])
        assert deals[0][:5] == deals[1][:5]
    assert result.metrics["score"].value == pytest.approx(sum(scores) / 10)


def test_an_engine_against_itself_says_not_enough_data():
    result = match(AzulClassic(), AzulClassic(), pairs=8, nodes=300)
    assert (result.metrics["elo"].value, result.metrics["elo"].ci95) == (0, None)
    assert result.verdict == "wash"
    assert "not enough data" in result.notes[0]


def test_a_lopsided_sprt_ends():
    sprt = Sprt(0, 100, bounds="logistic")
    result = match(AzulRandom(), AzulClassic(), pairs=1000, nodes=200, sprt=sprt)
    # Each lost pair adds ln(0.36 / 0.5) = -0.329, and the test stops at -2.944.
    assert (result.verdict, result.metrics["elo"].n) == ("accept_h0", 9)
    assert Metric.from_json(result.metrics["elo"].to_json()).cells()[0] == "< -1,200"


def test_an_sprt_at_its_cap_is_inconclusive():
    assert match(AzulRandom(), AzulRandom(), pairs=5, sprt=Sprt(0, 5)).verdict == "inconclusive"


def test_one_worker_and_two_stop_at_the_same_pair():
    results = []
    for workers in (1, 2):
        with Executor(workers) as executor:
            engines, run = (AzulClassic(), AzulClassic(depth=1)), Run(3, executor=executor)
            results.append(match(*engines, run, pairs=500, nodes=1000, sprt=Sprt(0, 60)))
    assert results[0].verdict == "accept_h1"
    assert results[0].metrics == results[1].metrics


@pytest.mark.parametrize("fault", ["crashes", "illegal_moves"])
def test_a_fault_forfeits_that_game_and_the_match_goes_on(fault):
    result = match(AzulClassic(), FaultyEngine(fault), pairs=4, nodes=200)
    assert (result.engines["baseline"][fault], result.engines["candidate"][fault]) == (4, 0)
    assert result.engines["baseline"]["moves"] > 40
    assert result.metrics["score"].value == 1
    assert "the baseline forfeited 4 games" in result.warnings[0]


def test_overruns_are_counted_on_the_engines_own_clock():
    engines = match(FaultyEngine("slow"), AzulRandom(), pairs=2, time_ms=40).engines
    slow = engines["candidate"]
    assert 0 < slow["overruns"] < slow["moves"]
    assert slow["cpu_seconds"] == pytest.approx(0.050 * slow["overruns"])


def test_games_at_the_move_cap_are_draws_and_are_reported():
    result = match(AzulRandom(), AzulRandom(), pairs=3, max_moves=5)
    assert (result.metrics["score"].value, result.details["capped_games"]) == (0.5, 6)


def test_playing_games_side_by_side_changes_nothing():
    one, many = (match(e(), AzulClassic(), pairs=7, nodes=300) for e in (Unbatched, Batched))
    assert one.metrics == many.metrics
    assert one.engines["baseline"]["nodes"] == many.engines["baseline"]["nodes"]


def test_the_last_progress_line_has_the_final_figure(cli):
    ran = cli(
        "arena",
        "engine@candidate=azul_random",
        "engine@baseline=azul_random",
        "pairs=30",
        "seed=1",
        "out=run",
    )
    last = [line for line in ran.err.splitlines() if line.startswith("pairs 30/30")][-1]
    elo = ran.report["metrics"]["elo"]
    live = json.loads(Path("run/live.json").read_text())
    assert (live["value"], live["wins"]) == (elo["value"], ran.report["details"]["wins"])
    assert last.endswith("Elo {} ({})".format(*Metric(elo["value"], elo["ci95"]).cells()))
