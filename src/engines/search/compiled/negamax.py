"""Principal-variation search below the root, with expected values at chance events."""

import math

import numba
import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, subroutine
from ..alpha_beta import (
    AT_LEAST,
    AT_MOST,
    FIRST_KEY,
    MAX_FUTILE_DEPTH,
    SOLVED,
    bounds_of,
    join_line,
    look_up,
    next_key,
    out_of_budget,
    store_entry,
)
from . import frames
from .memory import FULL, INFINITY, MAX_PLY, NO_MOVE, PROVEN, REDUCED_MOVES, won_value
from .ordering import MOVE_MASK, record_refutation, write_keys

# Numba has no mutual recursion, so it pastes these parts of `search_child` into it.
_part_of_search_child = numba.njit(inline="always")


@inline
def _final_value(search: Record, ply: int, points: float) -> int:
    margin = int64(np.rint(points * search.units))
    if abs(margin) > FULL:
        raise ValueError("it gave more points than the game's max_points")
    if points != 0 and not search.functions.chances:  # a mean over chances needs plain points
        margin = won_value(abs(margin), ply) * int64(np.sign(points))
    return -margin if search.frames[ply].seat else margin


@inline
def _shifted(value: int, plies: int) -> int:
    """A value as seen from `plies` later. The table counts a win's plies from its own position."""
    if value > PROVEN:
        return value + plies
    return value - plies if value < -PROVEN else value


@inline
def _guess(search: Record, frame: Record) -> int:
    search.guesses += 1
    return frames.evaluate(search, frame, frames.key_of(search, frame))


@_part_of_search_child
def _search_move(search: Record, ply: int, depth: int, alpha: int, beta: int, tried: int) -> int:
    """The value of the move just made. Unless it is the first, cheaper searches may dismiss it."""
    reduction = int64(search.reductions[depth, min(tried, REDUCED_MOVES - 1)])
    high, guesses = beta if tried == 0 else alpha + 1, search.guesses
    while True:
        value = search_child(search, ply + 1, depth - 1 - reduction, alpha, high)
        if search.stopped or value <= alpha or (reduction == 0 and (high == beta or value >= beta)):
            return value
        high = high if reduction else beta
        reduction, search.guesses = 0, guesses


@_part_of_search_child
def _best_move(search: Record, ply: int, depth: int, alpha: int, beta: int, count: int) -> int:
    """Search the frame's `count` moves, which are listed, and note the result in the table."""
    frame, key = search.frames[ply], frames.key_of(search, search.frames[ply])
    found, stored, hashed, known, flags = look_up(search, key)
    stored, hashed = _shifted(stored, -ply), hashed if found else NO_MOVE
    settles = flags & (AT_LEAST if stored >= beta else AT_MOST)
    if found and beta - alpha == 1 and settles and known >= depth:
        search.guesses += known != SOLVED
        return stored
    if search.futility and depth <= MAX_FUTILE_DEPTH and beta - alpha == 1 and abs(beta) < FULL:
        guess, margin = frames.evaluate(search, frame, key), search.futility * depth
        if not alpha - margin < guess < beta + margin:
            search.guesses += 1
            return guess - margin if guess >= beta else guess + margin
    write_keys(search, frame, count, hashed)
    guesses, lowest = search.guesses, alpha
    best, best_move, last = -INFINITY, hashed, FIRST_KEY
    for tried in range(count):
        if out_of_budget(search):
            return 0
        last = next_key(frame.keys, count, last)
        if last == 0:
            break
        move, earlier = last & MOVE_MASK, search.guesses
        frames.make(search, ply, search.functions.play, move)
        value = _search_move(search, ply, depth, alpha, beta, tried)
        if search.stopped:
            return 0
        best = max(best, value)
        if value > alpha:
            alpha, best_move = value, move
            join_line(frame.line, move, search.frames[ply + 1].line)
        if value >= beta:
            record_refutation(search, frame, depth, count, last)
            search.guesses -= earlier - guesses  # the bound rests on this move alone
            break
    known = SOLVED if search.guesses == guesses else depth
    store_entry(search, key, _shifted(best, ply), best_move, known, bounds_of(best, lowest, beta))
    return best


@_part_of_search_child
def _mean(search: Record, ply: int, depth: int, alpha: int, beta: int, count: int) -> int:
    """The expected value over the frame's `count` chance events, which are listed.

    An event's window is the range in which it can still bring the mean inside ours, if the events
    that are left are as good or as bad as can be (Ballard's Star1).
    """
    frame = search.frames[ply]
    events = array_at(frame.actions, search.actions, np.int32)
    shares = array_at(frame.probabilities, search.actions, np.float64)
    total, left = 0.0, 1.0
    for i in range(count):
        if out_of_budget(search):
            return 0
        if shares[i] <= 0:
            continue
        left = max(0.0, left - shares[i])
        low = int64(np.floor(max(-FULL - 1, min(FULL, (alpha - total - left * FULL) / shares[i]))))
        high = int64(np.ceil(min(FULL + 1, max(-FULL, (beta - total + left * FULL) / shares[i]))))
        frames.make(search, ply, search.functions.play_chance, int64(events[i]))
        value = search_child(search, ply + 1, depth - 1, low, max(high, low + 1))
        total += shares[i] * value
        if value <= low:
            return min(alpha, int64(np.ceil(total + left * FULL)))
        if value >= high:
            return max(beta, int64(np.floor(total - left * FULL)))
    return int64(np.rint(total))


@subroutine
def search_child(search: Record, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The value of the state just made at `ply`. It and the window are for the parent's seat."""
    frame, functions = search.frames[ply], search.functions
    frame.line.length, sign = 0, 1
    if frame.seat != search.frames[ply - 1].seat:
        alpha, beta, sign = -beta, -alpha, -1
    points = frames.points_of(search, frame)
    if not math.isnan(points):
        return sign * _final_value(search, ply, points)
    if ply == MAX_PLY or (depth <= 0 and not functions.candidate_moves):
        return sign * _guess(search, frame)
    count = frames.list_chances(search, frame)
    if count:
        value = (
            _mean(search, ply, depth, alpha, beta, count) if depth > 0 else _guess(search, frame)
        )
        return sign * value
    count = frames.list_moves(search, frame, functions.candidate_moves or functions.legal_moves)
    if count == 1:  # a forced move takes no depth
        move = int64(array_at(frame.actions, search.actions, np.int32)[0])
        frames.make(search, ply, functions.play, move)
        value = search_child(search, ply + 1, depth, alpha, beta)
        join_line(frame.line, move, search.frames[ply + 1].line)
    elif depth > 0:
        value = _best_move(search, ply, depth, alpha, beta, count)
    else:
        value = _guess(search, frame)
    return sign * value
