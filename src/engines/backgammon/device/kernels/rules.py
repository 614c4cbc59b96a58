"""Boards as bits, and the rules for one checker and one die.

A *mask* is an int32 whose bit p stands for place p, in the numbering of the side described. A
*side* is four masks, the binary digits of each place's count of checkers, lowest digit first. In
memory a board is eight int32: the side on roll, and then the other.
"""

import triton.language as tl

from ....inference.triton.language import constant, inline
from ...rules import board

MOVER, OTHER = constant(board.MOVER), constant(board.OTHER)
OFF, HOME, BAR = constant(board.OFF), constant(board.HOME), constant(board.BAR)
CHECKERS, POINTS = constant(board.CHECKERS), constant(board.POINTS)
DIGITS = constant(4)


@inline
def own_items(count, BLOCK: tl.constexpr):
    """This program's indices, and which of them exist. The rest repeat the last, to be loadable."""
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    return tl.minimum(index, count - 1), index < count


@inline
def popcount(mask):
    """Written out, since the interpreter has no such instruction."""
    bits = mask.to(tl.uint32)
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24).to(tl.int32)


@inline
def highest_place(mask):
    """The highest set bit, or 0 if there is none: the exponent of the mask as a float."""
    unrounded = (mask & ~(mask >> 1)) | 1  # a run of ones could round up to the next power
    return (unrounded.to(tl.float32).to(tl.int32, bitcast=True) >> 23) - 127


@inline
def mirrored(mask):
    """A mask as the other side numbers the places: bit p becomes bit 25 - p."""
    bits = mask.to(tl.uint32)
    bits = ((bits >> 1) & 0x55555555) | ((bits & 0x55555555) << 1)
    bits = ((bits >> 2) & 0x33333333) | ((bits & 0x33333333) << 2)
    bits = ((bits >> 4) & 0x0F0F0F0F) | ((bits & 0x0F0F0F0F) << 4)
    bits = ((bits >> 8) & 0x00FF00FF) | ((bits & 0x00FF00FF) << 8)
    return (((bits >> 16) | (bits << 16)) >> (31 - BAR)).to(tl.int32)


@inline
def load_side(boards, index, side):
    first = boards + (2 * index + side) * DIGITS
    return tl.load(first), tl.load(first + 1), tl.load(first + 2), tl.load(first + 3)


@inline
def store_side(boards, index, side, digits, live):
    first = boards + (2 * index + side) * DIGITS
    for digit in tl.static_range(DIGITS):
        tl.store(first + digit, digits[digit], live)


@inline
def as_columns(side):
    """A side of shape [N] as [N, 1], to meet a row of places."""
    return side[0][:, None], side[1][:, None], side[2][:, None], side[3][:, None]


@inline
def count_on(side, place):
    ones, twos = (side[0] >> place) & 1, (side[1] >> place) & 1
    return ones | (twos << 1) | (((side[2] >> place) & 1) << 2) | (((side[3] >> place) & 1) << 3)


@inline
def occupied(side):
    """The points and the bar, where they have a checker."""
    return (side[0] | side[1] | side[2] | side[3]) & ~(1 << OFF)


@inline
def made_points(side):
    return (side[1] | side[2] | side[3]) & POINTS


@inline
def blots(side):
    return side[0] & POINTS & ~made_points(side)


@inline
def open_points(other):
    """Where the mover may land, in the mover's numbering."""
    return POINTS & ~mirrored(made_points(other))


@inline
def rearmost(side):
    """The place of the checker with the farthest to go; `OFF` once all are borne off."""
    return highest_place(occupied(side))


@inline
def with_one_more(side, mask):
    to_twos = mask & side[0]
    to_fours = to_twos & side[1]
    return side[0] ^ mask, side[1] ^ to_twos, side[2] ^ to_fours, side[3] ^ (to_fours & side[2])


@inline
def with_one_fewer(side, mask):
    twos = mask & ~side[0]
    fours = twos & ~side[1]
    return side[0] ^ mask, side[1] ^ twos, side[2] ^ fours, side[3] ^ (fours & ~side[2])


@inline
def legal_sources(mover, landings, die):
    """The mask of places from which `die` can be played, with `landings` the open points."""
    mine = occupied(mover)
    must_enter = (mine >> BAR) != 0
    on_the_board = tl.where(must_enter, 1 << BAR, mine) & (landings << die)
    all_home = (mine >> (HOME + 1)) == 0
    # A die bears off from its own point, or from the rearmost if that is lower.
    bearing_off = mine & (1 << tl.minimum(die, highest_place(mine)))
    return on_the_board | tl.where(all_home, bearing_off, 0)


@inline
def after_moving(mover, source, die):
    """The mover's side, once a checker has left `source`."""
    return with_one_more(with_one_fewer(mover, 1 << source), 1 << tl.maximum(source - die, OFF))


@inline
def after_being_hit(other, source, die):
    """The other side after that move: a blot where the checker lands goes to the bar."""
    hit = blots(other) & (1 << (BAR - tl.maximum(source - die, OFF)))
    return with_one_more(with_one_fewer(other, hit), tl.where(hit != 0, 1 << BAR, 0))
