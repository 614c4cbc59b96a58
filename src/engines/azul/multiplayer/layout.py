"""The `multiplayer` features: their names and limits, and the record that compiled code fills.

They describe one seat, whether or not it is to move. docs/azul-multiplayer.md explains them.
"""

import numpy as np

from ...inference.features import FeatureSet
from ..outlook import SIDE_INPUTS
from ..round_end.layout import (
    CELLS,
    GROUPS,
    LAST_ROUND,
    LINES,
    LOW_SCORE,
    QUARTERS,
    Block,
    inputs_of,
    record_fields,
)
from ..rules.state import COLOURS, DEALT, FACTORY_TILES, FLOOR_SLOTS, MAX_FACTORIES, MAX_SEATS, SIZE

MAX_TURNS = 4
_PLACES, _RIVALS = range(1, SIZE + 1), MAX_SEATS - 1

_WALL_BLOCKS = {  # of the scored-now wall
    "wall": Block(CELLS, 1, 1),
    "holds_2": Block(GROUPS, 1, 1),
    "holds_3": Block(GROUPS, 1, 1),
    "holds_4": Block(GROUPS, 1, 1),
}
_BLOCKS = {
    # The rest of the board.
    "line": Block([f"{line}_{colour}" for line in LINES for colour in COLOURS], 1, 1),
    "line_full": Block(_PLACES, 1, 1),
    "floor": Block((), FLOOR_SLOTS, 2),
    "low_score": Block((), LOW_SCORE, 2),
    "token": Block((), 1, 1),
    # The colour of each unfinished line.
    "line_supply": Block(LINES, 20, 3),
    "line_one_take": Block(LINES, 20, 2),
    "line_next": Block(LINES, QUARTERS * DEALT, 12),
    "line_rivalry": Block(LINES, 10 * _RIVALS, 2),
    "line_column": Block(LINES, 4, 2),
    # The table, and the seat's turns at it.
    "table": Block(COLOURS, 20, 4),
    "centre": Block(COLOURS, 20, 2),
    "next": Block(COLOURS, QUARTERS * DEALT, 9),
    "takes": Block((), FACTORY_TILES * MAX_FACTORIES, 8),
    "factories": Block((), MAX_FACTORIES, 3),
    "token_in_centre": Block((), 1, 1),
    "wait": Block(range(MAX_SEATS), 1, 1),
    "turns": Block(range(MAX_TURNS + 1), 1, 1),
    # The game.
    "four_seats": Block((), 1, 1),
    "round": Block(range(1, LAST_ROUND + 1), 1, 1),
    "between_rounds": Block((), 1, 1),
    "ends": Block((), 1, 1),
    "rivals_near_end": Block((), _RIVALS, 1),
    "rivals_can_end": Block((), _RIVALS, 1),
}

_OUTLOOK = [  # two of them count tiles of all colours, of which this table holds more
    (label, FACTORY_TILES * MAX_FACTORIES if label in ("excess", "overflow") else limit, typical)
    for label, limit, typical in SIDE_INPUTS
]

WALL_PART = np.dtype(record_fields(_WALL_BLOCKS))
ROW = np.dtype([("now", WALL_PART), ("outlook", "u1", len(SIDE_INPUTS)), *record_fields(_BLOCKS)])
WIDTH = ROW.itemsize
_INPUTS = [*inputs_of("", _WALL_BLOCKS), *_OUTLOOK, *inputs_of("", _BLOCKS)]
_LABELS, _LIMITS, _TYPICAL = zip(*_INPUTS, strict=True)
MULTIPLAYER = FeatureSet("azul", "multiplayer", _LABELS, _LIMITS, _TYPICAL)
