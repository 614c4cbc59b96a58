"""Sharing out the hands of a position among its rules: first the agreed ones, then the floor's."""

import numpy as np

from ...compiler.jit import array_at, kernel, subroutine
from .floor.order import write_rules
from .floor.plan import CODE, HONOURS, MAY, MUST, SHAPE_COUNT

AGREED_RULE = np.dtype([(name, np.int64) for name in ("code", "call", "idle", "may", "must")])
"""`may` and `must` are the addresses of its constraint's cells."""
OPTION = np.dtype([("code", np.int64), ("place", np.int64), ("cells", np.int64, SHAPE_COUNT)])
"""A rule that some hand reaches. `place` is an agreed rule's, or for a rule of the floor the
complement of what it asks of the honours."""
SCRATCH_OPTIONS = 2


@subroutine
def _take(taken: np.ndarray, hands: np.ndarray) -> bool:
    """Remove some cells from `hands`, and say whether any are left."""
    left = 0
    for shape in range(SHAPE_COUNT):
        hands[shape] &= ~taken[shape]
        left |= hands[shape]
    return left != 0


@subroutine
def _take_row(least: np.ndarray, hands: np.ndarray) -> bool:
    left = 0
    for shape in range(SHAPE_COUNT):
        hands[shape] &= ~(-1 << least[shape])
        left |= hands[shape]
    return left != 0


@kernel
def share_out(
    hands: np.ndarray,
    facts: np.ndarray,
    figures: np.ndarray,
    agreed: np.ndarray,
    reserved: int,
    plans: np.ndarray,
    options: np.ndarray,
) -> int:
    """Write the `options`, each with the hands that meet it and that no earlier one is sure to
    take, and return how many there are. `plans[0]` keeps the floor's rules, if they were needed."""
    # A rule of an idle convention takes its hands from `left`, but not from `unread`. Until one
    # has, the two would be equal, and `left` is not kept up.
    left, unread = options[len(options) - 1].cells, options[len(options) - 2].cells
    for shape in range(SHAPE_COUNT):
        unread[shape] = hands[shape]
    count, any_idle = 0, False
    for place in range(len(agreed)):
        rule, option, reached = agreed[place], options[count], 0
        if facts[0].legal >> rule.call & 1:
            may, cells = array_at(rule.may, SHAPE_COUNT, np.int64), option.cells
            for shape in range(SHAPE_COUNT):
                cells[shape] = may[shape] & unread[shape]
                reached |= cells[shape]
        if reached:
            option.code, option.place = rule.code, place
            count += 1
            must = array_at(rule.must, SHAPE_COUNT, np.int64)
            if rule.idle and not any_idle:
                any_idle = True
                for shape in range(SHAPE_COUNT):
                    left[shape] = unread[shape]
            if not (rule.idle or _take(must, unread)) or (any_idle and not _take(must, left)):
                return count

    p = plans[0]
    write_rules(p, facts[0], figures, unread, reserved)
    for place in range(p.rule_count):
        fields, option, reached = p.rules[place], options[count], 0
        least, cells = p.rows[fields[MAY]], option.cells
        for shape in range(SHAPE_COUNT):
            cells[shape] = unread[shape] & -1 << least[shape]
            reached |= cells[shape]
        if reached:
            option.code, option.place = fields[CODE], ~fields[HONOURS]
            count += 1
            surely = p.rows[fields[MUST]]
            if not _take_row(surely, unread) or (any_idle and not _take_row(surely, left)):
                break
    return count
