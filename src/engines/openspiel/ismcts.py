"""OpenSpiel's own C++ information-set MCTS, as a player."""

import math
import random
import time
from collections import Counter

import pyspiel

from ..interface import Analysis, Budget, Choice, Player
from .game import OpenSpielGame, State
from .views import View

_DEFAULT_SIMULATIONS, _FEWEST_SIMULATIONS = 2000, 2
_SIMULATIONS_A_DEAL, _MOST_DEALS, _MEMORY_MB = 100, 16, 4096
_LEAST, _AIM, _MOST = 0.98, 1.04, 1.15  # the shares of a time budget that a search may use
_TRIES = 4  # after which a search that took too long stands
_TRIAL_RESAMPLES = 6


class IsmctsPlayer(Player[State]):
    """Its clock counts the bot's own time in the one search that chose each move."""

    def __init__(self, game: OpenSpielGame, uct_c: float, rollouts: int) -> None:
        self._game, self._rollouts, self._rng = game, rollouts, random.Random(0)
        self._uct_c = uct_c * game.usual_points  # the bot takes points as they come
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
        is_open = not _can_resample(view)
        most, tries = budget.nodes or (2**31 - 1 if budget.time_ms else _DEFAULT_SIMULATIONS), 0
        seconds = (budget.time_ms or math.inf) / 1000
        while True:  # as for MCTSBot, a search that got another amount of CPU time is dropped
            count = max(_FEWEST_SIMULATIONS, math.ceil(min(most, _AIM * seconds * self._pace)))
            (shares, used), tries = self._search(view, seed, count, is_open), tries + 1
            self._pace = count / max(used, 1e-6)
            is_short = used < _LEAST * seconds and count < most
            is_long = used > _MOST * seconds and count > _FEWEST_SIMULATIONS and tries < _TRIES
            if not (is_short or is_long):
                break
        self._seconds += used
        ranking = sorted(moves, key=lambda move: -shares[int(move)])
        return Analysis([Choice(move) for move in ranking[: top or None]], count)

    def _search(
        self, view: View, seed: int, simulations: int, is_open: bool
    ) -> tuple[Counter[int], float]:
        """Each move's visits, and the CPU time. If `is_open`, `MCTSBot` takes each deal as known.

        `ISMCTSBot` resamples a position that it is given, but may keep the cards that were not
        dealt. So where there are such cards, a long search is shared among several deals too.
        """
        deals, shares, used = view.deals(seed), Counter[int](), 0.0
        count = min(_MOST_DEALS, max(1, simulations // _SIMULATIONS_A_DEAL))
        count = count if is_open or view.leaves_cards_out else 1
        for number in range(count):
            own, state = (simulations + number) // count, next(deals)
            rollouts = pyspiel.RandomRolloutEvaluator(self._rollouts, seed + number)
            began = time.thread_time()
            if is_open:
                bot = pyspiel.MCTSBot(
                    self._game.spiel,
                    rollouts,
                    self._uct_c,
                    own,
                    _MEMORY_MB,
                    False,
                    seed + number,
                    False,
                )
                visits = {c.action: c.explore_count for c in bot.mcts_search(state).children}
            else:
                visits = dict(
                    pyspiel.ISMCTSBot(seed + number, rollouts, self._uct_c, own).get_policy(state)
                )
            used += time.thread_time() - began
            shares.update(visits)
        return shares, used


def _can_resample(view: View) -> bool:
    """While cards are passed in `hearts`, OpenSpiel makes others pass cards that they do not hold,
    and its bot then crashes the process."""
    first_move = view.deck.hands(view.history)[0]
    blanks = [index for index, action in enumerate(view.history) if action is None]
    if not (moves := range(first_move, max(blanks, default=0) + 1)):
        return True
    for seed in range(_TRIAL_RESAMPLES):
        sampler = pyspiel.UniformProbabilitySampler(seed, 0, 1)
        history = view.state.resample_from_infostate(view.seat, sampler).history()
        state = view.deck.replay(history[:first_move])
        for index in moves:
            if history[index] not in state.legal_actions():
                return False
            state.apply_action(history[index])
    return True
