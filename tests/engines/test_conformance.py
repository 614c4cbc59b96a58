import pkgutil
import random

import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet, AzulRandom
from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.gnubg import Gnubg
from plyground.engines.conformance import check_engine, check_game
from plyground.engines.games import ANALYSES, GAMES, Entry, game_named, part_of
from plyground.engines.interface import Game, Outcome, ranked
from plyground.errors import UserError


@pytest.mark.parametrize("name", ["azul", "backgammon"])
def test_games(name):
    assert game_named(name).name == name
    check_game(game_named(name))


@pytest.mark.parametrize("engine", [AzulClassic, AzulNet, AzulRandom, BgNet, Gnubg])
def test_engines(engine):
    check_engine(engine())


def test_a_game_that_changes_its_argument_is_caught():
    class Careless(Azul):
        def play(self, position, move):
            position[:] = super().play(position, move)
            return position.copy()

        def __reduce__(self):
            return Azul, ()

    with pytest.raises(AssertionError):
        check_game(Careless())


@pytest.mark.parametrize("name", GAMES)
def test_every_part_in_the_registry_can_be_imported(name):
    assert game_named(name).name == name
    for part in set(Entry._fields) - {"rules", "analyses"}:
        assert (part_of(name, part) is None) == (getattr(GAMES[name], part) is None)
    assert all(pkgutil.resolve_name(ANALYSES[key]) for key, _ in GAMES[name].analyses)


class HighCard(Game):
    """Three seats play out two cards each, and the highest card of a round scores.

    A position is the hands, with null for a card that is not seen, and the cards played.
    """

    name, seats, hides = "high_card", 3, True

    def initial(self):
        return [[], []]

    def chance(self, position, seed, turn):
        return position if position[0] else [random.Random(seed).sample(range(7), 6), []]

    def to_move(self, position):
        return len(position[1]) % 3

    def moves(self, position):
        own = position[0][self.to_move(position) :: 3]
        return [str(card) for card in own if card is not None and card not in position[1]]

    def play(self, position, move):
        if move not in self.moves(position):
            raise UserError("not a legal move")
        return [position[0], [*position[1], int(move)]]

    def outcomes(self, position):
        if len(played := position[1]) < 6:
            return None
        winners = [played.index(max(played[at : at + 3])) % 3 for at in (0, 3)]
        return ranked([winners.count(seat) for seat in range(3)], self.sides)

    def seen(self, position, seat):
        cards, played = position
        return [[c if i % 3 == seat or c in played else None for i, c in enumerate(cards)], played]

    def sample(self, view, seat, seed):
        unseen = [card for card in range(7) if card not in view[0]]
        random.Random(seed).shuffle(unseen)
        return [[unseen.pop() if card is None else card for card in view[0]], view[1]]

    def parse(self, data):
        if not (isinstance(data, list) and data):
            raise UserError("not a position")
        return data

    def dump(self, position):
        return position

    def draw(self, position):
        return str(position)


def test_a_game_with_three_seats_and_hidden_cards_conforms():
    check_game(HighCard())
    tie = HighCard().outcomes([[6, 0, 1, 2, 5, 3], [6, 0, 1, 2, 5, 3]])
    assert tie == ((0.5, 1), (0.5, 1), (0, 0))


def _results(*outcomes):
    return lambda _, position: tuple(Outcome(*own) for own in outcomes) * (len(position[1]) == 6)


@pytest.mark.parametrize(
    ("member", "value", "reason"),
    [
        ("hides", False, "must set hides"),
        ("seen", Game.seen, "hides must say"),
        ("sample", lambda _, view, seat, seed: [[0, 1, 2, 3, 4, 5], view[1]], "must fit the view"),
        ("draw", lambda _, position: str(random.random()), "shows what the seat cannot see"),
        ("sides", (0, 0, 1), "partners must have one outcome"),
        ("outcomes", Game.outcomes, "must define outcome"),
        ("outcomes", _results((1, 1), (0, -1)), "one for each seat"),
        ("outcomes", _results((1, 1), (1, 1), (0, 0)), "share a score of 1"),
        ("outcomes", _results((1, 0), (0, 2), (0, 0)), "has the most points"),
    ],
)
def test_a_fault_in_seats_or_views_is_caught(monkeypatch, member, value, reason):
    monkeypatch.setattr(HighCard, member, value)
    with pytest.raises(AssertionError, match=reason):
        check_game(HighCard())
