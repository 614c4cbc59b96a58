"""All that a convention's file needs. docs/bridge-conventions.md explains each name."""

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
from .rulebook.outlook import Outlook
from .rulebook.position import Force, Position
from .rulebook.rules import Convention, Knob, Rule

__all__ = [
    "ANY",
    "DOUBLE",
    "MAJORS",
    "MINORS",
    "NEVER",
    "PASS",
    "REDOUBLE",
    "SUITS",
    "SUIT_NAMES",
    "Constraint",
    "Convention",
    "Force",
    "Knob",
    "Outlook",
    "Position",
    "Rule",
    "aces",
    "balanced",
    "best_suit",
    "every",
    "flat",
    "good_suit",
    "hcp",
    "honours",
    "key_cards",
    "length",
    "longest",
    "needed",
    "points",
    "second_longest",
    "semi_balanced",
    "shortest",
    "some",
    "stopper",
    "support_points",
    "trump_queen",
]
