"""Whist with 28 cards. Seats 0 and 2 are partners, seat 0 leads, and spades are trumps.

A card is `RANKS * suit + rank`, and a set of cards has a bit for each.
"""

import numpy as np
from numba import njit

from plyground.engines.inference.features import FeatureSet
from plyground.engines.search.compiled import (
    UNFINISHED,
    CompiledGame,
    Position,
    Rules,
    popcount,
    write_bits,
)
from plyground.errors import UserError

SEATS = SUITS = 4
RANKS, CARDS, TRUMPS = 7, 28, 3
NAMES = tuple(suit + rank for suit in "CDHS" for rank in "89TJQKA")
PACK, SUIT = (1 << CARDS) - 1, (1 << RANKS) - 1
STATE = np.dtype(
    [
        ("hands", "i8", SEATS),
        ("barred", "i8", SEATS),  # the cards of the suits that a seat has shown out of
        ("gone", "i8"),
        ("sizes", "u1", SEATS),  # of the hands, which a view still shows
        ("played", "u1", CARDS),
        ("tricks", "u1", 2),
        *[(name, "u1") for name in ("turns", "to_move")],
    ],
    align=True,
)


@njit
def _list(cards: int, out: np.ndarray) -> int:
    count = 0
    for card in range(CARDS):
        if cards >> card & 1:
            out[count], count = card, count + 1
    return count


@njit
def _unplaced(state: np.record) -> int:
    return PACK & ~(state.gone | state.hands[0] | state.hands[1] | state.hands[2] | state.hands[3])


@njit
def _suit_led(state: np.record) -> int:
    """Its cards; all cards before a lead."""
    lead = state.turns - state.turns % SEATS
    return SUIT << state.played[lead] // RANKS * RANKS if state.turns > lead else PACK


def chances(state: np.record, events: np.ndarray, probabilities: np.ndarray) -> int:
    count = 0 if state.turns or state.sizes[-1] == RANKS else _list(_unplaced(state), events)
    probabilities[:count] = 1 / max(count, 1)
    return count


def play_chance(state: np.record, card: int) -> None:
    seat = (CARDS - popcount(_unplaced(state))) % SEATS
    state.hands[seat] |= 1 << card
    state.sizes[seat] += 1


def legal_moves(state: np.record, moves: np.ndarray) -> int:
    hand = state.hands[state.to_move]
    return _list(hand & _suit_led(state) or hand, moves)


@njit
def play(state: np.record, card: int) -> None:
    seat, led = state.to_move, _suit_led(state)
    state.barred[seat] |= 0 if led >> card & 1 else led
    state.hands[seat] &= ~(1 << card)
    state.sizes[seat] -= 1
    state.gone |= 1 << card
    state.played[state.turns] = card
    state.turns, state.to_move = state.turns + 1, (seat + 1) % SEATS
    if state.turns % SEATS == 0:  # `to_move` has come round to the leader
        best, winner = -1, 0
        for place in range(SEATS):
            own = np.int64(state.played[state.turns - SEATS + place])
            if own > best and (led >> own & 1 or own // RANKS == TRUMPS):
                best, winner = own, (state.to_move + place) % SEATS
        state.to_move = winner
        state.tricks[winner % 2] += 1


def points(state: np.record, seat: int) -> float:
    return 2.0 * state.tricks[seat % 2] - RANKS


def outcome(state: np.record) -> float:
    return 2.0 * state.tricks[0] - RANKS if state.turns == CARDS else UNFINISHED


def hide(state: np.record, seat: int) -> None:
    for other in range(SEATS):
        state.hands[other] *= other == seat


@njit
def can_be_filled(state: np.record) -> bool:
    """Hall's condition: every group of seats may hold at least as many cards as it lacks."""
    for group in range(1, 1 << SEATS):
        lacking, allowed = 0, 0
        for seat in range(SEATS):
            if group >> seat & 1:
                lacking += state.sizes[seat] - popcount(state.hands[seat])
                allowed |= _unplaced(state) & ~state.barred[seat]
        if popcount(allowed) < lacking:
            return False
    return True


def fill(state: np.record, seat: int, draws: np.ndarray) -> None:
    """Each unseen card takes one of the free places in which it leaves the rest a way to fit."""
    for card in range(CARDS):
        if not _unplaced(state) >> card & 1:
            continue
        holder, places, draw = 0, 0, draws[card]
        for other in range(SEATS):
            free = state.sizes[other] - popcount(state.hands[other])
            if free and not state.barred[other] >> card & 1:
                state.hands[other] ^= 1 << card
                if can_be_filled(state):
                    places += free
                    draw *= places  # what is left of it serves for the next seat
                    if draw < free:
                        holder, draw = other, draw / free
                    else:
                        draw = (draw - free) / (places - free)
                state.hands[other] ^= 1 << card
        state.hands[holder] |= 1 << card


def write_features(state: np.record, row: np.ndarray) -> None:
    """The mover's hand, the cards that are gone, and by seat from the mover on, what it showed."""
    seat = state.to_move
    write_bits(row, 0, state.hands[seat], CARDS)
    write_bits(row, CARDS, state.gone, CARDS)
    for back in range(1, 1 + state.turns % SEATS):
        row[(1 + back) * CARDS + state.played[state.turns - back]] = 1
    for back in range(1, SEATS):
        barred = state.barred[(seat + SEATS - back) % SEATS]
        for suit in range(SUITS):
            row[5 * CARDS + (back - 1) * SUITS + suit] = barred >> suit * RANKS & 1
    row[-2], row[-1] = state.tricks[seat % 2], state.tricks[1 - seat % 2]


_OTHERS = ("right", "partner", "left")
_FLAGS = (
    *(f"{place}_{card}" for place in ("hand", "gone", *_OTHERS) for card in NAMES),
    *(f"{other}_lacks_{suit}" for other in _OTHERS for suit in "CDHS"),
)


class Whist(CompiledGame):
    """A position is {"hands": [["CA", …], …], "played": […]}. A view has null for three hands."""

    name = "whist"
    rules = Rules(
        state=STATE,
        actions=CARDS,
        sides=(0, 1, 0, 1),
        chances=chances,
        play_chance=play_chance,
        legal_moves=legal_moves,
        play=play,
        outcome=outcome,
        points=points,
        hide=hide,
        fill=fill,
        write_features=write_features,
    )
    move_names = NAMES
    max_points = float(RANKS)
    features = FeatureSet(
        game=name,
        name="cards",
        labels=(*_FLAGS, "own_tricks", "other_tricks"),
        limits=(1,) * len(_FLAGS) + (RANKS,) * 2,
        typical=(1.0,) * len(_FLAGS) + (2.0,) * 2,
    )

    def dump(self, position: Position) -> dict[str, list]:
        state = self.state(position)
        hands = [[NAMES[c] for c in range(CARDS) if hand >> c & 1] for hand in state["hands"]]
        is_view = [*map(len, hands)] != state["sizes"].tolist()
        return {
            "hands": [hand or None if is_view else hand for hand in hands],
            "played": [NAMES[card] for card in state["played"][: state["turns"]]],
        }

    def parse(self, data: object) -> Position:
        """Compiled code trusts a state, so everything is checked here."""
        hands, played = _read(data)
        if hands == [[]] * SEATS and not played:
            return self.initial()
        state = np.zeros(1, STATE)[0]
        state["sizes"] = RANKS
        for card in played:
            if state["barred"][state["to_move"]] >> card & 1:
                raise UserError(f"{NAMES[card]} is played by a seat that has shown out of its suit")
            play(state, card)
        for seat, hand in enumerate(hands):
            state["hands"][seat] = sum(1 << card for card in hand or ())
            if hand is not None and len(hand) != state["sizes"][seat]:
                raise UserError(f"seat {seat} must hold {state['sizes'][seat]} cards")
        if (state["hands"] & state["barred"]).any() or not can_be_filled(state):
            raise UserError("a seat would hold a card of a suit that it has shown out of")
        shown = [seat for seat, hand in enumerate(hands) if hand is not None]
        if len(shown) == SEATS:
            return self.position_of(state)
        shown = shown or np.flatnonzero(state["sizes"] == 0).tolist()[:1]  # it has no card left
        if len(shown) != 1:
            raise UserError("give all four hands, or one")
        return self.position_of(state, seen_by=shown[0])

    def draw(self, position: Position) -> str:
        data, tricks = self.dump(position), self.state(position)["tricks"]
        hands = [
            f"Seat {s}: {' '.join(h or '?' * (h is None))}" for s, h in enumerate(data["hands"])
        ]
        lines = [
            *hands,
            f"Played: {' '.join(data['played'])}",
            f"Tricks: {tricks[0]} to {tricks[1]}",
        ]
        return "\n".join([*lines, f"Seat {self.to_move(position)} to move"])


def _read(data: object) -> tuple[list[list[int] | None], list[int]]:
    if not (isinstance(data, dict) and data.keys() == {"hands", "played"}):
        raise UserError("a position has the keys hands and played")
    hands, played = data["hands"], data["played"]
    if not (isinstance(hands, list) and len(hands) == SEATS and isinstance(played, list)):
        raise UserError("hands must list four hands, and played the cards so far")
    if not all(hand is None or isinstance(hand, list) for hand in hands):
        raise UserError("a hand is a list of cards, or null")
    cards = [card for group in (*hands, played) for card in group or ()]
    for card in cards:
        if card not in NAMES or cards.count(card) > 1:
            raise UserError(f"{str(card)[:20]} is not a card such as HQ, or is given twice")
    return [hand and [*map(NAMES.index, hand)] for hand in hands], [*map(NAMES.index, played)]
