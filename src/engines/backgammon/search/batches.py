"""The compiled half of the search: from rolls to feature rows, and from outputs to best moves.

A job is a board and a roll. `expand` lists the results of many jobs and asks for those that are
not in the cache; when the answers are in, `select` keeps the best of each job.
Shapes: C results in a batch, S slots in the cache, F features.
"""

from typing import NamedTuple

import numpy as np

from ...jit import inline, int64, kernel
from ..features import encode_board
from ..rules.board import BAR, MOVER, OTHER, SHAPE
from ..rules.moves import MAX_RESULTS, generate
from ..rules.vectors import copy_side, word
from .bearoff import BearoffTable
from .values import EQUITY, NODES, VALUE_WIDTH, write_estimate, write_known, write_opposite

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
    slots: np.ndarray  # int64 [C], where the cache has or will have each one's value
    ends: np.ndarray  # int64 [C], by job: the index after its last result
    rows: np.ndarray  # uint8 [C, F], what the network is asked
    asked: np.ndarray  # int64 [C], by row: its result

    @classmethod
    def around(cls, rows: np.ndarray) -> "Batch":
        plays, slots, ends, asked = np.empty((4, len(rows)), np.int64)
        return cls(np.empty((len(rows), *SHAPE), np.uint8), plays, slots, ends, rows, asked)


class Moves(NamedTuple):
    """M moves of some jobs, job after job and best first."""

    jobs: np.ndarray  # int64 [M]
    boards: np.ndarray  # uint8 [M, 2, 32], the results, opponent on roll
    plays: np.ndarray  # int64 [M]
    values: np.ndarray  # float32 [M, 8], for the side that moved

    @classmethod
    def empty(cls, size: int) -> "Moves":
        jobs, plays = np.empty((2, size), np.int64)
        values = np.empty((size, VALUE_WIDTH), np.float32)
        return cls(jobs, np.empty((size, *SHAPE), np.uint8), plays, values)

    def take(self, which: np.ndarray | slice) -> "Moves":
        return Moves(self.jobs[which], self.boards[which], self.plays[which], self.values[which])

    def starts(self) -> np.ndarray:
        """The index of each job's best move."""
        return np.flatnonzero(np.diff(self.jobs, prepend=-1))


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
def expand(
    boards: np.ndarray,
    dice: np.ndarray,
    first_job: int,
    limit: int,
    enough: int,
    batch: Batch,
    cache: Cache,
    table: BearoffTable,
) -> tuple[int, int, int]:
    """Take jobs until `batch` has `enough` results. Gives the numbers of jobs, results and rows."""
    slots = len(cache.values)
    jobs = end = rows = int64(0)
    while first_job + jobs < len(boards) and end < enough:
        job, start = first_job + jobs, end
        die, other_die = int64(dice[job, 0]), int64(dice[job, 1])
        end = generate(boards[job], die, other_die, limit, batch.boards, batch.plays, start)
        batch.ends[jobs] = end
        jobs += 1
        for result in range(start, end):
            board = batch.boards[result]
            key = _key(board)
            entry = cache.entries[key & slots - 1]
            # The older half of the ring may be written again before this batch is read.
            if entry[_KEY] != key or cache.issued[0] - entry[_TICKET] > slots // 2:
                entry[_KEY], entry[_TICKET] = key, cache.issued[0]
                cache.issued[0] += 1
                if not write_known(board, table, cache.values[entry[_TICKET] & slots - 1]):
                    encode_board(board, batch.rows[rows])
                    batch.asked[rows] = result
                    rows += 1
            batch.slots[result] = entry[_TICKET] & slots - 1
    return jobs, end, rows


@inline
def _is_better(batch: Batch, cache: Cache, one: int, other: int) -> bool:
    """Ties go to the greater board, mover first and `OFF` first, so to bearing off."""
    his, his_other = (
        cache.values[batch.slots[one], EQUITY],
        cache.values[batch.slots[other], EQUITY],
    )
    if his != his_other:
        return his < his_other
    for side in (OTHER, MOVER):
        for place in range(BAR + 1):
            if batch.boards[one, side, place] != batch.boards[other, side, place]:
                return batch.boards[one, side, place] > batch.boards[other, side, place]
    return False


@kernel
def select(
    batch: Batch,
    first_job: int,
    jobs: int,
    outputs: np.ndarray,
    cache: Cache,
    keep: int,
    kept: Moves,
) -> int:
    """Store the network's `outputs`, write each job's `keep` best moves, and give their number.

    The nodes of all a job's results are booked to its best move.
    """
    for row in range(len(outputs)):
        result = batch.asked[row]
        write_estimate(batch.boards[result], outputs[row], cache.values[batch.slots[result]])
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
            write_opposite(cache.values[batch.slots[result]], kept.values[total])
            kept.values[total, NODES] = 0 if rank else batch.ends[job] - start
            total += 1
        start = batch.ends[job]
    return total
