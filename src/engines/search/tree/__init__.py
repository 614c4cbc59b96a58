"""A batched search and its self-play, for any game that can list a position's successors."""

from .engine import TreeNet
from .rules import Chances, Successors, TreeGame
from .selfplay import TreeSelfPlay

__all__ = ["Chances", "Successors", "TreeGame", "TreeNet", "TreeSelfPlay"]
