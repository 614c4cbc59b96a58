"""From OpenSpiel's states to rows of features.

Shapes: M moves, T numbers in the observation tensor, F features.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from ...errors import UserError
from ..compiler.jit import Record, array_at, int64, kernel, subroutine
from ..inference.cpu.simd import record_reader
from .loading import hides

TURN = ("seat_1_moved", "seat_1_to_move", "chance_due")
"""Many tensors do not show whose turn it is, so these follow seat 0's tensor. The mover's tensor
is followed by a flag for each seat."""
GAME_OVER = int(pyspiel.PlayerId.TERMINAL)
_seat_to_move = pyspiel.State.current_player  # binding it to each state is slower
_ENCODING = np.dtype(
    [
        *[(name, "i8") for name in ("offsets", "factors", "limits")],  # addresses of float32 [T]
        ("size", "i8"),  # T
        ("is_binary", "i8"),
        *[(name, "i8") for name in ("cards", "blocks")],  # as in `Played`
        ("flags", "i8"),  # the number of seats, or 0 for those of `TURN`
        *[(name, "i8") for name in ("tensors", "seats", "rows", "points")],  # addresses, by move
    ]
)
_encoding_at = record_reader(_ENCODING)


def observation_of(game: Any) -> Any:
    """With hidden cards it is the information state if there is one, which forgets nothing."""
    kind = game.get_type()
    if hides(game) and kind.provides_information_state_tensor:
        return make_observation(game, pyspiel.IIGObservationType(perfect_recall=True))
    if not kind.provides_observation_tensor:
        raise UserError(f"{kind.short_name} has no observation tensor for a network to learn from")
    return make_observation(game)


class Played(NamedTuple):
    """The end of a card game's tensor, where each turn of each trick has a flag for each card.

    A network would have to learn every trick apart. So the features have only the cards that are
    gone, those of the trick under way from the latest back, and the mover's place in that trick.
    """

    cards: int = 0
    blocks: int = 0

    def labels(self, seats: int) -> list[str]:
        if not self.blocks:
            return []
        groups = ["gone", *(f"back_{back}" for back in range(1, seats))]
        cards = [f"{group}_{card}" for group in groups for card in range(self.cards)]
        return cards + [f"place_{place}" for place in range(seats)]


class Encoder:
    """OpenSpiel writes each move's tensor to a buffer of its own, and one call encodes them all."""

    def __init__(
        self, game: Any, maps: np.ndarray, is_binary: bool, by_mover: bool, played: Played
    ) -> None:
        """`maps` is float32 [3, T]: each number's offset, its factor, and the greatest result."""
        self._game, self._maps, self._observations = game, maps, list[Any]()
        addresses = [part.ctypes.data for part in maps]
        self._flags = game.num_players() if by_mover else 0
        fields = *addresses, maps.shape[1], is_binary, *played, self._flags, 0, 0, 0, 0
        self._encoding = np.array([fields], _ENCODING)
        self._address = self._encoding.ctypes.data
        self.observers: list[Callable[[Any, int], None]] = []
        """By move, a function that writes a state's tensor, for a seat, to that move's buffer."""
        self._reserve(1)

    def _reserve(self, moves: int) -> None:
        while len(self.observers) < moves:
            observation = observation_of(self._game)
            self._observations.append(observation)
            # A game in C++ has a Python wrapper here, which would add a third to each call.
            self.observers.append(getattr(observation, "_observation", observation).set_from)
        self._tensors = np.array([each.tensor.ctypes.data for each in self._observations], np.int64)
        seats = np.zeros(moves, np.int64)
        self._seats = seats.data  # a memoryview takes a number faster than an array does
        self.rows = np.zeros((moves, self._maps.shape[1] + len(TURN)), np.uint8)
        self.points = np.zeros(moves, np.float64)
        encoding = self._encoding
        encoding["tensors"], encoding["seats"] = self._tensors.ctypes.data, seats.ctypes.data
        encoding["rows"], encoding["points"] = self.rows.ctypes.data, self.points.ctypes.data

    def expand(self, position: Any) -> tuple[int, list[int], np.ndarray, np.ndarray] | None:
        """As `TreeGame.expand`, into the same arrays each time. One thread only."""
        mover = _seat_to_move(position)
        if mover < 0:
            return None
        actions = position.legal_actions()
        if len(actions) > len(self.observers):
            self._reserve(len(actions))
        observers, seats = self.observers, self._seats
        for index, child in enumerate(map(position.child, actions)):
            seats[index] = seat = _seat_to_move(child)
            if seat == GAME_OVER:
                self.points[index] = child.player_return(0)
            else:
                observers[index](child, 0)
        _encode_moves(self._address, mover, len(actions))
        return mover, actions, self.rows, self.points

    def write_one(self, state: Any, moved: int | None, to_move: int, row: int) -> None:
        """As `Walk.write`. `to_move` is negative if chance is due."""
        if moved is None:
            steps = () if self._flags else state.full_history()
            moved = max(0, steps[-1].player) if steps else 0
        self.observers[0](state, to_move if self._flags else 0)
        _encode_one(self._address, moved, to_move, row)


@subroutine
def _encode_played(encoding: Record, address: int, row: np.ndarray) -> None:
    cards, seats, count = encoding.cards, encoding.flags, 0
    flags = array_at(address, encoding.blocks * cards, np.int32)
    row[:] = 0
    for block in range(encoding.blocks - 1, -1, -1):
        own, found = flags[block * cards : (block + 1) * cards], 0
        for card in range(cards):  # without a branch, so that it is vectorised
            found += (card + 1) * (own[card] != 0)
        if 0 < found <= cards:
            row[found - 1], count = 1, count + 1
            if count < seats:
                row[count * cards + found - 1] = 1
    row[(1 + count % seats) * cards : seats * cards] = 0
    row[seats * cards + count % seats] = 1


@subroutine
def _encode(encoding: Record, move: int, moved: int, to_move: int, row: np.ndarray) -> None:
    """What lies beyond a feature's range is clipped."""
    size = encoding.size
    tensor = array_at(array_at(encoding.tensors, move + 1, np.int64)[move], size, np.float32)
    if encoding.is_binary:
        for i in range(size):
            row[i] = tensor[i] != 0
    else:
        offsets = array_at(encoding.offsets, size, np.float32)
        factors = array_at(encoding.factors, size, np.float32)
        limits = array_at(encoding.limits, size, np.float32)
        for i in range(size):
            level = np.rint((tensor[i] + offsets[i]) * factors[i])
            row[i] = np.int32(min(max(level, np.float32(0)), limits[i]))
    if encoding.blocks:
        _encode_played(encoding, int64(tensor.ctypes.data) + 4 * size, row[size : -encoding.flags])
    if not encoding.flags:
        row[size], row[size + 1], row[size + 2] = moved, to_move == 1, to_move < 0
    for seat in range(encoding.flags):
        row[seat - encoding.flags] = seat == to_move


@kernel
def _encode_moves(address: int, mover: int, count: int) -> None:
    encoding = _encoding_at(address, 0)
    seats = array_at(encoding.seats, count, np.int64)
    points = array_at(encoding.points, count, np.float64)
    size = encoding.size + len(TURN)
    for move in range(count):
        row = array_at(encoding.rows + move * size, size, np.uint8)
        if seats[move] == GAME_OVER:
            row[:] = 0
        else:
            points[move] = math.nan
            _encode(encoding, move, mover, seats[move], row)


@kernel
def _encode_one(address: int, moved: int, to_move: int, row: int) -> None:
    encoding = _encoding_at(address, 0)
    size = encoding.size + (encoding.flags or len(TURN))
    size += (encoding.cards + 1) * encoding.flags if encoding.blocks else 0
    _encode(encoding, int64(0), moved, to_move, array_at(row, size, np.uint8))
