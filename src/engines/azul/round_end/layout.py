"""The `round_end` features: their names and limits, and the record that compiled code fills.

docs/azul-networks.md says what each block means.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...inference.features import FeatureSet
from ..rules.state import COLOURS, SIZE

QUARTERS = 4
"""A deal's expected tiles are counted in quarters."""
CERTAIN = 8
"""Chances are counted in eighths."""
MAX_LEAD, MAX_SHORTAGE, LOW_SCORE = 20, 16, 6
FIRST_ROUND, LAST_ROUND = 2, 6


class Block(NamedTuple):
    labels: Sequence[object]  # empty for a single feature
    limit: int
    typical: float


_PLACES = range(1, SIZE + 1)
LINES = _PLACES[1:]  # the first line is always empty between rounds
CELLS = [f"{row}_{column}" for row in _PLACES for column in _PLACES]
GROUPS = [f"{kind}_{place}" for kind in ("row", "column", "colour") for place in _PLACES]

_SIDE_BLOCKS = {
    # The board as it stands.
    "wall": Block(CELLS, 1, 1),
    "points": Block(CELLS, 10, 2.5),
    "holds_3": Block(GROUPS, 1, 1),
    "holds_4": Block(GROUPS, 1, 1),
    "room": Block(COLOURS, 15, 7),
    "low_score": Block((), LOW_SCORE, 2),
    # The lines that are begun.
    "line": Block([f"{line}_{colour}" for line in LINES for colour in COLOURS], 1, 1),
    "line_tiles": Block([f"{line}_{n}" for line in LINES for n in range(1, line)], 1, 1),
    "line_points": Block(LINES, 10, 3),
    "line_column": Block(LINES, 3, 1),
    "line_colour": Block(LINES, 3, 1),
    "line_shortage": Block(LINES, MAX_SHORTAGE, 6),
    "line_rivalry": Block(LINES, 10, 1.5),
    "lines_begun": Block((), 4, 2),
    "lines_missing": Block((), 10, 4),
    "lines_points": Block((), 40, 5),
    "lines_bonus": Block((), 68, 5),
    # The chances of filling each line in the next round.
    "line_chance": Block(LINES, CERTAIN, 5),
    "row_chance": Block(_PLACES, CERTAIN, 5),
    "row_chances": Block(_PLACES, SIZE * CERTAIN, 12),
    "row_gain": Block(_PLACES, 54, 9),
    "colour_gain": Block(COLOURS, 54, 9),
    "rows_gain": Block((), 255, 25),
    "colours_gain": Block((), 255, 25),
    "row_completion": Block(_PLACES, CERTAIN, 4),
    "column_completion": Block(_PLACES, CERTAIN, 3),
    "colour_completion": Block(COLOURS, CERTAIN, 2),
    "ending": Block((), CERTAIN, 6),
    "expected_bonus": Block((), 170, 14),
    # Tiles that it may be left with.
    "excess": Block(COLOURS, 40, 5),
    "overflow": Block((), 20, 6),
    "greatest_overflow": Block((), 40, 7),
    "refused": Block((), 20, 4),
    # A greedy plan for the next round.
    "plan_points": Block(_PLACES, 10, 4),
    "plan_total": Block((), 50, 12),
    "plan_bonus": Block((), 85, 9),
    "plan_rows": Block((), SIZE, 1.5),
    "plan_spare": Block((), 13, 5),
}
_SHARED_BLOCKS = {
    "round": Block(range(FIRST_ROUND, LAST_ROUND + 1), 1, 1),
    "next": Block(COLOURS, 20 * QUARTERS, 9),
    "ahead": Block((), MAX_LEAD, 12),
    "behind": Block((), MAX_LEAD, 12),
}


def record_fields(blocks: dict[str, Block]) -> list[tuple[str, str, tuple[int, ...]]]:
    return [
        (name, "u1", (len(block.labels),) if block.labels else ()) for name, block in blocks.items()
    ]


def inputs_of(prefix: str, blocks: dict[str, Block]) -> list[tuple[str, int, float]]:
    inputs = []
    for name, (labels, limit, typical) in blocks.items():
        names = [f"{name}_{label}" for label in labels] or [name]
        inputs += [(prefix + each, limit, typical) for each in names]
    return inputs


SIDE = np.dtype(record_fields(_SIDE_BLOCKS))
ROW = np.dtype([("sides", SIDE, 2), *record_fields(_SHARED_BLOCKS)])
"""The features as a record. Side 0 starts the next round."""
WIDTH = ROW.itemsize
_INPUTS = inputs_of("own_", _SIDE_BLOCKS) + inputs_of("other_", _SIDE_BLOCKS)
_LABELS, _LIMITS, _TYPICAL = zip(*_INPUTS, *inputs_of("", _SHARED_BLOCKS), strict=True)
ROUND_END = FeatureSet("azul", "round_end", _LABELS, _LIMITS, _TYPICAL)
