"""Backgammon in the app."""

from .review import Reviewer
from .view import View

__all__ = ["Reviewer", "View"]
