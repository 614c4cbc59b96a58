"""Random boards of the kinds that a network learns too little of from ordinary games.

Each side counts places from its own end. `attacker` is the side that has the other's checkers
behind its own.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..rules.board import BAR, CHECKERS, HOME, OFF, SHAPE, turned

_ATTACKER, _DEFENDER = 0, 1
_MIDPOINT = 13


class _Setup:
    """A board that is being filled. Checkers that are never placed count as borne off."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.board = rng, np.zeros(SHAPE, np.uint8)
        self.board[:, OFF] = CHECKERS

    def number(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return int(self.rng.integers(low, high + 1))

    def put(self, side: int, place: int, count: int = 1) -> None:
        """Place up to `count` checkers, unless the other side stands there."""
        if place == BAR or not self.board[1 - side, BAR - place]:
            count = min(count, int(self.board[side, OFF]))
            self.board[side, place] += count
            self.board[side, OFF] -= count

    def scatter(self, side: int, places: Sequence[int], count: int = CHECKERS) -> None:
        """Place up to `count` checkers one by one, on those of `places` that are open."""
        open_places = [p for p in places if p == BAR or not self.board[1 - side, BAR - p]]
        for place in self.rng.choice(open_places or [BAR], count):
            self.put(side, place)

    def make_points(self, side: int, places: Sequence[int], chance: float) -> None:
        for place in places:
            if self.rng.random() < chance:
                self.put(side, place, 2)

    def fill_home(self, side: int) -> None:
        """The side's other checkers: a sound board, a crashed one, or one that is bearing off."""
        left, kind = int(self.board[side, OFF]), self.rng.random()
        if kind < 0.3:
            self.make_points(side, range(HOME, 1, -1), 0.8)
            self.scatter(side, range(1, self.number(HOME, _MIDPOINT) + 1))
        else:
            borne_off = self.number(1, left - 1) if kind > 0.65 and left > 1 else 0
            self.scatter(side, range(1, self.number(2, 5) + 1), left - borne_off)


def _prime(setup: _Setup) -> None:
    """Five or six points in a row, anywhere, with one to three checkers behind them."""
    low, length = setup.number(2, 16), 6 if setup.rng.random() < 0.7 else 5
    for place in range(low, low + length):
        setup.put(_ATTACKER, place, 2)
    trapped = int(setup.rng.choice([1, 2, 3], p=[0.65, 0.25, 0.1]))
    behind = range(BAR - low + 1, BAR + 1)
    setup.scatter(_DEFENDER, [*behind, behind[0], BAR], trapped)
    setup.fill_home(_DEFENDER)
    setup.scatter(_ATTACKER, range(max(low - 3, 1), min(low + length + 6, BAR)))


def _make_anchors(setup: _Setup) -> None:
    anchors = setup.rng.choice(
        5, 2 + (setup.rng.random() < 0.2), False, [0.26, 0.27, 0.24, 0.15, 0.08]
    )
    for anchor in anchors:
        setup.put(_DEFENDER, BAR - 1 - anchor, 2)


def _early_back_game(setup: _Setup) -> None:
    """The anchors are made, and both sides still have much of the opening's shape."""
    _make_anchors(setup)
    setup.put(_ATTACKER, HOME, 2)
    setup.put(_ATTACKER, 8, 2)
    setup.put(_DEFENDER, HOME, 2)
    setup.scatter(_DEFENDER, range(BAR - HOME - 1, BAR + 1), setup.number(0, 5))
    setup.scatter(_ATTACKER, range(_MIDPOINT, BAR + 1), setup.number(0, 3))
    for side in (_ATTACKER, _DEFENDER):
        setup.make_points(side, (5, _MIDPOINT, 7, 4), 0.55)
        setup.scatter(side, (4, 5, 6, 6, 7, 8, 8, 9, 10, 11, _MIDPOINT, _MIDPOINT))


def _back_game(setup: _Setup) -> None:
    """Two or three anchors in the attacker's home, with good timing or bad."""
    _make_anchors(setup)
    setup.scatter(_DEFENDER, range(BAR - HOME, BAR + 1), setup.number(0, 3))
    setup.make_points(_DEFENDER, (6, 5, 4, 8, 7), 0.6)
    setup.scatter(_ATTACKER, range(BAR - HOME, BAR), max(setup.number(-3, 2), 0))
    setup.scatter(_DEFENDER, range(2, setup.number(7, 18)))
    setup.put(_ATTACKER, HOME, 2)
    setup.make_points(_ATTACKER, (8, 7, 5, 4, 9, 3), 0.7)
    setup.scatter(_ATTACKER, range(4, setup.number(9, 17)))


def _containment(setup: _Setup) -> None:
    """A late hit: a checker or two must get round a board that is still being built."""
    setup.put(_DEFENDER, BAR)
    setup.scatter(_DEFENDER, range(BAR - HOME, BAR + 1), setup.number(0, 1))
    setup.fill_home(_DEFENDER)
    setup.make_points(_ATTACKER, (6, 5, 4, 7, 3, 8), setup.rng.uniform(0.2, 0.9))
    setup.scatter(_ATTACKER, range(3, BAR))


def _stacks(setup: _Setup) -> None:
    """Each side on a few random points, at least one of them far back."""
    for side in (_ATTACKER, _DEFENDER):
        setup.scatter(side, range(BAR - HOME, BAR), setup.number(1, 2))
    for side in (_ATTACKER, _DEFENDER):
        rear = setup.number(HOME, 18)
        setup.scatter(side, setup.rng.integers(1, rear + 1, setup.number(2, 6)).tolist())


_KINDS: dict[Callable[[_Setup], None], float] = {
    _prime: 0.15,
    _early_back_game: 0.35,
    _back_game: 0.3,
    _containment: 0.15,
    _stacks: 0.05,
}


def hard_start(rng: np.random.Generator) -> np.ndarray:
    """A prime, a back game, a containment game or stacked boards, with either side on roll."""
    setup = _Setup(rng)
    list(_KINDS)[rng.choice(len(_KINDS), p=list(_KINDS.values()))](setup)
    return turned(setup.board) if rng.random() < 0.5 else setup.board
