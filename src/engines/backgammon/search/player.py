"""The player of `bg_net`: checker moves and cube decisions, to a fixed ply or within a budget."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from ....errors import UserError
from ...inference.heads import SCALAR
from ...interface import Analysis, Budget, Player
from ..cube.payoffs import Scoring
from ..formats.notation import read_move, without_dice
from ..rules.board import START
from ..rules.moves import HALF_TURN, MAX_RESULTS, WHOLE_TURN, legal_results, play_to
from ..rules.position import Position, stacked
from ..rules.stakes import Stakes
from .answers import analysis_of, before_roll, choice_of
from .batches import Moves
from .expectimax import MAX_PLY, Filter, Search, ranked
from .greedy_doubles import greedy_decision
from .values import EQUITY, NODES

_DEEPENED_PLY = 3
"""Where `deepen` stops unless it is given a ply: the next takes many seconds."""
_TIME_SHARE = 0.9
"""Of a time budget, what the search may use. The rest covers the last batch and the answer."""


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


class _BudgetSpentError(Exception):
    """The budget ran out in the middle of a ply."""


class _Meter:
    """Counts a search's nodes, and ends the search when its budget is spent."""

    def __init__(self, budget: Budget, now: Callable[[], float]) -> None:
        self.now = now
        self.deadline = self.now() + (budget.time_ms or np.inf) * _TIME_SHARE / 1000
        self.nodes, self.most_nodes = 0, budget.nodes or np.inf

    def count(self, nodes: int) -> None:
        self.nodes += nodes
        if self.nodes >= self.most_nodes or self.now() >= self.deadline:
            raise _BudgetSpentError

    @contextmanager
    def watching(self, search: Search) -> Iterator[None]:
        """The block ends early, and quietly, when the budget is spent."""
        search.watch, search.counts_nodes = self.count, self.most_nodes < np.inf
        try:
            with suppress(_BudgetSpentError):
                yield
        finally:
            search.watch, search.counts_nodes = None, False


class NetPlayer(Player[Position]):
    """Values are normalised, and for the side that decides. `BgNet` describes the settings."""

    def __init__(
        self, search: Search, *, root: Filter, ply: int | None, cubeful: bool, greedy_doubles: bool
    ) -> None:
        self.search, self.clock = search, "wall" if search.open_helpers else search.evaluator.clock
        self.root, self.ply, self.cubeful = root, ply, cubeful
        self._greedy_doubles = greedy_doubles
        if greedy_doubles:
            greedy_decision(search, START, (1, 1))  # compiles
        if cubeful:
            search.values(START[None], 0, Scoring.of([Stakes()], [0]))  # compiles

    def new_game(self, seed: int) -> None:
        self.search.cache.clear()

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        """With `doubles=greedy` and `top=1` a double is played in halves. Lists are joint."""
        if self._greedy_doubles and top != 1:
            _warn_once("doubles=greedy needs top=1: a list of moves ranks whole turns")
        return self._analyze(position, budget, top, self.ply)

    def deepen(self, position: Position, top: int = 1) -> Iterator[Analysis]:
        """One answer a ply."""
        for ply in range((_DEEPENED_PLY if self.ply is None else self.ply) + 1):
            yield self.analyze_at(position, ply, top)

    def analyze_at(self, position: Position, ply: int, top: int = 1) -> Analysis:
        """The answer at `ply`, whatever the engine's own is."""
        return self._analyze(position, Budget(), top, ply)

    def analyze_many(self, positions: Sequence[Position], budget: Budget) -> list[Analysis]:
        """For play: a move with no rival left is searched no further, so its value is shallower."""
        if budget.nodes or budget.time_ms or self._greedy_doubles:
            return [self._analyze(one, budget, 1, self.ply, skip_forced=True) for one in positions]
        rolled = iter(self._best_moves([one for one in positions if one.dice]))
        unrolled = iter(
            self._before_roll([one for one in positions if not one.dice], self.ply or 0)
        )
        return [next(rolled) if one.dice else _first(next(unrolled), 1) for one in positions]

    def compare(self, position: Position, move: str, budget: Budget, top: int = 1) -> Analysis:
        """The best `top` moves and `move`, all valued at the same ply, best first."""
        if not position.dice:
            return self._analyze(position, budget, 0, self.ply)
        board, dice, scoring = position.board, position.roll(), self.scoring([position])
        results = legal_results(board, dice)
        index = read_move(board, results, without_dice(move, dice))
        moves, nodes, ply = self._search_moves(position, budget, top, self.ply, WHOLE_TURN)
        is_given = moves.plays == results.plays[index]
        if not is_given.any():
            given = Moves.empty(1)
            given.jobs[0], given.boards[0], given.plays[0] = 0, *(part[index] for part in results)
            given = self.search.deepen(given, ply, scoring)
            moves, nodes = ranked(Moves.joined([moves, given])), nodes + int(given.values[0, NODES])
            is_given = moves.plays == results.plays[index]
        listed = [i for i in range(len(is_given)) if i < (top or MAX_RESULTS) or is_given[i]]
        return analysis_of([choice_of(board, moves, i) for i in listed], nodes, ply)

    def roll_equities(self, positions: Sequence[Position], ply: int = 0) -> np.ndarray:
        """[N, 21]: the equity of the side on roll after its best play of each of `ROLLS`."""
        return self.search.roll_values(_boards(positions), ply, self.scoring(positions))[
            ..., EQUITY
        ]

    def scoring(self, positions: Sequence[Position]) -> Scoring | None:
        """What the search needs to heed the stakes of `positions`; None to play them cubeless."""
        if not (self.cubeful and any(position.stakes for position in positions)):
            return None
        if self.search.evaluator.network.heads == (SCALAR,):
            raise UserError(
                "the cube and the score need chances, and this network has a scalar head; "
                "cubeful=false ignores them"
            )
        return Scoring.of([one.stakes for one in positions], [one.seat for one in positions])

    def _analyze(
        self,
        position: Position,
        budget: Budget,
        top: int,
        ply: int | None,
        skip_forced: bool = False,
    ) -> Analysis:
        if not position.dice:
            return _first(self._search_cube(position, budget, ply), top)
        board, dice = position.board, position.roll()
        searched, limit = position, WHOLE_TURN
        if self._greedy_doubles and top == 1 and dice[0] == dice[1]:
            first = greedy_decision(self.search, board, dice)
            if first.goes_on:
                searched, limit = replace(position, checkers=first.board.tobytes()), HALF_TURN
        moves, nodes, reached = self._search_moves(searched, budget, top, ply, limit, skip_forced)
        if limit == HALF_TURN:
            moves.plays[0] = play_to(board, dice, moves.boards[0])
        listed = range(len(moves.plays))[: top or None]
        return analysis_of([choice_of(board, moves, index) for index in listed], nodes, reached)

    def _best_moves(self, positions: Sequence[Position]) -> list[Analysis]:
        if not positions:
            return []
        (boards, dice), ply, scoring = stacked(positions), self.ply or 0, self.scoring(positions)
        moves = self.search.moves(boards, dice, ply, self.root, skip_forced=True, scoring=scoring)
        return [
            analysis_of([choice_of(board, moves, best)], int(moves.values[best, NODES]), ply)
            for board, best in zip(boards, moves.starts(), strict=True)
        ]

    def _before_roll(self, positions: Sequence[Position], ply: int) -> list[Analysis]:
        if not positions:
            return []
        if any(position.is_over for position in positions):
            raise UserError("the game is over")
        values = self.search.values_without_double(_boards(positions), ply, self.scoring(positions))
        return [
            before_roll(position, value, int(value[NODES]), ply)
            for position, value in zip(positions, values, strict=True)
        ]

    def _search_cube(self, position: Position, budget: Budget, ply: int | None) -> Analysis:
        if not (budget.nodes or budget.time_ms):
            return self._before_roll([position], ply or 0)[0]
        meter = _Meter(budget, self.seconds)
        (analysis,) = self._before_roll([position], 0)
        with meter.watching(self.search):
            meter.count(analysis.nodes)
            for depth in range(1, _deepest(ply) + 1):
                (analysis,) = self._before_roll([position], depth)
        return replace(analysis, nodes=meter.nodes)

    def _search_moves(
        self,
        position: Position,
        budget: Budget,
        top: int,
        ply: int | None,
        limit: int,
        skip_forced: bool = False,
    ) -> tuple[Moves, int, int]:
        """The moves, the nodes and the ply reached.

        If the budget ends within a ply, its results are used once two moves have been compared.
        """
        (boards, dice), scoring = stacked([position]), self.scoring([position])
        within = replace(self.root, always=min(top or MAX_RESULTS, MAX_RESULTS))
        if not (budget.nodes or budget.time_ms):
            moves = self.search.moves(boards, dice, ply or 0, within, limit, skip_forced, scoring)
            return moves, int(moves.values[0, NODES]), ply or 0
        meter, reached = _Meter(budget, self.seconds), 0
        moves = self.search.rank(boards, dice, within.width(0), limit, scoring)
        meter.nodes = int(moves.values[0, NODES])
        with meter.watching(self.search):
            for depth in range(1, _deepest(ply) + 1):
                meter.count(0)
                candidates, deeper = within.apply(moves, depth - 1), []
                if skip_forced and len(candidates.plays) == 1:
                    break
                needed = min(len(candidates.plays), max(2, within.always))
                for index in range(len(candidates.plays)):
                    candidate = candidates.take(slice(index, index + 1))
                    deeper.append(self.search.deepen(candidate, depth, scoring))
                    if len(deeper) >= needed:
                        moves, reached = ranked(Moves.joined(deeper)), depth
        return moves, meter.nodes, reached


def _deepest(ply: int | None) -> int:
    return MAX_PLY if ply is None else ply


def _boards(positions: Sequence[Position]) -> np.ndarray:
    return np.array([one.board for one in positions], np.uint8).reshape(-1, *START.shape)


def _first(analysis: Analysis, top: int) -> Analysis:
    return replace(analysis, choices=analysis.choices[: top or None])
