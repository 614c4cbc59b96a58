"""The names of the floor's rules and of its conditions on honours, numbered for compiled code."""

import numpy as np

from ....compiler.jit import int64
from ...hand_sets.constraints import ANY, Constraint
from ...hand_sets.valuation import aces, stopper
from ...laws.auction import PASS
from ..meanings import Force, Meaning

ACE_ASK, TAKEOUT = "ace ask", "takeout double"


REASONS: list[Meaning] = []
"""A reason's number is its place here, and is the serial number in its rules' codes."""


def _numbered(name: str, force: Force = Force.NONE, alert: str = "") -> int:
    REASONS.append(Meaning(PASS, name, force, alert))
    return int64(len(REASONS) - 1)


NOTHING_TO_ADD = _numbered("nothing to add")
ASKS_FOR_ACES = _numbered(ACE_ASK, Force.ROUND, "asks for aces")
GRAND_SLAM_ON_POWER = _numbered("grand slam on power")
SLAM_ON_POWER = _numbered("slam on power")
INVITES_SLAM = _numbered("invites 6NT")
SLAM_WITH_A_FIT = _numbered("slam with a fit")
PREFERS_THE_MAJOR = _numbered("prefers the major")
SETS_TRUMPS = _numbered("sets trumps, with slam in mind")
GAME_WITH_A_FIT = _numbered("game with a fit")
FIVE_CARD_MAJOR = _numbered("five-card major", Force.GAME)
FOUR_CARD_MAJOR = _numbered("four-card major", Force.GAME)
EXTRA_LENGTH = _numbered("extra length", Force.GAME)
DELAYED_SUPPORT = _numbered("delayed support", Force.GAME)
MORE_OF_THE_SHAPE = _numbered("more of the shape", Force.GAME)
GAME_IN_A_MINOR = _numbered("game in a minor")
KEEPS_ROOM = _numbered("no-trump, keeping room")
GAME_IN_NOTRUMP = _numbered("game in no-trump")
CUE_BID = _numbered("cue bid", Force.GAME, "asks for a stopper")
TAKEOUT_DOUBLE = _numbered(TAKEOUT, Force.ROUND)
PENALTY_DOUBLE = _numbered("penalty double", Force.CLOSE)
INVITES_WITH_A_FIT = _numbered("invites with a fit")
INVITES_IN_NOTRUMP = _numbered("invites in no-trump")
PARTSCORE_IN_NOTRUMP = _numbered("a partscore in no-trump")
BETTER_PARTSCORE = _numbered("a better partscore")
COMPETES = _numbered("competes")
CHEAPEST_FIT = _numbered("the cheapest fit")
CHEAPEST_BID = _numbered("the cheapest bid")

CODES = np.array([reason.code(serial) for serial, reason in enumerate(REASONS)])
"""Add a call to make a rule's code."""
IS_FORCING = np.array([reason.force > Force.NONE for reason in REASONS])

# What a rule asks of the honours. The numbers 1 to 3 stand for at least so many aces.
ANY_HONOURS, STOPPED, NOT_STOPPED = int64(0), int64(4), int64(5)


def honours_asked(condition: int, their_suits: tuple[str, ...]) -> Constraint:
    if condition == STOPPED:
        return stopper(*their_suits)
    if condition == NOT_STOPPED:
        return ~stopper(*their_suits)
    return ANY if condition == ANY_HONOURS else aces(*range(condition, 5))
