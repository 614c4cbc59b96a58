"""What the floor knows of a position, and the constraints that it writes its rules in.

More points never make a hand unfit for one of the floor's rules. So a constraint is a *row*: for
each shape, the fewest high-card points that meet it. Rows live in the plan `p`, and go by number.
Strains run from spades, with no-trump last.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ....compiler.jit import Record, inline, int64, subroutine
from ...hand_sets import valuation
from ...hand_sets.constraints import SHAPES
from ...hand_sets.reading import DISTRIBUTION, FIGURES_SHAPE, HIGH, LOW, MEAN, POINTS
from ...laws.auction import STRAINS_FROM_SPADES

SPADES, HEARTS, DIAMONDS, CLUBS, NOTRUMP, HIGH_CARDS = map(int64, range(6))
"""In place of a strain, `HIGH_CARDS` counts no distribution."""
ANY, NEVER = int64(0), int64(1)
"""The first two rows."""
NO_HAND = 63
"""More points than any hand has."""

SHAPE_COUNT = len(SHAPES)
MOST_RULES = 96
CODE, HONOURS, MAY, MUST = range(4)
"""The fields of a rule. `MAY` and `MUST` are rows, which mean what they do in a `Constraint`."""
_MOST_ROWS = 512  # a position that reached every rule would make fewer
PLAN = np.dtype(
    [
        ("rows", np.uint8, (_MOST_ROWS, SHAPE_COUNT)),
        ("row_count", np.int64),
        ("too_many", np.uint8, SHAPE_COUNT),  # the points from which the caller can have no hand
        ("best_score", np.float64, SHAPE_COUNT),
        ("best_strain", np.uint8, SHAPE_COUNT),
        ("me", np.float64, FIGURES_SHAPE),
        ("partner", np.float64, FIGURES_SHAPE),
        ("partners_share", np.float64),  # as in `Outlook`
        ("partners_mean", np.float64),
        ("level", np.int64),  # from here to `needs_stopper`, as in `Facts`
        ("strain", np.int64),
        ("doubled", np.bool_),
        ("ours", np.bool_),
        ("in_game", np.bool_),
        ("vulnerable", np.bool_),
        ("game_forced", np.bool_),
        ("forced", np.bool_),
        ("partner_acted", np.bool_),
        ("partner_alerted", np.bool_),
        ("partner_doubled", np.bool_),
        ("needs_stopper", np.bool_),
        ("theirs", np.uint8, 5),  # by strain, 1 if it is one of their suits
        ("their_trumps", np.float64),  # the fewest cards that they have in the contract's suit
        ("fit", np.int64, 4),  # by suit: the row of hands with eight trumps in their best suit
        ("game_values", np.int64),  # a row
        ("free", np.int64),  # bits by call: those that are legal and have no other meaning here
        ("forcing", np.int64),  # bits by call: those that are left to the floor's forcing rules
        ("rules", np.int64, (MOST_RULES, 4)),
        ("rule_count", np.int64),
    ],
    align=True,
)

_LENGTHS = np.ascontiguousarray(SHAPES.T, np.uint8)
_QUARTERS = np.array(
    [4 * valuation.distribution[strain].values for strain in STRAINS_FROM_SPADES]
    + [np.zeros(SHAPE_COUNT)],
    np.float32,
)
_NEEDED = np.array(
    [[valuation.needed(level, strain) for strain in STRAINS_FROM_SPADES] for level in range(1, 9)]
)
_FIXED = (valuation.shortest >= 1, valuation.shortest <= 1, ~valuation.semi_balanced)
NO_VOID, SHORT_SUIT, SHAPELY = map(int64, range(2, 2 + len(_FIXED)))
FIXED_ROWS = 2 + len(_FIXED)


def new_plan() -> np.ndarray:
    """An array of one plan, with its fixed rows written."""
    plans = np.zeros(1, PLAN)
    rows = plans["rows"][0]
    rows[NEVER] = NO_HAND
    rows[2:FIXED_ROWS] = [np.where(shapes.may, 0, NO_HAND) for shapes in _FIXED]
    return plans


@intrinsic
def _never_inline(typing_context: Any) -> Any:
    """Keep the calling function whole. A copy of a loop for each rule takes seconds to compile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.function.attributes.discard("alwaysinline")  # inherited from an `inline` caller
        builder.function.attributes.add("noinline")

    return types.none(), generate


@inline
def needed(level: int, strain: int) -> float:
    return _NEEDED[level - 1, strain]


@inline
def for_notrump(p: Record, level: int) -> float:
    """`needed`, and more when the opponents have a suit to run."""
    return needed(level, NOTRUMP) + 0.5 * p.needs_stopper


@inline
def lowest_level(p: Record, strain: int) -> int:
    """The lowest level at which `strain` can be bid."""
    outranks = p.strain != NOTRUMP and (strain == NOTRUMP or strain < p.strain)
    return p.level if outranks else p.level + 1


@inline
def is_major(strain: int) -> bool:
    return strain <= HEARTS


@inline
def fewest(figures: np.ndarray, suit: int) -> int:
    """The cards in `suit` that a player has, unless unusually short."""
    return int(figures[1 + suit, LOW])


@inline
def most(figures: np.ndarray, suit: int) -> int:
    return int(figures[1 + suit, HIGH])


@inline
def supported(p: Record, suit: int) -> bool:
    """Partner has shown length in `suit`, as opposed to not being short in it."""
    return fewest(p.partner, suit) >= 3 and p.partner_acted


@subroutine
def _keep_row(p: Record) -> int:
    """The number of the row just written, or `NEVER` if the caller can have no hand in it."""
    _never_inline()
    row, reached = p.rows[p.row_count], False
    for shape in range(SHAPE_COUNT):
        reached |= row[shape] < p.too_many[shape]
    if not reached:
        return NEVER
    p.row_count += 1
    return p.row_count - 1


@subroutine
def both(p: Record, first: int, second: int) -> int:
    _never_inline()
    if first == NEVER or second == ANY:
        return first
    if second == NEVER or first == ANY:
        return second
    row, one, other = p.rows[p.row_count], p.rows[first], p.rows[second]
    for shape in range(SHAPE_COUNT):
        row[shape] = max(one[shape], other[shape])
    return _keep_row(p)


@subroutine
def either(p: Record, first: int, second: int) -> int:
    _never_inline()
    if first == ANY or second == NEVER:
        return first
    if second == ANY or first == NEVER:
        return second
    row, one, other = p.rows[p.row_count], p.rows[first], p.rows[second]
    for shape in range(SHAPE_COUNT):
        row[shape] = min(one[shape], other[shape])
    return _keep_row(p)


@subroutine
def other_shapes(p: Record, shapes: int) -> int:
    """The hands outside a row that asks for no points."""
    _never_inline()
    row, given = p.rows[p.row_count], p.rows[shapes]
    for shape in range(SHAPE_COUNT):
        row[shape] = 0 if given[shape] else NO_HAND
    return _keep_row(p)


@subroutine
def cards(p: Record, suit: int, count: int) -> int:
    """At least `count` cards in `suit`."""
    _never_inline()
    if count <= 0:
        return ANY
    row, held, least = p.rows[p.row_count], _LENGTHS[suit], np.uint8(count)
    for shape in range(SHAPE_COUNT):
        row[shape] = 0 if held[shape] >= least else NO_HAND
    return _keep_row(p)


@subroutine
def no_shorter(p: Record, suit: int, other: int) -> int:
    _never_inline()
    row, held, rival = p.rows[p.row_count], _LENGTHS[suit], _LENGTHS[other]
    for shape in range(SHAPE_COUNT):
        row[shape] = 0 if held[shape] >= rival[shape] else NO_HAND
    return _keep_row(p)


@subroutine
def _worth(p: Record, strain: int, discount: float, total: float) -> int:
    """High cards, less the share `discount` of them, and distribution come to `total`."""
    _never_inline()
    quarters, row, extras = np.float32(np.rint(4 * total)), p.rows[p.row_count], _QUARTERS[strain]
    hcp_a_quarter = np.float32(1 / (4 - 4 * discount) if discount < 1 else NO_HAND)
    for shape in range(SHAPE_COUNT):
        rounded_up = np.int32((quarters - extras[shape]) * hcp_a_quarter + np.float32(0.9))
        row[shape] = min(max(rounded_up, np.int32(0)), np.int32(NO_HAND))
    return _keep_row(p)


@inline
def hcp(p: Record, count: float) -> int:
    return _worth(p, HIGH_CARDS, 0.0, count)


# The next five are those of `Outlook`.
@subroutine
def sure(p: Record, strain: int, total: float) -> int:
    return _worth(p, strain, 0.0, total - p.partner[POINTS, LOW] - p.partner[DISTRIBUTION, strain])


@subroutine
def possible(p: Record, strain: int, total: float) -> int:
    return _worth(p, strain, 0.0, total - p.partner[POINTS, HIGH] - p.partner[DISTRIBUTION, strain])


@subroutine
def likely(p: Record, strain: int, total: float) -> int:
    mine = total - p.partners_mean - p.partner[DISTRIBUTION, strain]
    return _worth(p, strain, p.partners_share, mine)


@subroutine
def enough(p: Record, strain: int, total: float) -> int:
    return both(p, likely(p, strain, total), sure(p, strain, total - 1.5))


@inline
def trumps(p: Record, suit: int, total: int) -> int:
    return cards(p, suit, total - fewest(p.partner, suit))


@subroutine
def start_ranking(p: Record) -> None:
    """Begin to find each shape's best strain. Then `rank` each strain, and ask `ranks_first`."""
    _never_inline()
    for shape in range(SHAPE_COUNT):
        p.best_score[shape] = -np.inf


@subroutine
def rank(p: Record, strain: int, bonus: float) -> None:
    """A suit scores our expected trumps plus its bonus, and no-trump its bonus alone."""
    _never_inline()
    held, scores, strains = _LENGTHS[min(strain, CLUBS)], p.best_score, p.best_strain
    partners = np.float32(p.partner[1 + strain, MEAN] + 0.3 * is_major(strain))
    weight, number = 0.0 if strain == NOTRUMP else 1.0, np.uint8(strain)
    for shape in range(SHAPE_COUNT):
        score = bonus + weight * (np.float32(held[shape]) + partners)
        best, first = scores[shape], strains[shape]  # read first, so that the loop is vectorised
        scores[shape], strains[shape] = max(score, best), number if score > best else first


@subroutine
def ranks_first(p: Record, strain: int) -> int:
    _never_inline()
    row = p.rows[p.row_count]
    for shape in range(SHAPE_COUNT):
        row[shape] = 0 if p.best_strain[shape] == np.uint8(strain) else NO_HAND
    return _keep_row(p)
