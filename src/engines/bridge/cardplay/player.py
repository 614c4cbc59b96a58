"""The choice of a card: by the network alone, or with it as the prior over solved layouts."""

import functools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...interface import Analysis, Budget, Choice
from ..hand_sets.reading import Reading
from ..laws.auction import Auction
from ..laws.cards import PACK
from ..laws.state import State
from ..pair import Pair
from ..ranking import ranked
from ..scoring import ns_score_contract
from .layouts import draw_layouts, fit_of, play_weights
from .network import CardNetwork, best_places
from .solving import solve_options
from .table import NO_CARD, after_play, new_table

_DRAWN = 4  # layouts that are weighed by the play, for each one that is solved
_NODES_A_LAYOUT = 14_000  # about 11 ms, so that only the first two tricks run short
_PRIOR = 6.0  # tricks for the network's preference, and for each trick of cost that it expects
_LEAD_PRIOR = 40.0  # the latter on the opening lead, where one layout tells little
_PRIOR_VARIANCE = 5.0
_CLEAR = 2.5  # standard errors
_TRUST, _DOUBT = 0.7, 0.2  # in a reading, if its side's calls fit our system and if they do not


class _Solved(NamedTuple):
    weight: int
    tricks: np.ndarray  # [option] for the mover's side, from here
    nodes: int


class CardPlayer:
    """`pair` reads the auction. `layouts` is the most deals that are solved for a card."""

    def __init__(self, network: CardNetwork, pair: Pair, layouts: int) -> None:
        self._network, self._pair, self._layouts = network, pair, layouts
        self._start = functools.lru_cache(8)(self._read)

    def _read(self, auction: Auction, side: int) -> tuple[Sequence[Reading], np.ndarray]:
        readings = self._pair.read(auction, side)
        return readings, new_table([None] * 4, auction, readings)

    def analyze(self, view: State, budget: Budget, top: int, seed: int) -> Analysis:
        """With `top` 1, the card that takes the most tricks. Otherwise the options in IMPs."""
        assert view.play
        readings, start = self._start(view.auction, view.to_move % 2)
        table = after_play(start, view.hands, view.play)
        [options], merits, [costs] = opinion = self._network.judge(table)
        count = int((options != NO_CARD).sum())
        cards, [own] = [PACK[card] for card in options[:count].tolist()], best_places(merits)
        if count == 1:
            return Analysis(_listed([Choice(cards[0], 0.0, details={"own": True})], view, top))
        if not self._layouts:
            shares = opinion.chances[0].tolist()
            order = sorted(range(count), key=lambda place: (place != own, -shares[place]))
            choices = [Choice(cards[i], details={"preference": round(shares[i], 3)}) for i in order]
            return Analysis(_listed(choices, view, top))

        ends = time.thread_time() + (budget.time_ms or np.inf) / 1000
        rng = np.random.default_rng([seed, len(view.play.cards)])
        layouts = self._draw(view, table, readings, rng)
        solved: list[_Solved] = []
        cost_weight = _PRIOR if view.play.cards else _LEAD_PRIOR
        totals = (_PRIOR * opinion.chances[0] - cost_weight * costs)[:count]
        variance = _PRIOR_VARIANCE * cost_weight / _PRIOR
        squares = np.full((count, count), variance)  # of the differences between the totals
        nodes, is_settled = 0, False
        for one in _solve_each(layouts, options[:count]):
            solved.append(one)
            nodes += one.nodes
            if not is_settled:
                totals += one.weight * one.tricks
                squares += (one.weight * np.subtract.outer(one.tricks, one.tricks, dtype=int)) ** 2
                own = totals.argmax()
                close = totals[own] - totals < _CLEAR * np.sqrt(squares[own])
                is_settled = close.sum() == 1 or nodes > self._layouts * _NODES_A_LAYOUT
            is_spent = nodes >= (budget.nodes or np.inf) or time.thread_time() > ends
            if is_spent or (is_settled and top == 1):
                break
        choices = _in_imps(cards, own, solved, view)
        if top == 1:
            choices = [choice for choice in choices if choice.move == cards[own]]
        elif top:
            choices = _unlike(choices, top)
        details = {"layouts": sum(one.weight for one in solved)}
        return Analysis(_listed(choices, view, top), nodes, details=details)

    def _draw(
        self, view: State, table: np.ndarray, readings: Sequence[Reading], rng: np.random.Generator
    ) -> list[tuple[np.void, int]]:
        """Layouts in random order, each with the number of times that it was drawn."""
        auction, doubted = view.auction, set[int]()
        for turn, call in enumerate(auction.calls):
            if self._pair.is_outside(auction.before(turn), call):
                doubted.add(auction.seat(turn) % 2)
        doubted |= {s % 2 for s, hand in enumerate(view.hands) if hand and hand not in readings[s]}
        fits = [fit_of(r, _DOUBT if s % 2 in doubted else _TRUST) for s, r in enumerate(readings)]
        layouts = draw_layouts(table, fits, _DRAWN * self._layouts, rng)
        marks = (rng.random() + np.arange(self._layouts)) / self._layouts  # evenly spaced
        drawn = play_weights(layouts, self._network).cumsum()[:-1].searchsorted(marks)
        pairs = rng.permutation(np.column_stack(np.unique(drawn, return_counts=True)))
        return [(layouts[place], times) for place, times in pairs.tolist()]


def _solve_each(layouts: list[tuple[np.void, int]], options: np.ndarray) -> Iterator[_Solved]:
    known: dict[bytes, np.ndarray] = {}  # an ending has few layouts
    for layout, weight in layouts:
        nodes = 0
        if (key := layout["hands"].tobytes()) not in known:
            known[key], nodes = solve_options(layout, options)
        yield _Solved(weight, known[key], nodes)


def _in_imps(cards: list[str], own: int, solved: list[_Solved], view: State) -> list[Choice]:
    assert view.play
    contract, won, left = view.play.contract, view.play.won, 13 - len(view.play.cards) // 4
    tricks = np.array([one.tricks for one in solved], int)
    declares, sign = view.to_move == contract.declarer, -1 if view.to_move % 2 else 1
    declarers = won + (tricks if declares else left - tricks)
    scores = [ns_score_contract(contract, n, view.auction.vulnerability) for n in range(14)]
    weights = np.array([one.weight for one in solved])
    figures = {
        "tricks": declarers if declares else 13 - declarers,
        "makes": declarers >= contract.level + 6,
    }
    return ranked(cards, own, sign * np.array(scores)[declarers], weights, figures)


def _unlike(choices: list[Choice], count: int) -> list[Choice]:
    """So many of them, passing over small cards that only repeat another's figures."""
    figures = [(c.move[0], c.value, (c.details or {})["tricks"]) for c in choices]
    places = sorted(range(len(choices)), key=lambda place: figures[place] in figures[:place])
    return [choices[place] for place in sorted(places[:count])]


def _listed(choices: list[Choice], view: State, top: int) -> list[Choice]:
    """The first `top`, or for 0 every legal card, each after the option that it equals."""
    if top:
        return choices[:top]
    hand = view.hands[view.play.to_play] if view.play else None
    assert view.play and hand
    legal, named = view.play.legal(hand), {choice.move for choice in choices}
    runs: list[list[str]] = []
    for card in reversed(legal) if view.play.trick else legal:  # a run's option comes first
        runs += [[]] if card in named else []
        runs[-1].append(card)
    equals = {run[0]: run for run in runs}
    return [replace(choice, move=card) for choice in choices for card in equals[choice.move]]
