"""The agreed rules of one position, put in order and made ready for compiled code."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..laws.auction import CALL_NUMBERS, CALLS, PASS
from ..laws.cards import Hand
from ..pair import FLOOR, Decision
from .floor.reasons import REASONS
from .meanings import Force, Meaning
from .rules import Rule
from .sharing import AGREED_RULE

SYSTEM = "system"
_NATURAL_GAMES = frozenset(("3NT", "4H", "4S", "5C", "5D"))


class Option(NamedTuple):
    """A rule, as the player who follows it and the three who hear it see it."""

    decision: Decision
    meaning: Meaning
    test: Callable[[Hand], bool] | None = None  # None if a hand's cell is all that matters


CODED: dict[int, Option] = {}
"""Each rule that has been given a code, without its test."""
_SERIALS = itertools.count(len(REASONS))


def _give_code(meaning: Meaning, source: str, serial: int) -> int:
    code = meaning.code(serial)
    CODED[code] = Option(Decision(meaning.call, source, meaning.name, meaning.alert), meaning)
    return code


for _call, (_serial, _reason) in itertools.product(CALLS, enumerate(REASONS)):
    _give_code(_reason._replace(call=_call), FLOOR, _serial)


@functools.cache
def _code(meaning: Meaning, source: str) -> int:
    return _give_code(meaning, source, next(_SERIALS))


class _Prepared(NamedTuple):
    option: Option
    row: tuple[int, ...]  # an `AGREED_RULE`
    reserved: int


@functools.lru_cache(maxsize=4096)
def _prepared(rule: Rule, source: str, idle: bool) -> _Prepared:
    call, when, name, force, alert, _ = rule
    code, number = _code(Meaning(call, name, force, alert), source), CALL_NUMBERS[call]
    option = CODED[code]._replace(test=when.holds) if when.test else CODED[code]
    # The floor may make a pass, or a natural bid of game, with other hands as well.
    is_open = call == PASS or (call in _NATURAL_GAMES and not alert and force <= Force.NONE)
    return _Prepared(option, (code, number, idle, *when.addresses), 0 if is_open else 1 << number)


class AgreedRules:
    """Rules with their sources, in the order of trying.

    `idle_sources` are conventions that use only idle calls here. They leave the readings of all
    other calls as they are, so that they change nothing on a deal where they are not used.
    """

    __slots__ = ("_rules", "options", "reserved", "table")

    def __init__(self, rules: list[tuple[Rule, str]], idle_sources: set[str]) -> None:
        rules = [(rule, source) for rule, source in rules if rule.call in CALL_NUMBERS]
        prepared = [_prepared(rule, source, source in idle_sources) for rule, source in rules]
        self._rules = [rule for rule, _ in rules]  # which keeps the addresses in `table` good
        self.options = [each.option for each in prepared]
        self.table = np.array([each.row for each in prepared], AGREED_RULE)
        self.reserved = sum({each.reserved for each in prepared})
        """Bits by call: those that the floor leaves to their agreed meanings."""

    def first_met(self, hand: Hand, start: int, legal: int) -> int:
        """The code of the first rule from `start` on that the hand meets, or else -1."""
        for place in range(start, len(self._rules)):
            rule = self._rules[place]
            if legal >> CALL_NUMBERS[rule.call] & 1 and rule.when.holds(hand):
                return self.table.item(place)[0]
        return -1


NO_RULES = AgreedRules([], set())


@functools.lru_cache(maxsize=4096)
def merged(system: tuple[Rule, ...], added: tuple[tuple[Rule, str], ...] = ()) -> AgreedRules:
    """The system's rules, with those that conventions add."""
    base = [(rule, SYSTEM) for rule in system]
    if not added:  # the system's own rules are written in the order of trying
        return AgreedRules(base, set())
    busy = {PASS, *(rule.call for rule in system)}
    idle = {source for _, source in added} - {s for rule, s in added if rule.call in busy}
    names = {(rule.call, rule.name) for rule, _ in added}
    taken = {call for call, _ in names} - {PASS}
    kept = [(r, s) for r, s in base if r.call not in taken or (r.call, r.name) in names]
    return AgreedRules(sorted([*added, *kept], key=lambda pair: -pair[0].priority), idle)
