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


class _Block(NamedTuple):
    labels: Sequence[object]  # empty for a single feature
    limit: int
    typical: float


_PLACES = range(1, SIZE + 1)
_LINES = _PLACES[1:]  # the first line is always empty between rounds
_CELLS = [f"{row}_{column}" for row in _PLACES for column in _PLACES]
_GROUPS = [f"{kind}_{place}" for kind in ("row", "column", "colour") for place in _PLACES]

_SIDE_BLOCKS = {
    # The board as it stands.
    "wall": _Block(_CELLS, 1, 1),
    "points": _Block(_CELLS, 10, 2.5),
    "holds_3": _Block(_GROUPS, 1, 1),
    "holds_4": _Block(_GROUPS, 1, 1),
    "room": _Block(COLOURS, 15, 7),
    "low_score": _Block((), LOW_SCORE, 2),
    # The lines that are begun.
    "line": _Block([f"{line}_{colour}" for line in _LINES for colour in COLOURS], 1, 1),
    "line_tiles": _Block([f"{line}_{n}" for line in _LINES for n in range(1, line)], 1, 1),
    "line_points": _Block(_LINES, 10, 3),
    "line_column": _Block(_LINES, 3, 1),
    "line_colour": _Block(_LINES, 3, 1),
    "line_shortage": _Block(_LINES, MAX_SHORTAGE, 6),
    "line_rivalry": _Block(_LINES, 10, 1.5),
    "lines_begun": _Block((), 4, 2),
    "lines_missing": _Block((), 10, 4),
    "lines_points": _Block((), 40, 5),
    "lines_bonus": _Block((), 68, 5),
    # The chances of filling each line in the next round.
    "line_chance": _Block(_LINES, CERTAIN, 5),
    "row_chance": _Block(_PLACES, CERTAIN, 5),
    "row_chances": _Block(_PLACES, SIZE * CERTAIN, 12),
    "row_gain": _Block(_PLACES, 54, 9),
    "colour_gain": _Block(COLOURS, 54, 9),
    "rows_gain": _Block((), 255, 25),
    "colours_gain": _Block((), 255, 25),
    "row_completion": _Block(_PLACES, CERTAIN, 4),
    "column_completion": _Block(_PLACES, CERTAIN, 3),
    "colour_completion": _Block(COLOURS, CERTAIN, 2),
    "ending": _Block((), CERTAIN, 6),
    "expected_bonus": _Block((), 170, 14),
    # Tiles that it may be left with.
    "excess": _Block(COLOURS, 40, 5),
    "overflow": _Block((), 20, 6),
    "greatest_overflow": _Block((), 40, 7),
    "refused": _Block((), 20, 4),
    # A greedy plan for the next round.
    "plan_points": _Block(_PLACES, 10, 4),
    "plan_total": _Block((), 50, 12),
    "plan_bonus": _Block((), 85, 9),
    "plan_rows": _Block((), SIZE, 1.5),
    "plan_spare": _Block((), 13, 5),
}
_SHARED_BLOCKS = {
    "round": _Block(range(FIRST_ROUND, LAST_ROUND + 1), 1, 1),
    "next": _Block(COLOURS, 20 * QUARTERS, 9),
    "ahead": _Block((), MAX_LEAD, 12),
    "behind": _Block((), MAX_LEAD, 12),
}


def _fields(blocks: dict[str, _Block]) -> list[tuple[str, str, tuple[int, ...]]]:
    return [
        (name, "u1", (len(block.labels),) if block.labels else ()) for name, block in blocks.items()
    ]


def _inputs(prefix: str, blocks: dict[str, _Block]) -> list[tuple[str, int, float]]:
    inputs = []
    for name, (labels, limit, typical) in blocks.items():
        names = [f"{name}_{label}" for label in labels] or [name]
        inputs += [(prefix + each, limit, typical) for each in names]
    return inputs


SIDE = np.dtype(_fields(_SIDE_BLOCKS))
ROW = np.dtype([("sides", SIDE, 2), *_fields(_SHARED_BLOCKS)])
"""The features as a record. Side 0 starts the next round."""
WIDTH = ROW.itemsize
_INPUTS = _inputs("own_", _SIDE_BLOCKS) + _inputs("other_", _SIDE_BLOCKS)
_LABELS, _LIMITS, _TYPICAL = zip(*_INPUTS, *_inputs("", _SHARED_BLOCKS), strict=True)
ROUND_END = FeatureSet("azul", "round_end", _LABELS, _LIMITS, _TYPICAL)
