import random

import pyspiel
import pytest

from plyground.engines.conformance import check_engine
from plyground.engines.interface import Budget
from plyground.engines.openspiel import mcts
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.mcts import OpenSpielMcts

GAME = OpenSpielGame("connect_four")


@pytest.mark.parametrize("name", ["connect_four", "einstein_wurfelt_nicht"])
def test_the_engine_conforms(name):
    check_engine(OpenSpielMcts(plays=OpenSpielGame(name)), positions=4)


def test_it_plays_the_bots_own_move():
    player, state = OpenSpielMcts(plays=GAME).start(), GAME.initial()
    while not state.is_terminal():
        player.new_game(state.move_number())
        seed = random.Random(state.move_number()).randrange(2**31)
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        action = pyspiel.MCTSBot(GAME.spiel, evaluator, 2.0, 300, 1000, True, seed, False).step(
            state
        )
        assert player.analyze(state, Budget(nodes=300)).choices[0].move == str(action)
        state.apply_action(action)


def test_its_solver_is_on():
    open_three = GAME.parse({"history": [2, 2, 3, 3]})
    best = OpenSpielMcts(plays=GAME).start().analyze(open_three, Budget(nodes=10**5)).choices[0]
    assert best.proven == "win" and best.move in ("1", "4")


@pytest.mark.parametrize("share", [1.0, 0.25])
def test_it_gets_its_cpu_time_however_busy_the_machine_is(monkeypatch, share):
    """On a pretended machine: a simulation takes 10 µs, and it has `share` of a core."""
    real, clock = pyspiel.MCTSBot, [0.0]

    class Bot:
        def __init__(self, *arguments, max_simulations, max_wall_clock_time, **settings):
            timed = round(share * max_wall_clock_time / 1e-5)
            self._count = timed if max_wall_clock_time > 0 else max_simulations
            self._bot = real(*arguments, max_simulations=self._count, **settings)

        def mcts_search(self, state):
            clock[0] += self._count * 1e-5
            return self._bot.mcts_search(state)

    monkeypatch.setattr(pyspiel, "MCTSBot", Bot)
    monkeypatch.setattr(mcts.time, "thread_time", lambda: clock[0])
    player = OpenSpielMcts(plays=GAME).start()
    nodes = player.analyze(GAME.initial(), Budget(time_ms=10)).nodes
    assert 1000 <= nodes <= 1050 and player.seconds() == pytest.approx(nodes * 1e-5)
    assert player.analyze(GAME.initial(), Budget(nodes=100, time_ms=10)).nodes == 100


def test_a_move_has_a_value_only_if_it_was_searched_and_then_an_interval():
    player = OpenSpielMcts(plays=GAME).start()
    few = player.analyze(GAME.initial(), Budget(nodes=8), top=0).choices  # one for each move
    assert [choice.value for choice in few] == [None] * 7
    solved = player.analyze(GAME.parse({"history": [0, 1] * 3}), Budget(), top=0).choices
    assert [choice.value for choice in solved] == [1, *[None] * 6]
    many = player.analyze(GAME.initial(), Budget(nodes=3001), top=0).choices
    assert sum(choice.standard_error**-2 for choice in many) == pytest.approx(3000)
    won = player.analyze(GAME.parse({"history": [0, 1] * 3}), Budget(nodes=100)).choices[0]
    assert (won.proven, won.ci95) == ("win", None)
