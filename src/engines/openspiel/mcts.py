"""OpenSpiel's own C++ rollout MCTS, as an engine."""

import math
import random
import time
from typing import Any

import pyspiel
from pydantic import NonNegativeFloat, PositiveInt

from ...errors import UserError
from ...settings import checked
from ..interface import Analysis, Budget, Choice, Engine, Player
from .game import OpenSpielGame, State
from .ismcts import IsmctsPlayer

_DEFAULT_SIMULATIONS = 2000
_FEWEST_SIMULATIONS = 2  # the first does not list the moves
_FEWEST_FOR_A_VALUE = 30  # a move with fewer was hardly searched: its mean is of random games
_MOST_SIMULATIONS = 2**31 - 1
_MEMORY_MB = 4096
_LEAST, _AIM, _MOST = 0.98, 1.03, 1.1  # the shares of a time budget that a search may use
_TRIES = 4  # after which a search that took too long stands


@checked
class OpenSpielMcts(Engine[State]):
    """`pyspiel.MCTSBot`: UCT over random rollouts, with its solver. A node is a simulation.

    With hidden cards it is `pyspiel.ISMCTSBot`.
    """

    name = "openspiel_mcts"

    plays: OpenSpielGame
    uct_c: NonNegativeFloat = 2.0
    rollouts: PositiveInt = 1
    """For each simulation."""

    def __post_init__(self) -> None:
        if self.plays.spiel.get_type().reward_model != pyspiel.GameType.RewardModel.TERMINAL:
            raise UserError(f"MCTSBot cannot play {self.plays}, which gives rewards before its end")

    @property
    def game(self) -> OpenSpielGame:
        return self.plays

    def start(self) -> Player[State]:
        if self.plays.hides:
            return IsmctsPlayer(self.plays, self.uct_c, self.rollouts)
        return _MctsPlayer(self)


class _MctsPlayer(Player[State]):
    """Its clock counts the one search that chose each move."""

    def __init__(self, engine: OpenSpielMcts) -> None:
        self._engine, self._rng, self._seconds = engine, random.Random(0), 0.0

    def seconds(self) -> float:
        return self._seconds

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def analyze(self, position: State, budget: Budget, top: int = 1) -> Analysis:
        seed = self._rng.randrange(2**31)
        if budget.time_ms:
            most = budget.nodes or _MOST_SIMULATIONS
            root, seconds = self._search_for(position, seed, budget.time_ms / 1000, most)
        else:
            root, seconds = self._search(position, seed, budget.nodes or _DEFAULT_SIMULATIONS)
        self._seconds += seconds
        most_points = self._engine.game.max_points
        choices = [
            _choice(child, most_points, self._engine.game.seats)
            for child in _ranked(root)[: top or None]
        ]
        return Analysis(choices, root.explore_count)

    def _search_for(self, state: State, seed: int, seconds: float, most: int) -> tuple[Any, float]:
        """A search of that much CPU time.

        MCTSBot can watch only the wall clock, by which a busy machine would cheat it. So a search
        that got another amount is dropped, and its pace sets the simulations of the next.
        """
        root, used = self._search(state, seed, _FEWEST_SIMULATIONS, wall_seconds=seconds)
        tries = 1
        while True:
            done = root.explore_count
            short = used < _LEAST * seconds and done < most and not _is_decided(root)
            long = used > _MOST * seconds and done > _FEWEST_SIMULATIONS and tries < _TRIES
            if root.children and not (short or long or done > max(most, _FEWEST_SIMULATIONS)):
                return root, used
            wanted = math.ceil(done * _AIM * seconds / max(used, 1e-6))
            root, used = self._search(state, seed, min(wanted, most))
            tries += 1

    def _search(
        self, state: State, seed: int, simulations: int, wall_seconds: float = -1.0
    ) -> tuple[Any, float]:
        """The root, and the CPU time that it took."""
        engine = self._engine
        bot = pyspiel.MCTSBot(
            engine.game.spiel,
            pyspiel.RandomRolloutEvaluator(engine.rollouts, seed),
            uct_c=engine.uct_c,
            max_simulations=min(max(simulations, _FEWEST_SIMULATIONS), _MOST_SIMULATIONS),
            max_memory_mb=_MEMORY_MB,
            solve=True,
            seed=seed,
            verbose=False,
            max_wall_clock_time=wall_seconds,
        )
        began = time.thread_time()
        root = bot.mcts_search(state)
        return root, time.thread_time() - began


def _is_decided(root: Any) -> bool:
    """Whether the bot stops by itself."""
    return bool(root.outcome) or len(root.children) == 1


def _ranked(node: Any) -> list[Any]:
    """In the bot's own order: by proven result, then visits, then reward."""

    def merit(child: Any) -> tuple[float, int, float]:
        proven = child.outcome[child.player] if child.outcome else 0
        return proven, child.explore_count, child.total_reward

    return sorted(node.children, key=merit, reverse=True)


def _choice(child: Any, most_points: float, seats: int) -> Choice:
    move = str(child.action)
    if not child.outcome and child.explore_count < _FEWEST_FOR_A_VALUE:
        return Choice(move, None, (move,))
    if not child.outcome:
        # The bot keeps no variance, so this is the most that results within `most_points` can have.
        error = most_points / math.sqrt(child.explore_count)
        return Choice(move, child.total_reward / child.explore_count, (move,), standard_error=error)
    value = child.outcome[child.player]
    if seats > 2:
        return Choice(move, value, (move,))
    return Choice(move, value, (move,), "win" if value > 0 else "loss" if value else "draw")
