"""Alpha-beta search and self-play for any game whose rules are Numba functions."""

from ...compiler.jit import popcount
from ..alpha_beta_engine import Pruning
from ..vectors import write_bits
from .board import Board
from .engine import CompiledNet
from .game import CompiledGame, Position
from .mcts import Mcts
from .rules import UNFINISHED, Rules
from .selfplay import CompiledSelfPlay

__all__ = [
    "UNFINISHED",
    "Board",
    "CompiledGame",
    "CompiledNet",
    "CompiledSelfPlay",
    "Mcts",
    "Position",
    "Pruning",
    "Rules",
    "popcount",
    "write_bits",
]
