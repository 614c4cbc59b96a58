"""All that a convention's file needs. docs/bridge-conventions.md explains each name."""

# mypy: implicit-reexport
# ruff: noqa: F401
from .hand_sets.constraints import ANY, NEVER, Constraint, every, hcp, honours, length, some
from .hand_sets.valuation import (
    aces,
    balanced,
    best_suit,
    flat,
    good_suit,
    key_cards,
    longest,
    needed,
    points,
    second_longest,
    semi_balanced,
    shortest,
    stopper,
    support_points,
    trump_queen,
)
from .laws.auction import DOUBLE, PASS, REDOUBLE
from .laws.cards import MAJORS, MINORS, SUIT_NAMES, SUITS
from .rulebook.floor.reasons import ACE_ASK
from .rulebook.outlook import Outlook
from .rulebook.position import Force, Position
from .rulebook.rules import Convention, Knob, Rule
