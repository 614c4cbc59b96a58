"""A player's errors as problems, and when each comes back."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...arenas.moves.grader import Grader
from ...arenas.moves.judgement import Judgement
from .records import Summary, digest
from .store import Card, Library

_AFTER_A_MISS, _AFTER_A_HIT = 2 * 60, 24 * 60 * 60  # seconds
_GROWTH = 3
"""Each further right answer makes the wait this many times longer."""


class Problem(NamedTuple):
    match: Summary
    judgement: Judgement

    @property
    def key(self) -> str:
        """The same for one position in any match."""
        return digest(self.match.game, self.judgement.position)

    @property
    def review(self) -> str:
        return self.match.key

    @property
    def names(self) -> list[str]:
        return self.match.names


def problems(
    library: Library,
    game: str,
    names: Collection[str] | None,
    kind: str | None = None,
    phase: str | None = None,
    least: float | None = None,
    keys: Collection[str] | None = None,
) -> list[Problem]:
    """A player's errors, or with no `names` everyone's, the worst first. `least` is a loss."""
    own = [one for one in library.summaries(game, keys) if one.seats_of(names)]
    found = []
    for match, errors in zip(own, library.errors([one.key for one in own]), strict=True):
        seats = match.seats_of(names)
        found += [
            Problem(match, one)
            for one in errors
            if one.seat in seats and kind in (None, one.kind) and phase in (None, one.phase)
            if (one.loss or 0) >= (least or 0)
        ]
    return sorted(found, key=lambda problem: -(problem.judgement.loss or 0))


def each_once(chosen: Sequence[Problem]) -> dict[str, Problem]:
    """The first problem of each position, by its key."""
    found: dict[str, Problem] = {}
    for problem in chosen:
        found.setdefault(problem.key, problem)
    return found


class Drill:
    """Puts some problems in turn: those that are due again, and then new ones in their order."""

    def __init__(self, library: Library, chosen: Sequence[Problem]) -> None:
        self._library, self.problems = library, each_once(chosen)

    def next(self) -> Problem | None:
        """None once every problem is waiting for its time."""
        due, new, _ = self._queues()
        return next((self.problems[key] for key in [*due, *new]), None)

    def counts(self) -> dict[str, int]:
        return dict(zip(("due", "new", "later"), map(len, self._queues()), strict=True))

    def answer(self, problem: Problem, move: str, grader: Grader) -> Judgement:
        """Judge an answer, which is right unless it `is_error`, and set the problem's next time."""
        judged = grader.judge_again(problem.judgement, move)
        card = self._library.cards().get(problem.key, Card(0, 0))
        if judged.is_error:
            card = Card(time.time() + _AFTER_A_MISS, 0)
        elif card.due <= time.time():  # an answer before its time shows nothing new
            card = Card(time.time() + _AFTER_A_HIT * _GROWTH**card.streak, card.streak + 1)
        self._library.set_card(problem.key, card)
        return judged

    def _queues(self) -> tuple[list[str], list[str], list[str]]:
        """Those due, with the missed ones first; the new; and the rest."""
        cards, now = self._library.cards(), time.time()
        seen = [key for key in self.problems if key in cards]
        seen.sort(key=lambda key: (cards[key].streak > 0, cards[key].due))
        return (
            [key for key in seen if cards[key].due <= now],
            [key for key in self.problems if key not in cards],
            [key for key in seen if cards[key].due > now],
        )
