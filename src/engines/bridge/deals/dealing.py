"""The endless run of boards that a seed stands for, dealt a block at a time."""

import functools
from dataclasses import dataclass

import numpy as np

from ..hand_sets.constraints import GRID, SHAPES
from ..laws.cards import HIGH_CARD_POINTS, RANKS, Board, Deal, Hand, rotation

BLOCK = 4096
"""Boards a block; a multiple of 16, so that every block has the same rotation."""

# Cards are 0 to 51, from the ace of spades. Summed over a hand, these keys spell its cell.
_SUIT_KEYS = np.array([14**2, 14, 1, 0])
_KEYS = np.array(
    [key + HIGH_CARD_POINTS.get(rank, 0) * 14**3 for key in _SUIT_KEYS for rank in RANKS], np.int32
)
_RANK_BITS = 1 << np.arange(52)
_CELLS = np.zeros((GRID[0], 14**3), np.int32)
_CELLS[:, SHAPES @ _SUIT_KEYS] = np.arange(GRID[0] * GRID[1]).reshape(GRID)


def cells_of(cards: np.ndarray) -> np.ndarray:
    """The cell of each hand in an array whose last dimension is a hand's 13 cards."""
    return _CELLS.ravel()[np.einsum("...c->...", _KEYS[cards])]


def deal_of(cards: np.ndarray) -> Deal:
    """The deal with these [seat, 13] cards."""
    held = _RANK_BITS[cards].sum(axis=1).tolist()
    return tuple(
        Hand(tuple([_holding(bits >> 13 * suit & 0x1FFF) for suit in range(4)])) for bits in held
    )


@functools.cache
def _holding(bits: int) -> str:
    return "".join(rank for place, rank in enumerate(RANKS) if bits >> place & 1)


@dataclass(frozen=True)
class SeededBoards:
    """Boards numbered from 1. Dealer and vulnerability rotate unless they are fixed."""

    seed: int
    dealer: int | None = None
    vulnerability: str | None = None

    def block(self, index: int) -> np.ndarray:
        """[BLOCK, seat, 13] the cards of the boards from number `index * BLOCK + 1`."""
        return _shuffle(self.seed, index)

    def conditions(self, number: int) -> tuple[int, str]:
        dealer, vulnerability = rotation(number)
        return dealer if self.dealer is None else self.dealer, self.vulnerability or vulnerability

    def board(self, number: int) -> Board:
        index, row = divmod(number - 1, BLOCK)
        return Board(number, deal_of(self.block(index)[row]), *self.conditions(number))


@functools.lru_cache(maxsize=2)
def _shuffle(seed: int, index: int) -> np.ndarray:
    packs = np.tile(np.arange(52), (BLOCK, 1))
    return np.random.default_rng([seed, index]).permuted(packs, axis=1).reshape(BLOCK, 4, 13)
