"""The compiled half of the search: from rolls to feature rows, and from outputs to best moves.

A job is a board and a roll. `list_results` lists the results of many jobs, and `ask` encodes those
that are not in the cache. When the answers are in, `gather` gives each result its value, and
`select` keeps the best of each job.
Shapes: C results in a batch, S slots in the cache, F features.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import inline, int64, kernel
from ..features import encode_board
from ..rules.board import BAR, MOVER, OTHER, SHAPE
from ..rules.moves import MAX_RESULTS, generate
from ..rules.vectors import copy_side, word
from .values import (
    CUBEFUL_WIDTH,
    EQUITY,
    NODES,
    VALUE_WIDTH,
    BearoffTable,
    is_known,
    write_estimate,
    write_known,
    write_opposite,
)

_KEY, _TICKET = 0, 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MIN_SLOTS = 1 << 16


class Cache(NamedTuple):
    """Static values in a ring. A board takes its slot when it is asked for, so that it is asked
    for once, even by two batches in flight."""

    entries: np.ndarray  # int64 [S, 2], by hash: the board's key, and its ticket
    values: np.ndarray  # float32 [S, 8], by ticket
    issued: np.ndarray  # int64 [1], the next ticket

    @classmethod
    def for_batches(cls, rows: int) -> "Cache":
        slots = max(_MIN_SLOTS, 1 << (4 * (rows + MAX_RESULTS)).bit_length())
        # Unlike zeros, this touches the memory now, and not on some search's clock.
        values = np.full((slots, VALUE_WIDTH), 0, np.float32)
        return cls(np.full((slots, 2), 0, np.int64), values, np.array([slots]))

    def clear(self) -> None:
        self.issued[0] += len(self.values)


class Batch(NamedTuple):
    """The results of some jobs, job after job."""

    boards: np.ndarray  # uint8 [C, 2, 32], opponent on roll
    plays: np.ndarray  # int64 [C]
    jobs: np.ndarray  # int64 [C], counted from the batch's first
    slots: np.ndarray  # int64 [C], where the cache has or will have each one's value
    values: np.ndarray  # float32 [C, 14], for the opponent
    ends: np.ndarray  # int64 [C], by job: the index after its last result
    nodes: np.ndarray  # int64 [C], by job: its results before any were pruned
    rows: np.ndarray  # uint8 [C, F], what the network is asked
    asked: np.ndarray  # int64 [C], by row: its result

    @classmethod
    def around(cls, rows: np.ndarray) -> "Batch":
        plays, jobs, slots, ends, nodes, asked = np.empty((6, len(rows)), np.int64)
        boards = np.empty((len(rows), *SHAPE), np.uint8)
        values = np.zeros((len(rows), CUBEFUL_WIDTH), np.float32)
        return cls(boards, plays, jobs, slots, values, ends, nodes, rows, asked)


class Moves(NamedTuple):
    """M moves of some jobs, job after job and best first."""

    jobs: np.ndarray  # int64 [M]
    boards: np.ndarray  # uint8 [M, 2, 32], the results, opponent on roll
    plays: np.ndarray  # int64 [M]
    values: np.ndarray  # float32 [M, 8 or 14], for the side that moved

    @classmethod
    def empty(cls, size: int, width: int = VALUE_WIDTH) -> "Moves":
        jobs, plays = np.empty((2, size), np.int64)
        values = np.empty((size, width), np.float32)
        return cls(jobs, np.empty((size, *SHAPE), np.uint8), plays, values)

    @classmethod
    def joined(cls, parts: list["Moves"]) -> "Moves":
        """One or more lists of moves, end to end."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray | slice) -> "Moves":
        return Moves(self.jobs[which], self.boards[which], self.plays[which], self.values[which])

    def starts(self) -> np.ndarray:
        """The index of each job's best move."""
        is_first = np.ones(len(self.jobs), np.bool_)
        is_first[1:] = self.jobs[1:] != self.jobs[:-1]
        return is_first.nonzero()[0]


@inline
def _key(board: np.ndarray) -> int:
    key = np.uint64(0)
    for index in range(4):  # a count needs four bits, so both sides fit in one word
        key = (
            key ^ np.uint64(word(board[MOVER], index) << 4 | word(board[OTHER], index))
        ) * _MULTIPLIER
        key = (key ^ key >> np.uint64(32)) * _MULTIPLIER
        key ^= key >> np.uint64(29)
    return int64(key)


@kernel
def write_keys(boards: np.ndarray, keys: np.ndarray) -> None:
    """A 64-bit hash of each board."""
    for index in range(len(boards)):
        keys[index] = _key(boards[index])


@kernel
def list_results(
    boards: np.ndarray, dice: np.ndarray, limit: int, enough: int, batch: Batch
) -> tuple[int, int]:
    """Take jobs until `batch` has `enough` results. Gives the numbers of jobs and results."""
    job = end = int64(0)
    while job < len(boards) and end < enough:
        die, other_die, start = int64(dice[job, 0]), int64(dice[job, 1]), end
        end = generate(boards[job], die, other_die, limit, batch.boards, batch.plays, start)
        for result in range(start, end):
            batch.jobs[result] = job
        batch.ends[job], batch.nodes[job] = end, end - start
        job += 1
    return job, end


@kernel
def ask(batch: Batch, results: int, cache: Cache, table: BearoffTable) -> int:
    """Give each result a slot, and write rows for those that need the network; their number."""
    slots, rows = len(cache.values), 0
    for result in range(results):
        board = batch.boards[result]
        key = _key(board)
        entry = cache.entries[key & slots - 1]
        # The older half of the ring may be written again before this batch is read.
        if entry[_KEY] != key or cache.issued[0] - entry[_TICKET] > slots // 2:
            entry[_KEY], entry[_TICKET] = key, cache.issued[0]
            cache.issued[0] += 1
            if is_known(board):
                write_known(board, table, cache.values[entry[_TICKET] & slots - 1])
            else:
                encode_board(board, batch.rows[rows])
                batch.asked[rows] = result
                rows += 1
        batch.slots[result] = entry[_TICKET] & slots - 1
    return rows


@kernel
def gather(batch: Batch, results: int, outputs: np.ndarray, cache: Cache) -> None:
    """Store the network's `outputs` in the cache, and copy each result's value from there."""
    for row in range(len(outputs)):
        result = batch.asked[row]
        write_estimate(batch.boards[result], outputs[row], cache.values[batch.slots[result]])
    for result in range(results):
        for column in range(VALUE_WIDTH):
            batch.values[result, column] = cache.values[batch.slots[result], column]


@inline
def _is_better(batch: Batch, cache: Cache, one: int, other: int) -> bool:
    """Ties go by cubeless equity, and then to the greater board, which bears off more."""
    if batch.values[one, EQUITY] != batch.values[other, EQUITY]:
        return batch.values[one, EQUITY] < batch.values[other, EQUITY]
    cubeless = cache.values[batch.slots[one], EQUITY] - cache.values[batch.slots[other], EQUITY]
    if cubeless:
        return cubeless < 0
    for side in (OTHER, MOVER):
        for place in range(BAR + 1):
            if batch.boards[one, side, place] != batch.boards[other, side, place]:
                return batch.boards[one, side, place] > batch.boards[other, side, place]
    return False


@kernel
def select(batch: Batch, first_job: int, jobs: int, cache: Cache, keep: int, kept: Moves) -> int:
    """Write each job's `keep` best moves, and give their number.

    The nodes of all a job's results are booked to its best move.
    """
    ranked = batch.asked  # free again
    start = total = 0
    for job in range(jobs):
        count = 0
        for result in range(start, batch.ends[job]):
            place = count
            while place and _is_better(batch, cache, result, ranked[place - 1]):
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = result
            count = min(count + 1, keep)
        for rank in range(count):
            result = ranked[rank]
            kept.jobs[total], kept.plays[total] = first_job + job, batch.plays[result]
            copy_side(kept.boards[total, MOVER], batch.boards[result, MOVER])
            copy_side(kept.boards[total, OTHER], batch.boards[result, OTHER])
            write_opposite(batch.values[result], kept.values[total])
            kept.values[total, NODES] = 0 if rank else batch.nodes[job]
            total += 1
        start = batch.ends[job]
    return total
