"""Conditions on a deal, such as `hcp(north) >= 15 and balanced(north)`, in the words of `dealer`.

The text is parsed into a tree, and only the forms below have a meaning: none of it is ever run.
Shapes: D deals.
"""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from itertools import permutations
from typing import Any

import numpy as np

from ....errors import UserError, nearest
from ..hand_sets.constraints import SHAPES
from ..hand_sets.valuation import balanced
from ..laws.cards import PACK, SEAT_NAMES, SUIT_NAMES, parse_card
from ..laws.holdings import ACES, CONTROLS, HAS, HCP, LENGTH, LOSERS, shape_indices

MAX_LENGTH = 1000
_SEATS = (*(name.lower() for name in SEAT_NAMES), "dealer")
_SUITS = tuple(SUIT_NAMES.values())
_COUNTS = {"hcp": HCP, "controls": CONTROLS, "aces": ACES, "losers": LOSERS}
"""What each holding adds."""
_FUNCTIONS = (*_COUNTS, *_SUITS, "balanced", "shape", "hascard")
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Eq: operator.eq},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge, ast.NotEq: operator.ne},
}
_SPELLINGS = (
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", " not "),
    (r"\b(shape|hascard) ?\( ?(\w+) ?,([^()]*)\)", r"\1(\2, '\3')"),  # `any 4333` is no expression
)


class Where:
    """A condition that has been checked. A wrong one raises `UserError`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise UserError(f"it is longer than {MAX_LENGTH:,} characters")
        spelt = " ".join(text.lower().split())
        for written, meant in _SPELLINGS:
            spelt = re.sub(written, meant, spelt)
        try:
            self._tree = ast.parse(spelt.strip(), mode="eval").body
            self.meets(np.zeros((0, 4, 4), int), np.zeros(0, int))
        except UserError:
            raise
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise UserError(f"{text[:80]!r} is not a condition, such as hcp(north) >= 15") from None

    def meets(self, holdings: np.ndarray, dealers: np.ndarray) -> np.ndarray:
        """[D] for [D, seat, suit] holdings and [D] dealers."""
        dealers_hands = holdings[np.arange(len(holdings)), dealers]
        hands = dict(zip(_SEATS, [*holdings.swapaxes(0, 1), dealers_hands], strict=True))
        return np.broadcast_to(_truth(self._tree, hands), len(holdings))


def _truth(node: ast.expr, hands: dict[str, np.ndarray]) -> np.ndarray:
    if (value := _value(node, hands)).dtype != bool:
        raise UserError(f"{ast.unparse(node)} is a number: compare it with another, as in >= 5")
    return value


def _value(node: ast.expr, hands: dict[str, np.ndarray]) -> np.ndarray:
    match node:
        case ast.Constant(int(number) | float(number)) if abs(number) < 10**6:
            return np.array(float(number))
        case ast.UnaryOp(ast.USub(), operand):
            return -1.0 * _value(operand, hands)
        case ast.UnaryOp(ast.Not(), operand):
            return ~_truth(operand, hands)
        case ast.BoolOp(op, parts):
            join = np.logical_and if isinstance(op, ast.And) else np.logical_or
            return reduce(join, [_truth(part, hands) for part in parts])
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](1.0 * _value(left, hands), _value(right, hands))
        case ast.Compare(left, ops, rights) if all(type(op) in _COMPARISONS for op in ops):
            values = [_value(part, hands) for part in (left, *rights)]
            tests = [_COMPARISONS[type(op)](*values[i : i + 2]) for i, op in enumerate(ops)]
            return reduce(np.logical_and, tests)
        case ast.Call(ast.Name(name), [ast.Name(seat), *rest], []):
            _require(name, _FUNCTIONS, "function")
            return _of_hand(name, hands[_require(seat, _SEATS, "seat")], rest)
    raise UserError(
        f"{ast.unparse(node)[:80]} is not allowed; use numbers, + - *, comparisons, and, or, not, "
        "and functions of a seat such as hcp(north)"
    )


def _require(name: str, known: tuple[str, ...], kind: str) -> str:
    if name not in known:
        raise UserError(f"there is no {kind} called {name}; {nearest(name, known)}")
    return name


def _of_hand(name: str, hand: np.ndarray, rest: list[ast.expr]) -> np.ndarray:
    """`hand` is [D, suit], and `rest` the arguments after the seat."""
    match name, rest:
        case _, [] if name in _COUNTS:
            return _COUNTS[name][hand].sum(axis=1)
        case _, [ast.Name(suit)] if name in _COUNTS:
            return _COUNTS[name][hand[:, _SUITS.index(_require(suit, _SUITS, "suit"))]]
        case _, [] if name in _SUITS:
            return LENGTH[hand[:, _SUITS.index(name)]]
        case "balanced", []:
            return balanced.may[shape_indices(hand)] != 0
        case "shape", [ast.Constant(str(patterns))]:
            return _shapes(patterns)[shape_indices(hand)]
        case "hascard", [ast.Constant(str(card))]:
            suit_number, rank = divmod(PACK.index(parse_card(card)), 13)
            return HAS[hand[:, suit_number], rank] != 0
    second = {"shape": ", any 4333", "hascard": ", SA"}.get(name, "")
    raise UserError(f"{name} is written as {name}(north{second})")


def _shapes(text: str) -> np.ndarray:
    """[shape] for patterns such as `any 4432 + 54xx - 5440`, spades first."""
    wanted = np.zeros(len(SHAPES), bool)
    for sign, term in re.findall(r"([+-])([^+-]*)", "+" + text.replace(" ", "")):
        pattern = term.removeprefix("any")
        fits = np.zeros_like(wanted)
        if re.fullmatch(r"[\dx]{4}", pattern):
            for order in set(permutations(pattern)) if pattern != term else [tuple(pattern)]:
                lengths = np.array([-1 if held == "x" else int(held) for held in order])
                fits |= ((lengths == SHAPES) | (lengths < 0)).all(axis=1)
        if not fits.any():
            raise UserError(f"{term!r} is not a shape of 13 cards, such as 4432 or any 55xx")
        wanted = wanted | fits if sign == "+" else wanted & ~fits
    return wanted
