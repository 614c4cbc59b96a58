"""How a game's symmetries move its actions, which no game declares.

Some fixed random games are played beside their images. Shapes: F features, A actions.
"""

import functools
import random
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from .rules import TreeGame

_MOST_GAMES, _MOST_POSITIONS = 100, 10_000  # for each symmetry


class Image(NamedTuple):
    order: np.ndarray  # [F]: a row's image is `row[order]`
    actions: np.ndarray  # [A]: each action's image, or -1 where the games did not show it


@functools.cache
def images_of(game: TreeGame[Any]) -> list[Image]:
    """Those of the game's symmetries that its first position has too."""
    if game.hides or not game.moves(game.initial()):
        return []
    images = [Image(np.array(order), _actions(game, np.array(order))) for order in game.symmetries]
    return [image for image in images if image.actions.max() >= 0]


def _actions(game: TreeGame[Any], order: np.ndarray) -> np.ndarray:
    found, seen = np.full(game.policy_actions, -1), 0
    for number in range(_MOST_GAMES):
        rng, position, image = random.Random(number), game.initial(), game.initial()
        while seen < _MOST_POSITIONS and game.moves(position) and game.moves(image):
            own, other = game.successors(position), game.successors(image)
            places = defaultdict(list)
            for place, row in enumerate(other.features):
                if place not in other.finished:
                    places[row.tobytes()].append(place)
            rows = enumerate(own.features.take(order, axis=1))
            matches = {i: places[row.tobytes()] for i, row in rows if i not in own.finished}
            if not matches or not all(matches.values()):
                break
            actions, answers = game.actions(position), game.actions(image)
            for place, (answer, *others) in matches.items():
                if not others:
                    if found[actions[place]] not in (-1, answers[answer]):
                        return np.full_like(found, -1)  # an action's image depends on the position
                    found[actions[place]] = answers[answer]
            place, seen = rng.choice(list(matches)), seen + len(actions)
            position, image = own.positions[place], other.positions[matches[place][0]]
    return found
