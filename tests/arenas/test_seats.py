"""Matches with more than two seats, with partners, and with hidden cards."""

import random
from dataclasses import dataclass

import pytest

from plyground.arenas.elo import EloArena
from plyground.arenas.stats.sprt import Sprt
from plyground.arenas.tournament import Tournament
from plyground.engines.interface import Analysis, Choice, Engine, Game, Player, ranked
from plyground.errors import UserError
from plyground.runs.run import Run


@dataclass(frozen=True)
class HighCard(Game):
    """Each seat is dealt a card, and may add 1,000 to it. A position is (cards, additions)."""

    sides: tuple = (0, 1)
    name, hides = "high_card", True
    seats = property(lambda self: len(self.sides))
    parse = dump = draw = staticmethod(str)

    def with_seats(self, seats):
        return HighCard(tuple(range(seats)))

    def initial(self):
        return (), ()

    def chance(self, position, seed, turn):
        return position if position[0] else (random.Random(seed).sample(range(99), self.seats), ())

    def to_move(self, position):
        return len(position[1])

    def moves(self, position):
        return ["0", "1000"] if position[0] else []

    def play(self, position, move):
        return position[0], (*position[1], int(move))

    def outcomes(self, position):
        if len(position[1]) < self.seats:
            return None
        held = list(zip(map(sum, zip(*position, strict=True)), self.sides, strict=True))
        return ranked([sum(n for n, own in held if own == side) for side in self.sides], self.sides)

    def seen(self, position, seat):
        return [card if own == seat else None for own, card in enumerate(position[0])], position[1]


@dataclass(frozen=True)
class Adder(Engine):
    chance: float = 0.0  # that it adds
    game: Game = HighCard()
    name = "adder"

    def start(self):
        return AdderPlayer(self.chance)


class AdderPlayer(Player):
    def __init__(self, chance):
        self.chance = chance

    def new_game(self, seed):
        self.rng, self.has_moved = random.Random(seed), False

    def analyze(self, position, budget, top=1):
        cards, added = position
        assert [seat for seat, card in enumerate(cards) if card is not None] == [len(added)]
        assert not self.has_moved  # each seat has a player of its own
        self.has_moved = True
        return Analysis([Choice("1000" if self.rng.random() < self.chance else "0")])


def match(candidate, baseline, **settings):
    return EloArena(candidate=candidate, baseline=baseline, **settings).run(Run(0))


@pytest.mark.parametrize("players", [3, 4])
def test_equals_have_exactly_their_share_and_see_only_their_own_card(players):
    result = match(Adder(), Adder(), players=players, pairs=10)
    assert result.metrics["win_share"].value == pytest.approx(1 / players)
    assert (result.metrics["elo"].value, result.verdict) == (0, "wash")
    assert [result.engines[role]["moves"] for role in ("candidate", "baseline")] == [
        10 * players,
        10 * players * (players - 1),
    ]


def test_the_interval_holds_the_true_elo_of_four_players():
    # It wins when it adds, and else a quarter of the time: half in all, or three times the odds.
    metrics = match(Adder(1 / 3), Adder(), players=4, pairs=300).metrics
    assert metrics["win_share"].ci95[0] < 0.5 < metrics["win_share"].ci95[1]
    assert 150 < metrics["elo"].ci95[0] < 190.85 < metrics["elo"].ci95[1] < 230


@pytest.mark.parametrize(("chance", "verdict"), [(0.1, "accept_h0"), (0.6, "accept_h1")])
def test_an_sprt_decides_with_three_players(chance, verdict):
    result = match(Adder(chance), Adder(0.3), players=3, pairs=5000, sprt=Sprt(0, 30))
    assert result.verdict == verdict and result.metrics["elo"].n < 1000


def test_partners_are_one_side():
    game = HighCard((0, 1, 0, 1))
    result = match(Adder(1, game), Adder(0, game), pairs=6)
    assert result.details["pentanomial"] == [0, 0, 0, 0, 6]
    assert result.engines["candidate"]["moves"] == result.engines["baseline"]["moves"] == 24


def test_a_tournament_refuses_more_sides():
    engine = Adder(0, HighCard((0, 1, 2)))
    with pytest.raises(UserError, match="ratings need two sides"):
        Tournament(candidate=engine, baseline=engine).run(Run(0))


def test_the_figures_keep_up_with_a_long_match():
    result = match(Adder(0.5), Adder(0.5), pairs=3000)
    *_, before_last, last = result.sections[0].series[0].x
    assert before_last > 2900 and last == 3000
