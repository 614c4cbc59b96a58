"""Compiled rules with three seats and hidden cards, and the `mcts` baseline on them."""

from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.conformance import check_engine, check_game
from plyground.engines.inference.features import FeatureSet
from plyground.engines.interface import Budget
from plyground.engines.search.compiled import UNFINISHED, CompiledGame, Mcts, Rules
from plyground.errors import UserError

# Each seat is dealt two of seven cards. The highest card of the first round scores 1, and of the
# second 2. `holder` is 0 for a card that is undealt or unseen, and else its seat plus 1.
CARDS = 7
STATE = np.dtype(
    [("holder", "u1", CARDS), ("played", "u1", 6), *[(n, "u1") for n in ("steps", "to_move")]]
)


def chances(state, events, probabilities):
    count = 0
    for card in range(CARDS if state.steps < 6 else 0):
        if not state.holder[card]:
            events[count], probabilities[count] = card, 1 / (CARDS - state.steps)
            count += 1
    return count


def play_chance(state, card):
    state.holder[card] = 1 + state.steps % 3
    state.steps += 1


def legal_moves(state, moves):
    count = 0
    for card in range(CARDS):
        if state.holder[card] == 1 + state.to_move:
            moves[count] = card
            count += 1
    return count


def play(state, card):
    state.holder[card], state.played[state.steps - 6] = 4, card
    state.steps, state.to_move = state.steps + 1, (state.to_move + 1) % 3


def points(state, seat):
    cards = state.played
    first, second = max(cards[0], cards[1], cards[2]), max(cards[3], cards[4], cards[5])
    return (cards[seat] == first) + 2.0 * (cards[3 + seat] == second)


def outcome(state):
    cards = state.played
    won = (cards[0] > max(cards[1], cards[2])) + 2.0 * (cards[3] > max(cards[4], cards[5]))
    return won if state.steps == 12 else UNFINISHED


def hide(state, seat):
    for card in range(CARDS):
        if state.holder[card] not in (1 + seat, 4):
            state.holder[card] = 0


def fill(state, seat, draws):
    for step in range(state.steps - 6, 6):
        while step % 3 != seat:
            card = 0
            for other in range(CARDS):
                card = other if draws[other] > draws[card] else card
            draws[card] = -1
            if not state.holder[card]:
                state.holder[card] = 1 + step % 3
                break


def write_features(state, row):
    for card in range(CARDS):
        row[card] = state.holder[card] == 1 + state.to_move


def peeks(state, row):
    row[0] = state.holder[0] == 0


class HighCard(CompiledGame):
    name = "high_card"
    rules = Rules(
        state=STATE,
        actions=CARDS,
        sides=(0, 1, 2),
        **{f.__name__: f for f in (chances, play_chance, legal_moves, play, points, outcome)},
        **{f.__name__: f for f in (hide, fill, write_features)},
    )
    features = FeatureSet(name, "hand", tuple("abcdefg"), (1,) * CARDS, (1.0,) * CARDS)
    max_points = 3.0

    def dump(self, position):
        return position.data.tolist()

    def parse(self, data):
        if not isinstance(data, list) or len(data) != STATE.itemsize:
            raise UserError("not a position")
        holders = data[:CARDS]
        is_view = holders.count(0) > 1 and data[-2] >= 6
        seat = min({*holders} - {0, 4}, default=1 + (data[-1] + 2) % 3) - 1 if is_view else None
        return self.position_of(np.array(data, np.uint8), seen_by=seat)


GAME = HighCard()


def dealt(*cards):
    position = GAME.initial()
    for card in cards:
        position = GAME.after(position, card)
    return position


def test_the_game_and_the_baseline_conform():
    check_game(GAME)
    check_engine(Mcts(plays=GAME))
    assert GAME.outcomes(dealt(6, 0, 1, 2, 5, 3, 6, 0, 1, 2, 5, 3)) == ((0, 1), (1, 2), (0, 0))


def test_features_that_peek_are_caught(monkeypatch):
    monkeypatch.setattr(HighCard, "rules", replace(GAME.rules, write_features=peeks))
    with pytest.raises(AssertionError, match=r"write_features=peeks .* cannot see"):
        check_game(GAME)


def test_mcts_keeps_the_top_card_whatever_the_others_hold():
    player, answers = Mcts(plays=GAME).start(), []
    for position in (dealt(6, 1, 2, 0, 3, 4), dealt(6, 5, 4, 0, 3, 1)):
        player.new_game(0)
        answers.append(player.analyze(position, Budget(nodes=300), top=0))
    assert answers[0] == answers[1]
    assert [(c.move, c.value) for c in answers[0].choices] == [("0", 2), ("6", 1)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"fill": None}, "given together"),
        ({"points": None}, "more than two seats"),
        ({"sides": (0, 2, 3)}, "sides must number"),
    ],
)
def test_rules_with_a_part_missing_are_refused(change, reason):
    with pytest.raises(UserError, match=reason):
        replace(GAME.rules, **change)
