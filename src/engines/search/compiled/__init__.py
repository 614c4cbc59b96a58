"""Alpha-beta search and self-play for any game whose rules are Numba functions."""

from .engine import CompiledNet, Pruning
from .game import CompiledGame, Position
from .rules import UNFINISHED, Rules
from .selfplay import CompiledSelfPlay
from .vectors import write_bits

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
