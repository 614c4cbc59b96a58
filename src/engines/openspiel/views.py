"""What a seat sees of an OpenSpiel card game, and the deals that fit that.

OpenSpiel's own resampling cannot serve as either. In `oh_hell` and `euchre` it deals out only the
cards that the others truly hold. In `hearts` it keeps the cards that are being passed to the seat,
and forgets who has shown out of a suit. So a view blanks every unseen card in a history that it
made, and deals are drawn from that alone.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, count
from typing import Any

import pyspiel

from ...errors import UserError
from ..files.position_json import refuse_unknown_keys
from .deck import Deck
from .loading import quietly

_TRIES = 200  # to deal the unseen cards; most that fail teach who lacks a suit
_SWAPS = 20  # for each card, to give it to a seat that may hold it
_legal_actions, _apply = pyspiel.State.legal_actions, pyspiel.State.apply_action


class View:
    """A history with None for each card that `seat` has not seen."""

    def __init__(self, deck: Deck, seat: int, history: Sequence[int | None]) -> None:
        self.deck, self.seat, self.history = deck, seat, tuple(history)

    @cached_property
    def state(self) -> Any:
        """One position that fits, which shows whatever they all have in common."""
        return next(self.deals(0))

    @cached_property
    def _first_dealer(self) -> tuple["_Dealer", list[Any]]:
        """That of seed 0, with its deals so far: a search would pay for `state` a second time."""
        return _Dealer(self, random.Random(0)), []

    @property
    def leaves_cards_out(self) -> bool:
        """Whether the deal leaves some of the deck over."""
        return self.deck.hands(self.history)[0] - self.deck.start < len(self.deck.cards)

    def deals(self, seed: int) -> Iterator[Any]:
        """Ever more positions that fit. Each action in them is legal."""
        dealer, dealt = (_Dealer(self, random.Random(seed)), []) if seed else self._first_dealer
        for number in count():
            if number == len(dealt):
                dealt.append(dealer.deal())
            yield dealt[number]


def view_of(deck: Deck, state: Any, seat: int) -> View:
    """A card is unseen if it can change places with one that is, and the seat not notice."""
    drawn, again = (
        state.resample_from_infostate(seat, pyspiel.UniformProbabilitySampler(seed, 0, 1))
        for seed in range(2)
    )
    history, wanted = (
        drawn.history(),
        (state.information_state_string(seat), state.current_player()),
    )
    _, hands = deck.hands(history)
    is_card = [deck.are_moves or step.player < 0 for step in drawn.full_history()]
    places = defaultdict[int, list[int]](list)  # by card
    for index in range(deck.start, len(history)):
        if is_card[index] and history[index] in deck.cards:
            places[history[index]].append(index)

    def can_swap(one: int, other: int) -> bool:
        swapped = history.copy()
        for card, image in ((one, other), (other, one)):
            for index in places.get(card, ()):
                swapped[index] = image
        try:
            replayed = deck.replay(swapped)
        except pyspiel.SpielError:  # such as when another seat would have won a trick
            return False
        return (replayed.information_state_string(seat), replayed.current_player()) == wanted

    holders, later = (
        {deal[index]: holder for holder, hand in hands.items() for index in hand}
        for deal in (history, again.history())
    )
    unseen = {card for card in holders if holders[card] != later.get(card)}
    unseen |= deck.cards - places.keys()
    with quietly():
        if not unseen:  # with few cards left, the two may agree by chance
            theirs = sorted((c for c in holders if holders[c] != seat), key=lambda c: places[c][-1])
            pairs = combinations(theirs[: 2 * len(hands)], 2)
            apart = ({a, b} for a, b in pairs if holders[a] != holders[b] and can_swap(a, b))
            unseen = next(apart, set())
        partners = {holders.get(card): card for card in sorted(unseen)}
        for card in holders.keys() - unseen - set(deck.played(state, seat)):
            if (holder := holders[card]) != seat:
                partner = next((partners[other] for other in partners if other != holder), None)
                unseen |= {card} if partner is not None and can_swap(card, partner) else set()
    blanks = {index for card in unseen for index in places.get(card, ())}
    seen = [None if index in blanks else action for index, action in enumerate(history)]
    for hand in hands.values():  # the order of a hand might tell something
        cards = sorted((seen[index] for index in hand), key=lambda card: (card is None, card))
        for index, card in zip(hand, cards, strict=True):
            seen[index] = card
    return View(deck, seat, seen)


def read_view(deck: Deck, data: dict[str, Any]) -> View:
    """From its JSON form; `UserError` unless some legal game fits it."""
    seat, history = data["seat"], data.get("history")
    refuse_unknown_keys(data, ("game", "seat", "history"))
    if type(seat) is not int or seat not in range(deck.game.num_players()):
        raise UserError(f"seat must be a number from 0 to {deck.game.num_players() - 1}")
    if not isinstance(history, list) or any(a is not None and type(a) is not int for a in history):
        raise UserError("history must list actions by number, with null for each unseen card")
    state = deck.game.new_initial_state()
    for index, action in enumerate(history):
        if not state.is_chance_node():
            break
        if action is None and index >= deck.start:
            later = history[index : deck.hands(history)[0]]
            action = min(set(state.legal_actions()) - set(later), default=None)
        if action not in state.legal_actions():
            raise UserError(f"history[{index}]: {json.dumps(history[index])} cannot be dealt there")
        state.apply_action(action)
    if state.is_chance_node():
        raise UserError("a view's history must hold the whole deal")
    first_move, hands = deck.hands(history)
    theirs = {index for other in hands.keys() - {seat} for index in hands[other]}
    for index in range(first_move):
        if history[index] is None and index not in theirs:
            raise UserError(f"history[{index}]: seat {seat} sees that card, so it cannot be null")
    view = View(deck, seat, history)
    if view.state.is_terminal():
        raise UserError("the game is over, so give its whole history, and no seat")
    return view


class _Dealer:
    """Deals the unseen cards, replays the history, and learns from each move that was not legal.

    The unseen cards that its maker had to play instead are cards that it does not hold.
    """

    def __init__(self, view: View, rng: random.Random) -> None:
        self._deck, self._history, self._rng = view.deck, view.history, rng
        self._first_move, hands = view.deck.hands(view.history)
        deal = list(enumerate(view.history[: self._first_move]))[view.deck.start :]
        self._blanks = [index for index, card in deal if card is None]
        self._cards = sorted(view.deck.cards - {card for _, card in deal})
        owners = {index: seat for seat, hand in hands.items() for index in hand}
        self._holders = [owners.get(index, -1) for index in self._blanks]
        self._holders += [-1] * (len(self._cards) - len(self._blanks))  # those that are not dealt
        self._lacks = defaultdict[int, set[int]](set)  # by seat

    def deal(self) -> Any:
        for _ in range(_TRIES):
            self._shuffle()
            if (state := self._replay()) is not None:
                return state
        raise UserError("no deal of the unseen cards makes this history legal")

    def _shuffle(self) -> None:
        cards, holders, lacks, uniform = self._cards, self._holders, self._lacks, self._rng.random
        cards.sort(key=lambda _: uniform())  # quicker than `shuffle`
        for _ in range(_SWAPS):
            wrong = [i for i, card in enumerate(cards) if card in lacks[holders[i]]]
            if not wrong:
                return
            for i in wrong:
                fit = [j for j, card in enumerate(cards) if card not in lacks[holders[i]]]
                both = [j for j in fit if cards[i] not in lacks[holders[j]]]
                if cards[i] in lacks[holders[i]] and fit:
                    j = self._rng.choice(both or fit)
                    cards[i], cards[j] = cards[j], cards[i]

    def _replay(self) -> Any:
        deal, cards = list[Any](self._history[: self._first_move]), self._cards
        for index, card in zip(self._blanks, cards, strict=False):
            deal[index] = card
        state = self._deck.replay(deal)
        for action in self._history[self._first_move :]:
            legal = _legal_actions(state)
            if action is None:
                action = next((card for card in cards if card in legal), None)
            if action not in legal:
                for card in set(legal).intersection(cards) if self._deck.are_moves else ():
                    self._holders[cards.index(card)] = seat = state.current_player()
                    self._lacks[seat].add(card)
                return None
            _apply(state, action)
        return state
