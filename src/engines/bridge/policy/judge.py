"""The network's departures from the rules, found for all the hands of a position at once.

That is what makes its calls readable: a call shows the hands with which the network makes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ...compiler.jit import kernel, lowest_bit, popcount
from ...inference.heads import Head
from ...inference.module_network import ModuleNetwork
from ...inference.network import CEILING, Network
from ..hand_sets.constraints import GRID, NO_CELLS, Cells, pack
from ..hand_sets.valuation import stopper
from ..laws.auction import CALL_NUMBERS, PASS
from ..laws.cards import Hand
from ..laws.holdings import holdings_of
from ..pair import FLOOR, NETWORK, Decision
from ..rulebook.facts import STRAIN_OF
from ..rulebook.position import Position
from ..rulebook.tree import Departures, Judge, Node
from .alternatives import Choice, choices, may_depart
from .call_features import CallFeatures
from .hand_features import NOTRUMP
from .honours import honour_signs

CALL_HEAD = Head("call", 3)
"""A call's value in IMPs, and what each of the two `honour_signs` adds to it."""
OUTSIDE_HEAD = Head("outside", 1, "sigmoid")
"""The chance that a listener takes a bid or double to deny the hand that made it."""
_KINDS = 18  # of hand in a cell: each pair of signs, with their suits open and then stopped
_STOPPED = 9
_SHAPE_COUNT = GRID[1]
_NO_DEPARTURE = -1
_ROWS_AT_ONCE = 256  # so that a layer's outputs stay in the processor's cache
_SAMPLE = pack((np.arange(GRID[0])[:, None] * 5 + np.arange(GRID[1])) % 11 == 0)
_SAMPLE_SLACK = 0.4  # IMPs


def call_outputs(
    networks: Sequence[Network], features: CallFeatures, rows: np.ndarray
) -> list[np.ndarray]:
    """Each network's [row, output] for `rows`, which are as in `CallFeatures.of_hands`."""
    forwards = [_forward(network, features.public) for network in networks]
    outputs = [np.empty((len(rows), network.heads[0].width), np.float32) for network in networks]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        of_hands = features.of_hands(part)
        for forward, out in zip(forwards, outputs, strict=True):
            out[start : start + _ROWS_AT_ONCE] = forward(of_hands, part)
    return outputs


def _forward(
    network: Network, public: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """What gives the network's outputs, from the inputs of some rows' hands and those rows."""
    if isinstance(network, ModuleNetwork):
        return lambda x, rows: network.reference(
            np.hstack([public[rows[:, 0]], x.astype(np.uint8)])
        )
    # The first layer's sum over the public inputs is the same for all the rows of a choice.
    first, split = network.weights[0], public.shape[1]
    of_choice = public.astype(np.float32) @ first[:, :split].T + network.biases[0]
    weights = [np.ascontiguousarray(w.T) for w in (first[:, split:], *network.weights[1:])]
    biases = [of_choice, *(bias[None] for bias in network.biases[1:-1])]

    def forward(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        for weight, bias in zip(weights, biases, strict=False):
            _activate(x := x @ weight, bias, rows)
        numbers = (x @ weights[-1] + network.biases[-1]) * np.float32(network.scale)
        return network.heads[0].apply(numbers)

    return forward


@kernel
def _activate(sums: np.ndarray, biases: np.ndarray, rows: np.ndarray) -> None:
    """Finish a hidden layer in place. `biases` has one row for all, or one for each choice."""
    for row in range(len(sums)):
        x, bias = sums[row], biases[min(rows[row, 0], len(biases) - 1)]
        for unit in range(len(x)):
            x[unit] = min(max(x[unit] + bias[unit], np.float32(0)), np.float32(CEILING))


class _Picked(NamedTuple):
    made: np.ndarray  # [choice, shape] the cells in which some kind of hand makes the choice
    keys: np.ndarray  # [row] places among the bits of the choices' cells
    picks: np.ndarray  # [row, kind] the choice that replaces a ruled call


@dataclass(frozen=True)
class NetworkJudge(Judge):
    network: Network = field(compare=False)
    listener: Network = field(compare=False)
    fingerprints: tuple[str, ...]  # of the two
    margin: float
    outside_cost: float

    def departures(self, node: Node) -> Departures | None:
        if not (found := choices(node)):
            return None
        features = CallFeatures(node.position, found)
        cells = np.array([choice.cells for choice in found])
        others = sum(not choice.ruled for choice in found)

        def pick(cells: np.ndarray, margin: float) -> _Picked:
            values_of = partial(self._values, found, features)
            return _pick(values_of, node.position, found, cells, margin)

        # Most alternatives are hopeless. Try a sample of the cells first, and go on only with the
        # point counts at which, or next to which, an alternative came close.
        close = pick(cells & _SAMPLE, self.margin - _SAMPLE_SLACK).made[:others]
        counts = np.bitwise_or.reduce(close, axis=1, keepdims=True)
        if not counts.any():
            return None
        cells[:others] &= counts | counts << 1 | counts >> 1
        cells[others:] &= np.bitwise_or.reduce(cells[:others])
        return _Picks(node, found, cells, pick(cells, self.margin))

    def _values(self, found: list[Choice], features: CallFeatures, rows: np.ndarray) -> np.ndarray:
        """[row, 3] as `CALL_HEAD`, less an alternative's charge for being misread."""
        if not self.outside_cost:
            return call_outputs([self.network], features, rows)[0]
        values, outside = call_outputs([self.network, self.listener], features, rows)
        charged = np.array([not each.ruled and each.meaning.call != PASS for each in found])
        values[:, 0] -= self.outside_cost * charged[rows[:, 0]] * outside[:, 0]
        return values


def _pick(
    values_of: Callable[[np.ndarray], np.ndarray],
    position: Position,
    found: list[Choice],
    cells: np.ndarray,
    margin: float,
) -> _Picked:
    """Compare the choices in their [choice, shape] `cells`."""
    rows = np.empty((np.bitwise_count(cells).sum(), 3), np.int64)
    _list_rows(cells, rows)
    values = values_of(rows)
    picks, made = np.full((len(rows), _KINDS), _NO_DEPARTURE, np.int8), np.zeros_like(cells)
    departs = np.zeros(len(rows), bool)
    _compare(
        cells,
        np.array([CALL_NUMBERS[choice.meaning.call] for choice in found]),
        np.array([choice.honours is not None for choice in found if not choice.ruled]),
        values,
        float(margin),
        0 if position.facts.needs_stopper else _STOPPED,
        np.empty_like(cells),
        (picks, departs, made),
    )
    return _Picked(made, rows[departs] @ (_SHAPE_COUNT * 64, 64, 1), picks[departs])


@kernel
def _list_rows(cells: np.ndarray, rows: np.ndarray) -> None:
    """Write the choice, the shape and the points of each of the [choice, shape] `cells`."""
    row = 0
    for choice in range(len(cells)):
        for shape in range(_SHAPE_COUNT):
            left = cells[choice, shape]
            while left:
                rows[row, 0], rows[row, 1], rows[row, 2] = choice, shape, lowest_bit(left)
                left &= left - 1
                row += 1


class _Picks(Departures):
    def __init__(self, node: Node, found: list[Choice], cells: np.ndarray, picked: _Picked) -> None:
        self._position = node.position
        made, self._keys, self._picks = picked
        self._choices = [(choice.meaning, choice.honours) for choice in found]
        self._ruled = {
            (choice.meaning.call, choice.by_floor): index
            for index, choice in enumerate(found)
            if choice.ruled
        }
        self._shown: dict[str, Cells] = {}
        for (decision, _, _), ruled in node.options.pairs():
            index = self._ruled.get((decision.call, decision.source == FLOOR))
            given_up = NO_CELLS if index is None else cells[index] & ~made[index]
            self._add(decision.call, ruled & ~given_up)
        for choice, taken in zip(found, made, strict=True):
            if not choice.ruled:
                self._add(choice.meaning.call, taken)

    def _add(self, call: str, cells: Cells) -> None:
        if cells.any():
            self._shown[call] = self._shown.get(call, NO_CELLS) | cells

    def shown_by(self, call: str) -> Cells | None:
        return self._shown.get(call)

    def decide(self, hand: Hand, ruled: Decision) -> Decision:
        p, index = self._position, self._ruled.get((ruled.call, ruled.source == FLOOR))
        if index is None or not may_depart(p, ruled):
            return ruled
        key = (index * _SHAPE_COUNT + hand.shape_index) * 64 + hand.hcp
        row = int(self._keys.searchsorted(key))
        if row == len(self._keys) or self._keys[row] != key:
            return ruled
        controls, leaning = honour_signs(p, holdings_of([hand]))[0].tolist()
        stopped = not p.facts.needs_stopper or stopper(*p.their_suits).holds(hand)
        pick = self._picks[row, controls + 1 + 3 * (leaning + 1) + _STOPPED * stopped]
        if pick == _NO_DEPARTURE:
            return ruled
        (call, name, _, alert), honours = self._choices[pick]
        if honours and not honours(hand):
            return ruled
        return Decision(call, NETWORK, f"{name or 'natural'}, in place of {ruled.call}", alert)


@kernel
def _compare(
    cells: np.ndarray,
    calls: np.ndarray,
    needs_honours: np.ndarray,
    values: np.ndarray,
    margin: float,
    first_kind: int,
    starts: np.ndarray,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """For each row of a ruled call and each kind of hand, write in `picks` the best alternative,
    if it is better by `margin`. The alternatives come first, and have a place in `needs_honours`.
    `departs` marks the rows with a pick, and `made` gets the cells that make each choice."""
    picks, departs, made = out
    row, others = 0, len(needs_honours)
    for choice in range(len(cells)):
        for shape in range(_SHAPE_COUNT):
            starts[choice, shape] = row
            row += popcount(cells[choice, shape])
    for ruled in range(others, len(cells)):
        for shape in range(_SHAPE_COUNT):
            row, left = starts[ruled, shape], cells[ruled, shape]
            while left:
                bit, rivals = left & -left, 0
                for other in range(others):  # those that are better for some kind
                    if cells[other, shape] & bit and calls[other] != calls[ruled]:
                        at = starts[other, shape] + popcount(cells[other, shape] & bit - 1)
                        swing = abs(values[at, 1] - values[row, 1])
                        swing += abs(values[at, 2] - values[row, 2])
                        if values[at, 0] + swing > values[row, 0] + margin:
                            rivals |= 1 << other
                for kind in range(first_kind if rivals else _KINDS - 1, _KINDS):
                    controls, leaning = kind % 3 - 1, kind // 3 % 3 - 1
                    best = values[row, 0] + controls * values[row, 1] + leaning * values[row, 2]
                    best, pick = best + margin, ruled
                    for other in range(others):
                        barred = STRAIN_OF[calls[other]] == NOTRUMP and kind < _STOPPED
                        if rivals >> other & 1 and not barred:
                            at = starts[other, shape] + popcount(cells[other, shape] & bit - 1)
                            value = values[at, 0] + controls * values[at, 1]
                            value += leaning * values[at, 2]
                            if value > best:
                                best, pick = value, other
                    made[pick, shape] |= bit
                    if pick != ruled:
                        picks[row, kind], departs[row] = pick, True
                        made[ruled, shape] |= bit * needs_honours[pick]
                left ^= bit
                row += 1
