"""The distinct results of a whole turn.

Checkers are moved from the rear forwards. That loses no result, and for a double it reaches each
only once; other rolls repeat one only when a checker uses both dice or is borne off.
"""

import functools
from typing import NamedTuple

import numpy as np

from ....errors import UserError
from ...compiler.jit import highest_bit, inline, int64, kernel, subroutine
from .board import BAR, HOME, MOVER, OFF, OTHER, POINTS, SHAPE, Dice, check_dice
from .vectors import copy_side, holding, mirrored, word

MAX_RESULTS = 3060
"""Four moves shared among fifteen checkers: 18 choose 4."""
WHOLE_TURN, HALF_TURN = 4, 2
"""Limits on the checker moves of a turn. Only a double can be cut short by `HALF_TURN`."""
_STEP_BITS, _DIE_BITS = 8, 3


class Results(NamedTuple):
    """The N ways to play a roll. A roll that cannot be played has one result, of no steps."""

    boards: np.ndarray  # uint8 [N, 2, 32], with the opponent on roll
    plays: np.ndarray  # int64 [N], one way to reach each, for `steps_of`


class Step(NamedTuple):
    """One checker moved by one die."""

    source: int
    die: int
    target: int


@functools.lru_cache(1 << 16)
def steps_of(play: int) -> tuple[Step, ...]:
    """The checker moves of a packed play, in an order in which they are legal."""
    packed = int(play).to_bytes(WHOLE_TURN, "big").lstrip(b"\0")
    moves = (divmod(step, 1 << _DIE_BITS) for step in packed)
    return tuple(Step(source, die, max(source - die, OFF)) for source, die in moves)


def legal_results(board: np.ndarray, dice: Dice, limit: int = WHOLE_TURN) -> Results:
    """Every distinct result of `dice` on a valid, unfinished board."""
    check_dice(dice)
    boards, plays = np.empty((MAX_RESULTS, *SHAPE), np.uint8), np.empty(MAX_RESULTS, np.int64)
    count = generate(board.copy(), int(dice[0]), int(dice[1]), limit, boards, plays, 0)
    return Results(boards[:count].copy(), plays[:count].copy())


def play_to(board: np.ndarray, dice: Dice, result: np.ndarray) -> int:
    """A play that leads to `result`; `UserError` if none does."""
    boards, plays = legal_results(board, dice)
    for play in plays[(boards == result).all(axis=(1, 2))]:
        return int(play)
    raise UserError("no legal move leads to that board")


@inline
def _open_points(board: np.ndarray) -> int:
    return POINTS & ~mirrored(holding(board[OTHER], 2))


@inline
def _sources(mine: int, open_points: int, die: int) -> int:
    """The mask of places from which `die` can be played, given the mask of those occupied."""
    mine &= ~(1 << OFF)
    movable = (1 << BAR if mine >> BAR else mine) & open_points << die
    if mine and mine >> HOME + 1 == 0:
        movable |= mine & 1 << min(die, highest_bit(mine))
    return movable


@inline
def _move(board: np.ndarray, source: int, die: int) -> int:
    """Move a checker, and tell whether it hit (1) or not (0)."""
    target = max(source - die, OFF)
    hit = int64(board[OTHER, BAR - target]) if target != OFF else 0
    board[MOVER, source] -= 1
    board[MOVER, target] += 1
    board[OTHER, BAR - target] -= hit
    board[OTHER, BAR] += hit
    return hit


@inline
def _take_back(board: np.ndarray, source: int, die: int, hit: int) -> None:
    target = max(source - die, OFF)
    board[MOVER, source] += 1
    board[MOVER, target] -= 1
    board[OTHER, BAR - target] += hit
    board[OTHER, BAR] -= hit


@inline
def _then(play: int, source: int, die: int) -> int:
    return play << _STEP_BITS | source << _DIE_BITS | die


@inline
def _record(board: np.ndarray, play: int, boards: np.ndarray, plays: np.ndarray, end: int) -> int:
    copy_side(boards[end, MOVER], board[OTHER])
    copy_side(boards[end, OTHER], board[MOVER])
    plays[end] = play
    return end + 1


@inline
def _is_listed(board: np.ndarray, boards: np.ndarray, start: int, end: int) -> bool:
    for listed in range(start, end):
        difference = 0
        for index in range(4):
            difference |= word(boards[listed, OTHER], index) ^ word(board[MOVER], index)
            difference |= word(boards[listed, MOVER], index) ^ word(board[OTHER], index)
        if difference == 0:
            return True
    return False


@subroutine
def _repeat_die(
    board: np.ndarray,
    die: int,
    moves: int,
    allowed: int,
    play: int,
    boards: np.ndarray,
    plays: np.ndarray,
    end: int,
) -> int:
    """Record each way to play `die` exactly `moves` times, from the places in `allowed`."""
    if moves == 0:
        return _record(board, play, boards, plays, end)
    sources = _sources(holding(board[MOVER], 1), _open_points(board), die) & allowed
    while sources:
        source = highest_bit(sources)
        sources ^= 1 << source
        hit = _move(board, source, die)
        ahead, longer = (2 << source) - 1, _then(play, source, die)
        end = _repeat_die(board, die, moves - 1, ahead, longer, boards, plays, end)
        _take_back(board, source, die, hit)
    return end


@inline
def _both_dice(
    board: np.ndarray, high: int, low: int, boards: np.ndarray, plays: np.ndarray, start: int
) -> int:
    open_points, mine, end = _open_points(board), holding(board[MOVER], 1), start
    for die, other_die in ((high, low), (low, high)):
        firsts = _sources(mine, open_points, die)
        while firsts:
            first = highest_bit(firsts)
            firsts ^= 1 << first
            first_hit = _move(board, first, die)
            ahead = (1 << first + (die == high)) - 1  # two from one point: in one order only
            seconds = _sources(holding(board[MOVER], 1), open_points, other_die) & ahead
            while seconds:
                second = highest_bit(seconds)
                seconds ^= 1 << second
                second_hit = _move(board, second, other_die)
                may_repeat = second == first - die or second <= other_die or first <= die
                if not (may_repeat and _is_listed(board, boards, start, end)):
                    play = _then(_then(0, first, die), second, other_die)
                    end = _record(board, play, boards, plays, end)
                _take_back(board, second, other_die, second_hit)
            _take_back(board, first, die, first_hit)
    return end


@kernel
def generate(
    board: np.ndarray,
    die: int,
    other_die: int,
    limit: int,
    boards: np.ndarray,
    plays: np.ndarray,
    start: int,
) -> int:
    """Write the results of a roll from index `start`, and return the index after the last.

    `board` is changed meanwhile, and restored. With a `limit` of 0 the one result is a pass.
    """
    high, low, end = max(die, other_die), min(die, other_die), start
    anywhere, no_steps = int64(-1), int64(0)
    moves = limit
    if high != low and limit:
        end, moves = _both_dice(board, high, low, boards, plays, start), 1
        if not _sources(holding(board[MOVER], 1), _open_points(board), high):
            high = low  # a lone die must be the higher one, if that can be played
    while end == start:
        end = _repeat_die(board, high, moves, anywhere, no_steps, boards, plays, start)
        moves -= 1
    return end


@kernel
def count_orders(board: np.ndarray, die: int, moves: int) -> int:
    """The ways to play `die` as often as it goes, up to `moves` times, counting every order."""
    sources = _sources(holding(board[MOVER], 1), _open_points(board), die) if moves else 0
    orders = 0
    while sources:
        source = highest_bit(sources)
        sources ^= 1 << source
        hit = _move(board, source, die)
        orders += count_orders(board, die, moves - 1)
        _take_back(board, source, die, hit)
    return max(orders, 1)
