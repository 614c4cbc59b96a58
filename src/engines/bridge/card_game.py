"""Bridge with the cards played out, as a `Game`."""

import functools
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import UserError
from ..inference.features import FeatureSet
from ..interface import Columns
from .cardplay.features import CARD_INPUTS, card_features
from .cardplay.table import TABLE
from .formats.drawing import draw_play
from .game import Bridge
from .laws.cards import PACK, RANKS, SEAT_NAMES, SUITS, Hand, parse_card, parse_hand
from .laws.play import Play
from .laws.state import State


class BridgeWithCards(Bridge):
    """After the auction a move is a card. Dummy is seen after the lead, and the declarer plays it.

    In a position, `play` lists the cards so far, and hands are as they were dealt.
    """

    name = "bridge_cards"
    state_type = TABLE
    _optional = Bridge._optional | {"play": "", "dummy": ""}

    def moves(self, position: State) -> list[str]:
        if not (play := position.play):
            return super().moves(position)
        hand = position.hands[play.to_play]
        return play.legal(hand) if hand else []

    def play(self, position: State, move: str) -> State:
        if not position.play:
            return _with_play(super().play(position, move))
        if (card := parse_card(move)) not in self.moves(position):
            raise UserError(f"{card} is not a legal card for {SEAT_NAMES[position.play.to_play]}")
        return position._replace(play=position.play.then(card))

    def _tricks(self, position: State) -> int:
        return position.play.won if position.play else 0

    def seen(self, position: State, seat: int) -> State:
        hands, play = list(super().seen(position, seat).hands), position.play
        if play and play.cards:
            hands[play.dummy] = position.hands[play.dummy]
        return position._replace(hands=tuple(hands))

    def sample(self, view: State, seat: int, seed: int) -> State:
        """Each hand has the cards that it has played, and none of a suit that it did not follow."""
        if not view.play:
            return super().sample(view, seat, seed)
        return view._replace(hands=_deal_unseen(view.hands, view.play, random.Random(seed)))

    def _course(self, given: dict[str, str]) -> State:
        state, words = _with_play(super()._course(given)), given["play"].replace(",", " ").split()
        if not state.play and (words or given["dummy"]):
            raise UserError("play and dummy need an auction that has ended in a contract")
        if len(words) > 52:
            raise UserError("play has more than 52 cards")
        cards = map(parse_card, words)
        return state._replace(play=state.play and functools.reduce(Play.then, cards, state.play))

    def parse(self, data: Any) -> State:
        position = super().parse(data)
        if not (play := position.play):
            return position
        hands = list(position.hands)
        if bool(data.get("dummy")) != (bool(play.cards) and not hands[play.dummy]):
            raise UserError("dummy goes with another player's hand, once the opening lead is made")
        if data.get("dummy"):
            hands[play.dummy] = parse_hand(data["dummy"])
        _check(hands, play)
        return position._replace(hands=tuple(hands))

    def dump(self, position: State) -> Any:
        hands, play, more = list(position.hands), position.play, {}
        if play and hands.count(None) == 2:
            more["dummy"], hands[play.dummy] = str(hands[play.dummy]), None
        more["play"] = " ".join(play.cards if play else ())
        return super().dump(position._replace(hands=tuple(hands))) | more

    def draw(self, position: State) -> str:
        if not (play := position.play):
            return super().draw(position)
        left = tuple(hand and _hand_of(play.left(hand)) for hand in position.hands)
        return f"{super().draw(position._replace(hands=left))}\n\n{draw_play(play)}"

    def feature_sets(self) -> Sequence[FeatureSet]:
        return (CARD_INPUTS,)

    def features_of(self, states: np.ndarray, features: FeatureSet) -> np.ndarray:
        return card_features(states)

    def training_rows(self, states: np.ndarray, labels: Columns, features: FeatureSet) -> Columns:
        """A double-dummy label holds whichever hands are seen, so the model gets the positions too,
        and can learn each from other views."""
        rows = {"position": states.view(np.uint8).reshape(len(states), -1)}
        return super().training_rows(states, labels | rows, features)


class BridgeQuestions(BridgeWithCards):
    """The game `bridge`, which ends with the auction, for an engine that also answers a card."""

    name = Bridge.name

    def play(self, position: State, move: str) -> State:
        return super().play(position, move) if position.play else Bridge.play(self, position, move)

    def dump(self, position: State) -> Any:
        return super().dump(position) if position.play else Bridge.dump(self, position)


def _with_play(state: State) -> State:
    contract = state.auction.contract
    return state._replace(play=Play(contract)) if state.auction.is_over and contract else state


def _hand_of(cards: Sequence[str]) -> Hand:
    return Hand(tuple("".join(rank for rank in RANKS if suit + rank in cards) for suit in SUITS))


def _check(hands: Sequence[Hand | None], play: Play) -> None:
    """Refuse a play that no deal with these hands allows."""
    shown = [card for hand in hands if hand for card in hand.cards]
    if len(set(shown)) < len(shown):
        raise UserError("hand and dummy share a card")
    earlier = Play(play.contract)
    for seat, card in zip(play.seats, play.cards, strict=True):
        if hand := hands[seat]:
            is_legal = card in earlier.legal(hand)
        else:
            is_legal = card not in (*shown, *earlier.cards) and card[0] not in earlier.voids(seat)
        if not is_legal:
            trick = len(earlier.cards) // 4 + 1
            raise UserError(f"{SEAT_NAMES[seat]} cannot have played {card} to trick {trick}")
        earlier = earlier.then(card)
    _deal_unseen(hands, play, random.Random(0))


def _deal_unseen(hands: Sequence[Hand | None], play: Play, rng: random.Random) -> tuple[Hand, ...]:
    """Each deal that fits is as likely: a card goes to a seat by the ways that this leaves."""
    held = [hand.cards if hand else [] for hand in hands]
    for seat, card in zip(play.seats, play.cards, strict=True):
        held[seat] += [] if hands[seat] else [card]
    unseen = [card for card in PACK if not any(card in cards for cards in held)]
    voids = [play.voids(seat) for seat in range(4)]

    def choices(place: int, room: tuple[int, ...]) -> dict[int, tuple[int, ...]]:
        """The seats that may get a card, each with the room that would be left in all four."""
        seats = (seat for seat in range(4) if room[seat] and unseen[place][0] not in voids[seat])
        return {seat: (*room[:seat], room[seat] - 1, *room[seat + 1 :]) for seat in seats}

    @functools.cache
    def ways(place: int, room: tuple[int, ...]) -> int:
        if place == len(unseen):
            return 1
        return sum(ways(place + 1, left) for left in choices(place, room).values())

    room = tuple(13 - len(cards) for cards in held)
    if not ways(0, room):
        raise UserError("no deal fits the play: a player must have failed to follow suit")
    for place, card in enumerate(unseen):
        options = choices(place, room)
        [seat] = rng.choices(list(options), [ways(place + 1, left) for left in options.values()])
        held[seat].append(card)
        room = options[seat]
    return tuple(map(_hand_of, held))
