"""The cards of an OpenSpiel game, and who is dealt them, as some replays show."""

import functools
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyspiel

from .encoder import observation_of
from .loading import load

_SURVEYED_GAMES, _MOST_ACTIONS = 20, 1000
_FEWEST_BLOCKS = 8  # a tensor with fewer has no list of tricks


class Deck:
    """The first chance event with the most outcomes begins the deal, and they are the cards."""

    def __init__(self, game: Any) -> None:
        self.game, self._hands = game, dict[tuple[int, ...], tuple[int, dict[int, list[int]]]]()
        state, events = game.new_initial_state(), []
        while state.is_chance_node():
            events.append(state.legal_actions())
            state.apply_action(events[-1][0])
        cards: list[int] = max(events, key=len, default=[])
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

    @functools.cached_property
    def is_uniform(self) -> bool:
        """Whether the outcomes of each chance event are equally likely."""
        for seed in range(_SURVEYED_GAMES):
            rng, state = random.Random(seed), self.game.new_initial_state()
            while not state.is_terminal() and state.move_number() < _MOST_ACTIONS:
                if state.is_chance_node() and len({p for _, p in state.chance_outcomes()}) > 1:
                    return False
                state.apply_action(rng.choice(state.legal_actions()))
        return True

    def played(self, state: Any, seat: int) -> list[int]:
        """Cards that the seat has seen played, as far as its tensor lists them."""
        if not self.played_blocks:
            return []
        self._observation.set_from(state, seat)
        flags = self._observation.tensor[-self.played_blocks * len(self.cards) :]
        return (np.flatnonzero(flags != 0) % len(self.cards)).tolist()

    @functools.cached_property
    def played_blocks(self) -> int:
        """How many blocks at the tensor's end list the cards played, each with a flag a card."""
        observation = self._observation = observation_of(self.game)
        size, count, blocks = len(observation.tensor), len(self.cards), 0
        for seed in range(_SURVEYED_GAMES if self.are_moves else 0):
            rng, state = random.Random(seed), self.game.new_initial_state()
            while not state.is_terminal() and state.move_number() < _MOST_ACTIONS:
                actions, seat = state.legal_actions(), state.current_player()
                # Of Python's random numbers, only `random()` is promised never to change.
                action = actions[int(rng.random() * len(actions))]
                before, state = state, state.child(action)
                if seat >= 0 and action in self.cards and not state.is_terminal():
                    observation.set_from(before, watcher := (seat + 1) % self.game.num_players())
                    earlier = observation.tensor.copy()
                    observation.set_from(state, watcher)
                    for place in np.flatnonzero(observation.tensor > earlier)[-1:].tolist():
                        if (size - place + action) % count == 0:
                            blocks = max(blocks, (size - place + action) // count)
        return blocks if blocks >= _FEWEST_BLOCKS else 0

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


@functools.cache
def deck_of(name: str) -> Deck:
    return Deck(load(name)[0])
