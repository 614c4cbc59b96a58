"""Alpha-beta search and self-play for any game whose rules are Numba functions."""

from ..vectors import write_bits
from .engine import CompiledNet, Pruning
from .game import CompiledGame, Position
from .rules import UNFINISHED, Rules
from .selfplay import CompiledSelfPlay

__all__ = [
    "UNFINISHED",
    "CompiledGame",
    "CompiledNet",
    "CompiledSelfPlay",
    "Position",
    "Pruning",
    "Rules",
    "write_bits",
]
