"""Finding which reflections and rotations of its board leave a game the same.

OpenSpiel does not say, so each is put to the test in some fixed random games.
Shapes: T numbers in the observation tensor.
"""

import random
from typing import Any

import numpy as np
from open_spiel.python.observation import make_observation

_GAMES, _FEWEST_GAMES = 100, 5
_MOST_STATES = 20_000  # for each candidate, which keeps a large game's test to a moment


def find_symmetries(game: Any) -> list[np.ndarray]:
    """Orders [T] of the tensor's numbers. A game with chance is taken to have none."""
    shape = game.observation_tensor_shape()
    if len(shape) < 2 or game.max_chance_outcomes():
        return []
    return [order for order in _candidates(shape) if _Trial(game, order).passes()]


def _candidates(shape: list[int]) -> list[np.ndarray]:
    """The tensor's last two axes are taken for the board."""
    board = np.arange(np.prod(shape)).reshape(shape)
    boards = [board, board.swapaxes(-1, -2)] if shape[-1] == shape[-2] else [board]
    images = [np.flip(each, axes) for each in boards for axes in ((), (-1,), (-2,), (-1, -2))]
    distinct = {image.tobytes(): image.ravel() for image in images}
    return list(distinct.values())[1:]  # the first changes nothing


class _Trial:
    """Plays random games, each beside an image whose tensor is its own in another order."""

    def __init__(self, game: Any, order: np.ndarray) -> None:
        self._game, self._order, self._states = game, order, 0
        self._observation = make_observation(game)

    def passes(self) -> bool:
        for number in range(_GAMES):
            if not self._image_follows(random.Random(number)):
                return self._states > _MOST_STATES and number >= _FEWEST_GAMES
        return True

    def _image_follows(self, rng: random.Random) -> bool:
        """Whether the image can answer each move, to the same end. False once the work is spent."""
        state, candidates = self._game.new_initial_state(), [self._game.new_initial_state()]
        while self._states <= _MOST_STATES:
            image = next((each for each in candidates if self._is_image(state, each)), None)
            if image is None or state.is_terminal():
                return image is not None
            actions, answers = state.legal_actions(), image.legal_actions()
            if len(actions) != len(answers):
                return False
            # Of Python's random numbers, only `random()` is promised never to change.
            state = state.child(actions[int(rng.random() * len(actions))])
            candidates = [image.child(answer) for answer in answers]
            self._states += len(answers)
        return False

    def _is_image(self, state: Any, other: Any) -> bool:
        if state.current_player() != other.current_player():
            return False
        if state.is_terminal():
            return state.returns() == other.returns()
        self._observation.set_from(state, 0)
        wanted = self._observation.tensor[self._order].tobytes()
        self._observation.set_from(other, 0)
        return self._observation.tensor.tobytes() == wanted
