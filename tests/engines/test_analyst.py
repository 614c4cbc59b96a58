import random
import re
import threading
from itertools import islice
from pathlib import Path

import psutil
import pyspiel
import pytest

from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.mcts import OpenSpielMcts
from plyground.engines.protocol import Cancelled, EngineAnalyst, WorkerAnalyst
from plyground.errors import RunError, UserError

HEX = OpenSpielMcts(plays=OpenSpielGame("hex(board_size=7)"))
START = {"history": []}
TEN_MINUTES = Budget(time_ms=600_000)


@pytest.fixture(scope="module")
def worker():
    analyst = WorkerAnalyst(HEX)
    yield analyst
    analyst.close()


def test_a_game_with_dice_follows_openspiel_and_never_starts_the_engine():
    analyst, rng = (
        EngineAnalyst(OpenSpielMcts(plays=OpenSpielGame("pig(winscore=10)"))),
        random.Random(1),
    )
    position = analyst.initial(seed=1)
    for turn in range(1, 200):
        state = pyspiel.load_game("pig(winscore=10)").new_initial_state()
        for action in position["history"]:
            state.apply_action(action)
        assert analyst.moves(position) == state.legal_actions()
        assert analyst.board(position) == position
        if state.is_terminal():
            break
        assert (analyst.to_move(position), analyst.outcome(position)) == (
            state.current_player(),
            None,
        )
        after = analyst.play(position, rng.choice(analyst.moves(position)))
        position = analyst.chance(after, seed=1, turn=turn)
    assert analyst.outcome(position).points == state.returns()[0] != 0
    assert "player" not in vars(analyst)


def test_an_illegal_move_is_refused():
    with pytest.raises(UserError, match="3 is not a legal"):
        EngineAnalyst(HEX).play({"history": [3]}, 3)


def test_deepening_searches_more_each_time(worker):
    first, second = islice(worker.deepen(START, top=3), 2)
    assert first["nodes"] < second["nodes"]
    assert len(second["moves"]) == 3


def test_a_worker_answers_as_this_process_does(worker):
    here = EngineAnalyst(HEX)
    for analyst in (here, worker):
        analyst.new_game(5)
    ours, theirs = (a.answer(START, Budget(nodes=100), 3)["moves"] for a in (here, worker))
    assert ours == theirs


def test_a_wrong_position_comes_back_from_the_worker_as_a_user_error(worker):
    with pytest.raises(UserError, match="history"):
        worker.answer({"history": [3, 3]}, Budget(nodes=10), 1)
    assert worker.is_started


def test_cancel_ends_a_long_search_and_the_next_one_works(worker):
    worker.new_game(0)
    threading.Timer(0.2, worker.cancel).start()
    with pytest.raises(Cancelled):
        worker.answer(START, TEN_MINUTES, 1)
    assert not worker.is_started
    assert worker.answer(START, Budget(nodes=10), 1)["moves"]


def test_cancel_in_this_process_ends_the_deepening():
    analyst = EngineAnalyst(HEX)
    answers = analyst.deepen(START, top=1)
    next(answers)
    analyst.cancel()
    with pytest.raises(Cancelled):
        next(answers)


def test_a_worker_that_dies_is_reported(worker):
    def own_pid(analyst):
        import os

        yield os.getpid()

    (pid,) = worker.run(own_pid)
    threading.Timer(0.2, psutil.Process(pid).kill).start()
    with pytest.raises(RunError, match="ended unexpectedly"):
        worker.answer(START, TEN_MINUTES, 1)


def test_the_documented_example_runs(capsys):
    page = Path(__file__).parents[2] / "docs/protocol.md"
    (example,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    exec(example, {})
    assert "->floor" in capsys.readouterr().out
