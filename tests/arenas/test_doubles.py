import json

import numpy as np
import pytest

from plyground.arenas.backgammon import doubles_games
from plyground.arenas.backgammon.doubles import DoublesArena, doubles_concession_arena
from plyground.arenas.stats.intervals import mean
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg import Gnubg
from plyground.engines.backgammon.openspiel_check import OpenSpielCheck, places
from plyground.engines.backgammon.rules.board import turned
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.search.greedy_doubles import Turn, greedy_turn
from plyground.engines.interface import Budget
from plyground.errors import RunError, UserError
from plyground.runs.run import Run

library = pytest.importorskip("gnubg_nn")
NET = BgNet(backend="cpu")


def records(games, **settings):
    return list(DoublesArena(candidate=NET, games=games, judge_ply=1, **settings).records(Run(4)))


@pytest.mark.parametrize("arm", ["greedy", "joint"])
def test_measuring_does_not_disturb_play(arm):
    measured = records(10, play_joint=arm == "joint")
    players = BgNet(backend="cpu", doubles=arm).start(), Gnubg().start()
    assert sum(len(record["disagreements"]) for record in measured) > 2
    assert [record["seat"] for record in measured] == [0, 1] * 5
    for record in measured:
        position, moves = BACKGAMMON.initial(), []
        while not position.is_over:
            position = BACKGAMMON.chance(position, record["seed"], len(moves))
            player = players[position.seat != record["seat"]]
            moves.append(player.analyze(position, Budget()).choices[0].move)
            position = BACKGAMMON.play(position, moves[-1])
        assert moves == record["moves"]
        assert record["points"] == BACKGAMMON.outcome(position).points * (1 - 2 * record["seat"])


def test_the_greedy_arm_is_two_greedy_openspiel_decisions():
    search, (openings, plays) = (
        NET.start().search,
        legal_results(BACKGAMMON.initial().board, (6, 2)),
    )

    def board_of(state):
        board = np.zeros((2, 32), np.uint8)
        board[:, 1:26] = places(state, 1), places(state, 0)
        return board

    for board, play, die in zip(openings, plays, [1, 2, 3, 4, 5, 6] * 2, strict=False):
        referee = OpenSpielCheck()
        referee.roll((6, 2), 0)
        referee.play(play, board)
        referee.roll((die, die), 1)
        state = referee.state
        for view, sign in ((np.copy, 1), (turned, -1)):
            children = [state.child(action) for action in state.legal_actions()]
            values = search.values(np.stack([view(board_of(child)) for child in children]))
            state = children[np.argmax(sign * values[:, 0])]
        turn, two_step = greedy_turn(search, board, (die, die))
        assert two_step and np.array_equal(turned(turn.result), board_of(state))


def test_a_concession_is_the_judges_equity_after_joint_less_after_greedy():
    found = [one for record in records(30) for one in record["disagreements"]]

    def equity(one, arm, ply):
        board = BACKGAMMON.play(BACKGAMMON.parse(one["position"]), one[arm]).board
        win, *gammons, gammoned, backgammoned = library.probabilities(
            board[::-1, 1:26].tolist(), ply
        )
        return -(2 * win - 1 + sum(gammons) - gammoned - backgammoned)

    assert found
    for one in found:
        for name, ply in (("concession", 1), ("concession_0ply", 0)):
            expected = equity(one, "joint", ply) - equity(one, "greedy", ply)
            assert one[name] == pytest.approx(expected, abs=1e-3)


def test_the_public_function_gives_every_turn():
    turns = doubles_concession_arena(None, "cpu", 40, judge_ply=0, seed=1)
    assert len(turns.points) == 40 and set(np.abs(turns.points)) <= {1, 2, 3}
    assert np.array_equal(np.unique(turns.game), range(40))
    assert np.array_equal(turns.two_step, turns.n_paths > 0) and 0.1 < turns.two_step.mean() < 0.18
    assert turns.two_step[turns.disagreed].all() and not turns.concession[~turns.disagreed].any()
    assert np.array_equal(turns.concession, turns.concession_0ply) and turns.concession.sum() > 0

    per_game = np.bincount(turns.game, turns.concession)
    metric = turns.metrics()["concession_per_game"]
    assert metric.n == 40 and metric.value == pytest.approx(per_game.mean())
    assert metric.ci95 == pytest.approx(mean(per_game).ci95)


def test_the_control_counts_a_planted_fault_and_fails_the_run(monkeypatch, cli):
    planted = []

    def wrong_on_65(search, board, dice):
        turn, two_step = greedy_turn(search, board, dice)
        boards, plays = legal_results(board, dice)
        if dice != (6, 5) or len(plays) == 1:
            return turn, two_step
        planted.append(board)
        other = int(np.array_equal(boards[0], turn.result))
        return Turn(boards[other], plays[other]), two_step

    monkeypatch.setattr(doubles_games, "greedy_turn", wrong_on_65)
    done = cli("arena", "arena=doubles", "games=4", "judge_ply=0", "seed=1")
    assert done.report["metrics"]["control_disagreements"]["value"] == len(planted) > 0
    assert done.status == 1 and "harness fault" in done.err
    with pytest.raises(RunError, match="harness fault: the arms disagree"):
        doubles_concession_arena(games=4, judge_ply=0, seed=1)


def test_the_report_counts_capped_games_and_draws_the_worst_turns(cli, tmp_path):
    done = cli(
        "arena", "arena=doubles", "games=12", "judge_ply=0", "max_moves=30", "seed=2", "out=d"
    )
    metrics = done.report["metrics"]
    saved = [json.loads(line) for line in (tmp_path / "d/records.jsonl").read_text().splitlines()]
    assert metrics["capped_games"]["value"] == sum(record["capped"] for record in saved) > 0
    assert metrics["control_disagreements"]["value"] == 0 and "max_moves" in done.out + done.err
    worst = max((one for r in saved for one in r["disagreements"]), key=lambda o: o["concession"])
    page = (tmp_path / "d/report.html").read_text()
    assert f"joint: {worst['joint']}" in page and f"greedy: {worst['greedy']}" in page
    joint, greedy = worst["equities"]
    assert joint - greedy == pytest.approx(worst["concession"], abs=1e-6)
    assert f"{joint:+.3f} and {greedy:+.3f}" in page and "XGID=" in page


@pytest.mark.parametrize(
    "wrong",
    [
        {"device": "gpu"},
        {"net": 3},
        {"net": "none.safetensors"},
        {"judge_ply": -1},
        {"games": 2.0},
        {"play_joint": "false"},
    ],
)
def test_wrong_arguments_are_refused(wrong):
    with pytest.raises(UserError, match=next(iter(wrong))):
        doubles_concession_arena(**wrong)
