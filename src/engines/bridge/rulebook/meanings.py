"""What a call says, and the integer *code* under which compiled code knows a rule.

From its lowest bits a code has the call's place in `CALLS`, its force, whether it is alerted, and
a serial number that tells rules of different names apart.
"""

import enum
from typing import NamedTuple

from ...compiler.jit import inline
from ..laws.auction import CALL_NUMBERS, PASS


class Force(enum.IntEnum):
    """What a call asks of partner."""

    CLOSE = -1  # pass: the caller has placed the contract
    NONE = 0
    ROUND = 1  # bid once more, unless the next opponent does
    GAME = 2  # do not stop below game


class Meaning(NamedTuple):
    """What a call says to those who cannot see the hand."""

    call: str = PASS
    name: str = ""
    force: Force = Force.NONE
    alert: str = ""

    def code(self, serial: int = 0) -> int:
        weight = self.force + 1 + 4 * bool(self.alert)
        return CALL_NUMBERS[self.call] | weight << 6 | serial << 9


@inline
def call_of(code: int) -> int:
    return code & 63


@inline
def force_of(code: int) -> int:
    return (code >> 6 & 3) - 1


@inline
def is_alerted(code: int) -> bool:
    return bool(code >> 8 & 1)


@inline
def weight_of(code: int) -> int:
    """Of two rules for one call, listeners assume the alerted one, and then the more forcing."""
    return code >> 6 & 7
