"""A game of one's own with three seats, hidden cards and a hidden move."""

import random

from plyground.engines.interface import Game, ranked
from plyground.errors import UserError


class SecretBids(Game):
    """Each seat is dealt a card and then bids in secret. The highest sum of the two wins."""

    name, seats, hides = "secret_bids", 3, True

    def initial(self):
        return {"cards": [], "bids": []}

    def chance(self, position, seed, turn):
        return position | {"cards": position["cards"] or random.Random(seed).sample(range(9), 3)}

    def to_move(self, position):
        return len(position["bids"]) % 3

    def moves(self, position):
        return ["1", "2"] if position["cards"] and len(position["bids"]) < 3 else []

    def play(self, position, move):
        if move not in self.moves(position):
            raise UserError(f"{move} is not a legal move")
        return position | {"bids": [*position["bids"], int(move)]}

    def outcomes(self, position):
        if len(position["bids"]) < 3 or None in position["cards"]:
            return None
        return ranked([sum(own) for own in zip(*position.values(), strict=True)], self.sides)

    def seen(self, position, seat):
        return {
            key: [value if owner == seat else None for owner, value in enumerate(values)]
            for key, values in position.items()
        }

    def parse(self, data):
        return data

    def dump(self, position):
        return position

    def draw(self, position):
        return str(position)
