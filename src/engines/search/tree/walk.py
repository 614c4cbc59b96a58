"""The policy search's way through any `TreeGame`, by its ordinary methods."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from ....errors import UserError
from ...interface import Game
from ..policy.walked import CHANCE_DUE, Walk

SAMPLED_EVENTS = 64
"""They stand for a chance event whose outcomes a game does not list."""


class PlainWalk:
    """`game` is a `TreeGame` with `move_names` and `features_at`."""

    def __init__(self, game: Any) -> None:
        self._game = game
        self._numbers = {name: number for number, name in enumerate(game.move_names)}

    def walk(self) -> Walk:
        functions = self._after, self._seat, self._actions, self._events, self._points, self._write
        return Walk(*functions, worlds=lambda view, seed: worlds(self._game, view, seed))

    def _after(self, position: Any, action: int) -> Any:
        game = self._game
        if game.moves(position):
            return game.play(position, game.move_names[action])
        listed = game.chances(position)
        return listed.positions[action] if listed else game.chance(position, action, 0)

    def _seat(self, position: Any) -> int:
        if self._game.outcomes(position):
            return CHANCE_DUE - 1
        return self._game.to_move(position) if self._game.moves(position) else CHANCE_DUE

    def _actions(self, position: Any) -> list[int]:
        try:
            return [self._numbers[move] for move in self._game.moves(position)]
        except KeyError as error:
            raise UserError(f"the move_names of {self._game.name} lack {error}") from None

    def _events(self, position: Any) -> list[tuple[int, float]]:
        listed = self._game.chances(position)
        shares = listed.probabilities if listed else [1 / SAMPLED_EVENTS] * SAMPLED_EVENTS
        if len(shares) > (most := self._game.search_width):
            raise UserError(f"{self._game.name} lists {len(shares)} chance events, over {most}")
        return list(enumerate(shares))

    def _points(self, position: Any) -> Sequence[float]:
        return [outcome.points for outcome in self._game.outcomes(position)]

    def _write(self, position: Any, moved: int | None, seat: int, address: int) -> None:
        row = self._game.features_at(self._game.seen(position, seat))
        if row.dtype != np.uint8 or row.shape != (size := len(self._game.features),):
            wanted = f"uint8 [{len(self._game.features)}]"
            raise UserError(f"features_at must give {wanted}, not {row.dtype} {list(row.shape)}")
        ctypes.memmove(address, row.tobytes(), size)


def worlds(game: Game[Any], view: Any, seed: int) -> tuple[int, Iterator[Any]]:
    """As `Walk.worlds`."""
    seat = game.to_move(view)
    return seat, (game.sample(view, seat, seed + number) for number in count())
