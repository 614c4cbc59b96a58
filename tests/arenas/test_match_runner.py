"""Budgets, clocks, books and forfeits, with scripted engines at tic-tac-toe."""

import json
import random
import tracemalloc
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from plyground.arenas.elo import EloArena
from plyground.arenas.match.limits import Limits, TimeControl
from plyground.arenas.stats.sprt import Sprt
from plyground.arenas.tournament import Tournament
from plyground.engines.interface import Analysis, Budget, Choice, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.errors import RunError, UserError
from plyground.runs.console import print_result
from plyground.runs.run import Run
from plyground.workflows.tune import Tuning

GAME = OpenSpielGame("tic_tac_toe")


@dataclass(frozen=True)
class Scripted(Engine):
    name: str = "scripted"
    skilful: bool = False  # it makes and blocks rows of three
    crash_chance: float = 0.0  # in a game, at its move number `crash_at`
    crash_at: int = 1
    seconds_a_move: float = 0.0
    asked: dict = field(default_factory=dict, init=False, compare=False)

    game = GAME

    def start(self):
        return ScriptedPlayer(self)


class ScriptedPlayer(Player):
    def __init__(self, engine):
        self.engine, self.now = engine, 0.0

    def seconds(self):
        return self.now

    def new_game(self, seed):
        self.rng, self.moves = random.Random(seed), 0

    def analyze(self, position, budget, top=1):
        engine = self.engine
        engine.asked.setdefault("budgets", []).append(budget)
        if self.moves == engine.crash_at and self.rng.random() < engine.crash_chance:
            raise ZeroDivisionError("oops")
        self.moves, self.now = self.moves + 1, self.now + engine.seconds_a_move
        moves = GAME.moves(position)
        self.rng.shuffle(moves)
        if engine.skilful:
            moves.sort(key=lambda move: worth(GAME.play(position, move)), reverse=True)
        return Analysis([Choice(moves[0])])


def worth(after):
    if GAME.outcome(after):
        return 1
    return -any(GAME.outcome(GAME.play(after, reply)) for reply in GAME.moves(after))


def match(candidate, baseline, run=None, **settings):
    settings = {"opening_moves": 0} | settings
    return EloArena(candidate=candidate, baseline=baseline, **settings).run(run or Run(seed=0))


@pytest.mark.parametrize("pairs", [1, 10**8])
@pytest.mark.parametrize("role", ["candidate", "baseline"])
def test_an_engine_with_no_legal_move_stops_the_run(role, pairs):
    engines = {"candidate": Scripted(), "baseline": Scripted()}
    engines[role] = Scripted(crash_chance=1, crash_at=0)
    with pytest.raises(RunError, match=f"the {role} made no legal move.*oops"):
        match(**engines, pairs=pairs, opening_moves=2)


@pytest.mark.parametrize("sprt", [Sprt(), Sprt(0, 50)], ids=["fixed", "sprt"])
@pytest.mark.parametrize("chance", [0.6, 1])
def test_a_verdict_that_rests_on_forfeits_is_inconclusive(sprt, chance):
    result = match(Scripted(), Scripted(crash_chance=chance), pairs=80, sprt=sprt)
    assert result.metrics["elo"].ci95 is None or result.metrics["elo"].ci95[0] > 0
    assert result.verdict == "inconclusive" and "rests on forfeits" in result.notes[0]


@pytest.mark.parametrize(("sprt", "verdict"), [(Sprt(), "win"), (Sprt(0, 20), "accept_h1")])
def test_a_verdict_that_holds_without_the_forfeits_stands(sprt, verdict):
    result = match(Scripted(skilful=True), Scripted(crash_chance=0.03), pairs=100, sprt=sprt)
    assert result.engines["baseline"]["crashes"] and result.verdict == verdict


def test_a_tournament_names_no_leader_that_forfeits_made():
    flaky = Scripted("flaky", skilful=True, crash_chance=0.7)
    result = Tournament(baseline=Scripted(), candidate=flaky, pairs=150, opening_moves=0).run(
        Run(0)
    )
    assert result.metrics["elo/flaky"].ci95[1] < 0
    assert (result.verdict, result.details["best"]) == ("inconclusive", None)
    assert "rest on forfeits" in result.notes[0]


def test_a_baseline_does_not_lead_by_forfeits_alone():
    result = Tournament(
        baseline=Scripted(), candidate=Scripted(crash_chance=1), pairs=8, opening_moves=0
    ).run(Run(0))
    assert (result.verdict, result.details["best"]) == ("inconclusive", None)


def test_a_long_tournament_takes_no_memory_in_advance_and_stops_for_a_dead_entrant():
    dead = Scripted("dead", crash_chance=1, crash_at=0)
    tracemalloc.start()
    with pytest.raises(RunError, match="the dead made no legal move"):
        Tournament(baseline=Scripted(), candidate=dead, pairs=10**8).run(Run(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


def test_a_forfeit_stops_the_tuner(tmp_path):
    tuning = Tuning(engine=Scripted(crash_chance=1, crash_at=0), parameters=["seconds_a_move"])
    with pytest.raises(RunError, match="failed while being tuned"):
        tuning.run(Run(0, tmp_path))


def test_lengths_have_limits():
    engines = {"candidate": Scripted(), "baseline": Scripted()}
    for arena in (EloArena, Tournament):
        with pytest.raises(UserError, match="pairs must be at most"):
            arena(**engines, pairs=10**9)
    with pytest.raises(UserError, match="200 entrants at most"):
        Tournament(**engines, engines={str(number): Scripted() for number in range(199)}).run(
            Run(0)
        )
    for key in ("iterations", "batch", "confirm_pairs"):
        with pytest.raises(UserError, match=f"{key} must be at most"):
            Tuning(engine=Scripted(), parameters=["crash_at"], **{key: 10**9})


def test_a_sides_budget_takes_the_place_of_the_shared_one():
    candidate, baseline = Scripted(), Scripted()
    result = match(candidate, baseline, pairs=1, nodes=100, baseline_budget={"time_ms": 5})
    assert set(candidate.asked["budgets"]) == {Budget(nodes=100)}
    assert set(baseline.asked["budgets"]) == {Budget(time_ms=5)}
    assert result.title == "scripted at 100 nodes a move against scripted at 5 ms a move"


@pytest.mark.parametrize(
    ("written", "control"),
    [("10+0.1", (10, 0.1, None)), (8, (8, 0, None)), ("40/1:30+.5", (90, 0.5, 40))],
)
def test_a_time_control_is_read_as_fastchess_writes_it(written, control):
    assert TimeControl.parse(written) == control


@pytest.mark.parametrize("written", ["fast", "-1+1", "0+0", "10+", "0/10", "1e99", "nan"])
def test_a_wrong_time_control_is_refused(written):
    with pytest.raises(UserError, match="tc must"):
        Limits(tc=written)


def test_a_clock_gains_its_increment_and_its_next_period():
    clock, left = Limits(tc="2/10+1").new_clock(), []
    for _ in range(3):
        assert clock.charge(3)
        left.append(clock.seconds_left)
    assert left == [9, 17, 15]
    assert clock.budget(Budget(nodes=7, time_ms=50)).time_ms == 50
    assert not clock.charge(15.1)


def test_each_game_starts_with_a_full_clock_and_a_move_gets_its_share():
    candidate = Scripted(seconds_a_move=0.5)
    result = match(candidate, Scripted(), pairs=1, tc="10+0.1")
    budgets = candidate.asked["budgets"]
    assert [budget.clock_ms for budget in budgets[:2]] == [10100, 9700]
    assert sum(budget.clock_ms == 10100 for budget in budgets) == 2
    assert budgets[0].time_ms == 600 and result.engines["candidate"]["overruns"] == 0


def test_running_out_of_time_forfeits_the_game():
    result = match(Scripted(), Scripted(seconds_a_move=0.6), pairs=8, tc=1)
    assert result.engines["baseline"]["time_losses"] == 16
    assert result.verdict == "inconclusive" and "ran out of time" in result.warnings[0]


def test_both_games_of_a_pair_start_from_its_opening_and_each_is_used_before_any_repeats(tmp_path):
    openings = [{"history": [0, 3, 1, 4]}, {"history": [4, 0, 5, 1]}, {"history": [8, 0, 7, 1]}]
    (book := tmp_path / "book").write_text("\r\n\r\n".join(map(json.dumps, openings)), "utf-8-sig")
    engines = Scripted(skilful=True), Scripted(skilful=True)
    result = match(*engines, Run(0, tmp_path), pairs=4, book=book, opening_moves=None)
    records = [json.loads(line) for line in (tmp_path / "records.jsonl").read_text().splitlines()]
    assert all(opening in [record["opening"] for record in records[:3]] for opening in openings)
    assert all(len(game["moves"]) == 1 for record in records for game in record["games"])
    assert result.details["pentanomial"] == [0, 0, 3, 0, 0]
    assert "3 positions for 4 pairs" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\n", "it is empty"),
        ('{"history": []}\n{"history": [0', "line 2: not one JSON"),
        ('{"history": [0, 0]}', "line 1: history.1.: 0 is not a legal"),
        ('{"history": [0, 3, 1, 4, 2]}', "line 1: the game is over"),
    ],
)
def test_a_wrong_book_is_refused_with_its_line(tmp_path, text, reason):
    (tmp_path / "book").write_text(text)
    with pytest.raises(UserError, match=reason):
        EloArena(candidate=Scripted(), baseline=Scripted(), book=tmp_path / "book").run(Run(0))


def test_the_console_has_the_llr_between_its_bounds_and_the_counts(capsys):
    run = Run(0)
    result = match(Scripted(skilful=True), Scripted(), run, sprt=Sprt(0, 50))
    games = [result.details[key] for key in ("wins", "draws", "losses")]
    assert (games[0] + games[1] / 2) / sum(games) == pytest.approx(result.metrics["score"].value)
    assert f"LLR {result.metrics['llr'].value:.2f} (-2.94, 2.94)" in run.status
    assert "+{} ={} -{}".format(*games) in run.status
    print_result(result)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["games", *map(str, games)] in rows
    assert ["pairs", *map(str, result.details["pentanomial"])] in rows


def test_the_keys_work_on_the_command_line(cli):
    Path("book.jsonl").write_text('{"history": [4]}\n')
    engines = (
        "game=tic_tac_toe",
        "engine@candidate=openspiel_mcts",
        "engine@baseline=openspiel_mcts",
    )
    limits = "tc=0.2+0.01", "baseline_budget.nodes=20", "book=book.jsonl"
    done = cli("arena", *engines, *limits, "pairs=1")
    assert "at tc=0.2+0.01 against openspiel_mcts at 20 nodes a move" in done.out
