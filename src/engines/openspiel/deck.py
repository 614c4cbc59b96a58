"""The cards of an OpenSpiel game, and who is dealt them, as some replays show."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pyspiel

_SURVEYED_GAMES, _MOST_ACTIONS = 20, 1000


class Deck:
    """The first chance event with the most outcomes begins the deal, and they are the cards."""

    def __init__(self, game: Any) -> None:
        self.game, self._hands = game, dict[tuple[int, ...], tuple[int, dict[int, list[int]]]]()
        state, events = game.new_initial_state(), []
        while state.is_chance_node():
            events.append(state.legal_actions())
            state.apply_action(events[-1][0])
        cards = max(events, key=len, default=[])
        self.cards, self.start = frozenset(cards), events.index(cards) if cards else 0
        """`start` is an index in a history."""
        self.are_moves = all(map(self._moves_dealt_cards, range(_SURVEYED_GAMES)))
        """Whether a move with a card's number is a move with that card, and not a bet."""

    def _moves_dealt_cards(self, seed: int) -> bool:
        rng, state, dealt = random.Random(seed), self.game.new_initial_state(), set()
        while not state.is_terminal() and state.move_number() < _MOST_ACTIONS:
            action = rng.choice(state.legal_actions())
            if state.is_chance_node():
                dealt |= {action} if state.move_number() >= self.start else set()
            elif action in self.cards - dealt:
                return False
            state.apply_action(action)
        return True

    def replay(self, history: Iterable[int]) -> Any:
        """OpenSpiel does not check that the actions are legal."""
        state, apply = self.game.new_initial_state(), pyspiel.State.apply_action
        for action in history:
            apply(state, action)
        return state

    def hands(self, history: Sequence[Any]) -> tuple[int, dict[int, list[int]]]:
        """The index of the first move, and for each seat those of the cards that it alone sees."""
        if (before := tuple(history[: self.start])) not in self._hands:
            state, hands = self.replay(before), defaultdict(list)
            while state.is_chance_node():
                state.apply_action(state.legal_actions()[0])
            deal = state.history()
            for index in range(self.start, len(deal)):
                if len(seats := self._viewers(deal, index)) == 1:
                    hands[min(seats)].append(index)
            self._hands[before] = len(deal), dict(hands)
        return self._hands[before]

    def _viewers(self, deal: list[int], index: int) -> set[int]:
        """The seats that notice if another card is dealt there: one left over, or either next."""
        cards, seats = deal[self.start :], set(range(self.game.num_players()))
        following = [cards[(index - self.start + step) % len(cards)] for step in (1, 2)]
        known = self.replay(deal).information_state_string
        for other in sorted(self.cards - set(cards))[:1] or following:
            swap = {deal[index]: other, other: deal[index]}
            changed = self.replay(deal[: self.start] + [swap.get(card, card) for card in cards])
            seats = {
                seat for seat in seats if changed.information_state_string(seat) != known(seat)
            }
        return seats
