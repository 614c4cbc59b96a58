"""The rules that the hands of a position reach, each with the hands that it stands for."""

import functools
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..hand_sets.constraints import Cells
from ..laws.cards import Hand
from ..pair import Decision
from .agreed_rules import CODED, AgreedRules, Option
from .floor.plan import MOST_RULES, new_plan
from .floor.reasons import honours_asked
from .position import Position
from .sharing import OPTION, SCRATCH_OPTIONS, share_out


class Options(NamedTuple):
    """The rules that some hand can reach in a position, in the order of trying."""

    rules: list[Option]
    cells: np.ndarray
    """[rule, shape] the hands that meet each rule, and that no earlier one is sure to take."""

    def choose(self, hand: Hand) -> Decision | None:
        """The first rule that the hand meets; None if it is not among the hands shared out."""
        decision, bit = None, 1 << hand.hcp
        for row, points in enumerate(self.cells[:, hand.shape_index].tolist()):
            if points & bit:
                decision, _, test = self.rules[row]  # the last rule with a cell is sure to take it
                if test is None or test(hand):
                    break
        return decision

    @property
    def calls(self) -> list[str]:
        return [rule.meaning.call for rule in self.rules]

    def making(self, call: str) -> list[tuple[Option, Cells]]:
        """The rules that make `call`, each with its cells."""
        rules, cells = self
        return [(rule, cells[row]) for row, rule in enumerate(rules) if rule.meaning.call == call]

    def pairs(self) -> Iterator[tuple[Option, Cells]]:
        return zip(self.rules, self.cells, strict=True)


class Sharer(threading.local):
    """Calls `share_out`, and has the memory that it writes to."""

    def __init__(self) -> None:
        self.plans = new_plan()
        self._options = np.empty(0, OPTION)

    def share(
        self, hands: Cells, facts: np.ndarray, figures: np.ndarray, agreed: AgreedRules
    ) -> np.ndarray:
        """The options, which the next call overwrites."""
        options, room = self._options, len(agreed.options) + MOST_RULES + SCRATCH_OPTIONS
        if room > len(options):
            options = self._options = np.empty(room, OPTION)
        count = share_out(hands, facts, figures, agreed.table, agreed.reserved, self.plans, options)
        return options[:count]


_SHARER = Sharer()


def find_options(position: Position, agreed: AgreedRules, hands: Cells) -> Options:
    found = _SHARER.share(hands, position.facts_record, position.figures, agreed)
    rules = [
        agreed.options[place] if place >= 0 else _floor_option(code, ~place, position.their_suits)
        for code, place in zip(found["code"].tolist(), found["place"].tolist(), strict=True)
    ]
    return Options(rules, hands[None] if len(rules) == 1 else found["cells"].copy())


@functools.cache
def _floor_option(code: int, honours: int, their_suits: tuple[str, ...]) -> Option:
    asked = honours_asked(honours, their_suits)
    return CODED[code]._replace(test=asked.holds if asked.test else None)
