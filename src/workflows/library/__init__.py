"""A library of reviewed matches of any game, and what a player learns from it."""

from .drill import Drill, Problem, problems
from .exports import anki_deck, position_list
from .importing import add_files, add_matches, import_old_reviews
from .judging import Progress, recheck
from .players import Study, players, study
from .records import GameResult, Match, Review, Summary, Turn
from .store import Library, NoSuchReview

__all__ = [
    "Drill",
    "GameResult",
    "Library",
    "Match",
    "NoSuchReview",
    "Problem",
    "Progress",
    "Review",
    "Study",
    "Summary",
    "Turn",
    "add_files",
    "add_matches",
    "anki_deck",
    "import_old_reviews",
    "players",
    "position_list",
    "problems",
    "recheck",
    "study",
]
