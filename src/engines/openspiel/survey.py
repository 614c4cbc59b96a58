"""What some fixed random games show of a game: its size, and how to hold its tensor in bytes.

Networks depend on every choice here. To change one, give the feature set a new name.
Shapes: T numbers in the observation tensor.
"""

import functools
import logging
import math
import random
from typing import Any

import numpy as np

from ..inference.features import FeatureSet
from .deck import deck_of
from .encoder import TURN, Encoder, Played, observation_of
from .loading import hides
from .symmetries import find_symmetries

FOR_SEAT_0, BY_MOVER = "observation", "mover"
"""The feature sets: seat 0's tensor just after a move, or the mover's before one."""
_GAMES, _POSITIONS, _MAX_MOVES = 40, 3000, 1000
_BLIND = 4  # positions for each tensor
_LEVELS = 240  # most of a byte, and many small denominators divide it
_SMALL = 15  # the limit for a number that was never seen above 1, where others were


class Survey:
    """The `features` of a game, and the `encoder` that writes them."""

    def __init__(self, game: Any, name: str, by_mover: bool) -> None:
        self._game, self._observer = game, observation_of(game)
        self._by_mover = by_mover
        self._low, self._high = np.zeros((2, len(self._observer.tensor)), np.float32)
        self._fractional = np.zeros(len(self._low), bool)
        games = moves = choices = 0
        while games < _GAMES and moves < _POSITIONS:
            counts = self._watch(game.new_initial_state(), random.Random(games))
            games, moves, choices = games + 1, moves + len(counts), choices + sum(counts)
        self.length, self.branching = moves / games, choices / moves
        """The mean moves in a game, and the mean legal ones in a position."""

        self._is_plain = game.num_players() == 2 and not hides(game)
        if self._is_plain and not by_mover:
            self._warn_if_blind(game.new_initial_state(), name)

        played = Played()
        if hides(game):
            played = Played(len(deck_of(name).cards), deck_of(name).played_blocks)
        size = len(self._low) - played.cards * played.blocks
        low, high = np.floor(self._low[:size]), np.ceil(self._high[:size])
        span = np.maximum(high - low, 1)
        scaled = self._fractional[:size] | (span > 127)
        offsets, factors = -low, np.where(scaled, _LEVELS / span, 1)
        wide = scaled | (span > 1) | (low < 0)
        limits = np.where(wide, 255, _SMALL if wide.any() else 1)
        self._maps = np.array([offsets, factors, limits], np.float32)
        self.encoder = Encoder(game, self._maps, not wide.any(), by_mover, played)
        seats = range(game.num_players())
        flags = [f"seat_{seat}_to_move" for seat in seats] if self._by_mover else list(TURN)
        flags = [*played.labels(len(seats)), *flags]
        limits = np.append(limits, np.ones(len(flags))).astype(np.uint8)
        typical = np.append(np.maximum(1, span * factors / 4), np.ones(len(flags)))
        labels = (*(f"tensor_{index}" for index in range(len(span))), *flags)
        shape = [] if hides(game) else game.observation_tensor_shape()
        is_board = len(shape) in (2, 3) and math.prod(shape) == size
        board = (math.prod(shape[:-2]), shape[-2], shape[-1]) if is_board else None
        # Many tensors show the pieces by colour, and the value's sign then turns with the seat.
        bucket = len(labels) - 1 if by_mover and self._is_plain else None
        sizes = tuple(limits.tolist()), tuple(typical.tolist())
        kind = BY_MOVER if by_mover else FOR_SEAT_0
        self.features = FeatureSet(name, kind, labels, *sizes, bucket, board)

    def _watch(self, state: Any, rng: random.Random) -> list[int]:
        """Play a game and note its tensors; the number of legal moves at each turn."""
        counts: list[int] = []
        while not state.is_terminal() and len(counts) < _MAX_MOVES:
            actions, is_move = state.legal_actions(), not state.is_chance_node()
            # Of Python's random numbers, only `random()` is promised never to change.
            state.apply_action(actions[int(rng.random() * len(actions))])
            if is_move:
                counts.append(len(actions))
            seat = state.current_player()
            if seat >= 0 if self._by_mover else is_move and not state.is_terminal():
                self._observer.set_from(state, seat if self._by_mover else 0)
                tensor = self._observer.tensor
                np.minimum(self._low, tensor, out=self._low)
                np.maximum(self._high, tensor, out=self._high)
                self._fractional |= tensor != np.rint(tensor)
        return counts

    def _warn_if_blind(self, state: Any, name: str) -> None:
        """Some of OpenSpiel's tensors leave part of the game out, as quoridor's does its walls."""
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
        children = {str(child): child for child in map(state.child, state.legal_actions())}
        tensors = set()
        for child in children.values():
            if not child.is_terminal():
                self._observer.set_from(child, 0)
                tensors.add(self._observer.tensor.tobytes())
        if len(children) > _BLIND * max(1, len(tensors)):
            logging.getLogger(__name__).warning(
                f"the observation tensor of {name} has only {len(tensors)} values for the "
                f"{len(children)} positions after the first move, so a network cannot learn it well"
            )

    @functools.cached_property
    def symmetries(self) -> list[np.ndarray]:
        """Orders of the features that leave a position's value unchanged."""
        size = self._maps.shape[1]
        return [
            np.append(order, np.arange(size, len(self.features)))
            for order in (find_symmetries(self._game) if self._is_plain else ())
            if np.array_equal(self._maps[:, order], self._maps)
        ]
