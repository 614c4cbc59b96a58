"""OpenSpiel's own C++ information-set MCTS, as a player."""

import math
import random
import statistics
import time
from collections import Counter

import pyspiel

from ..interface import Analysis, Budget, Choice, Player
from .game import OpenSpielGame, State
from .views import View

_DEFAULT_SIMULATIONS, _FEWEST_SIMULATIONS = 2000, 2
_SIMULATIONS_A_DEAL, _MOST_DEALS = 100, 16
_LEAST, _AIM, _MOST = 0.98, 1.04, 1.15  # the shares of a time budget that a search may use
_TRIES = 4  # after which a search that took too long stands
_SURVEYED_GAMES = 100


class IsmctsPlayer(Player[State]):
    """Its clock counts the bot's own time in the one search that chose each move."""

    def __init__(self, game: OpenSpielGame, uct_c: float, rollouts: int) -> None:
        self._game, self._rollouts, self._rng = game, rollouts, random.Random(0)
        play_out = game.walk().play_out
        assert play_out
        ends = [play_out(game.initial(), self._rng.random)[0] for _ in range(_SURVEYED_GAMES)]
        self._uct_c = uct_c * statistics.pstdev(ends)  # the bot takes points as they come
        self._seconds, self._pace = 0.0, 10_000.0  # simulations a second

    def seconds(self) -> float:
        return self._seconds

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def analyze(self, position: State, budget: Budget, top: int = 1) -> Analysis:
        view, seed = (
            self._game.seen(position, self._game.to_move(position)),
            self._rng.getrandbits(30),
        )
        if len(moves := self._game.moves(view)) == 1:
            return Analysis([Choice(moves[0])])
        most, tries = budget.nodes or (2**31 - 1 if budget.time_ms else _DEFAULT_SIMULATIONS), 0
        seconds = (budget.time_ms or math.inf) / 1000
        while True:  # as for MCTSBot, a search that got another amount of CPU time is dropped
            count = max(_FEWEST_SIMULATIONS, math.ceil(min(most, _AIM * seconds * self._pace)))
            (shares, used), tries = self._search(view, seed, count), tries + 1
            self._pace = count / max(used, 1e-6)
            is_short = used < _LEAST * seconds and count < most
            is_long = used > _MOST * seconds and count > _FEWEST_SIMULATIONS and tries < _TRIES
            if not (is_short or is_long):
                break
        self._seconds += used
        ranking = sorted(moves, key=lambda move: -shares[int(move)])
        return Analysis([Choice(move) for move in ranking[: top or None]], count)

    def _search(self, view: View, seed: int, simulations: int) -> tuple[Counter[int], float]:
        """Each move's visits, and the CPU time.

        The bot resamples a position that it is given, but may keep the cards that were not dealt.
        So where there are such cards, a long search is shared among several deals.
        """
        deals, shares, used = view.deals(seed), Counter[int](), 0.0
        count = min(_MOST_DEALS, max(1, simulations // _SIMULATIONS_A_DEAL))
        count = count if view.leaves_cards_out else 1
        for number in range(count):
            bot = pyspiel.ISMCTSBot(
                seed + number,
                pyspiel.RandomRolloutEvaluator(self._rollouts, seed + number),
                self._uct_c,
                (simulations + number) // count,
            )
            state, began = next(deals), time.thread_time()
            policy = bot.get_policy(state)
            used += time.thread_time() - began
            shares.update(dict(policy))
        return shares, used
