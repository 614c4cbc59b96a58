"""The parts that alpha-beta searches share: the budget, the table, lines and move ordering.

A `search` is any record with the `SHARED_FIELDS`.
"""

import numpy as np

from ..compiler.jit import Record, copy_record, cpu_ns, inline, int64
from ..inference.cpu.simd import greatest_below, load
from .vectors import prefetch, set_shared_word, shared_word

MAX_DEPTH = 63
UNLIMITED = 2**62
SHARED_FIELDS = [
    ("nodes", "i8"),
    ("next_check", "i8"),  # the node count at which to look at the budget
    ("check_every", "i8"),  # nodes; reading the CPU clock is a system call
    ("max_nodes", "i8"),
    ("deadline", "i8"),  # in nanoseconds of CPU time; 0 for none
    ("stopped", "i8"),
    ("is_helper", "i8"),  # whether it only fills the table for another thread's search
    ("dismissed", "i8"),  # set by that thread, once it has its answer
    ("entries", "i8"),  # the transposition table's address
    ("entry_mask", "i8"),
    ("futility", "i8"),  # the margin for each ply, in the search's units
]

ENTRY_BYTES = 16
"""The transposition table has two int64 for a position: its key xor its data, and its data.
Threads share the table without a lock, and an entry that two wrote at once matches no key."""
AT_LEAST, AT_MOST = 1, 2  # flags: the kind of bound that `value` is; an exact value has both
SOLVED = 127  # as a depth: a deeper search would find nothing new
MAX_FUTILE_DEPTH = 8  # deeper nodes are never pruned, so that deepening solves a game in the end

FIRST_KEY = 2**31 - 1
KEY_LANES = 32
"""Sort keys are read so many at a time, so that many zeros must follow the last."""
_HISTORY_BITS = 13
MAX_HISTORY = 1 << _HISTORY_BITS


@inline
def start_budget(search: Record, nodes: int, time_ns: int, check_every: int) -> None:
    """A `time_ns` of 0 is no limit."""
    search.deadline = cpu_ns() + time_ns if time_ns else 0
    search.nodes = search.next_check = search.stopped = 0
    search.max_nodes, search.check_every = nodes, check_every


@inline
def out_of_budget(search: Record) -> bool:
    if search.nodes >= search.next_check:
        late = search.deadline != 0 and cpu_ns() >= search.deadline
        search.stopped = late or search.dismissed != 0 or search.nodes >= search.max_nodes
        search.next_check = min(search.max_nodes, search.nodes + search.check_every)
    return search.stopped != 0


@inline
def _entry_for(search: Record, key: int) -> int:
    return search.entries + ENTRY_BYTES * (key >> 36 & search.entry_mask)


@inline
def prefetch_entry(search: Record, key: int) -> None:
    prefetch(_entry_for(search, key))


@inline
def look_up(search: Record, key: int) -> tuple[bool, int, int, int, int]:
    """Whether the table has the position, and if so its value, best move, depth and flags."""
    entry = _entry_for(search, key)
    data = shared_word(entry + 8)
    found, move = shared_word(entry) ^ data == key, int64(np.int16(data >> 16))
    return found, data >> 32, move, data >> 8 & 0xFF, data & 0xFF


@inline
def store_entry(search: Record, key: int, value: int, move: int, depth: int, flags: int) -> None:
    entry, data = _entry_for(search, key), value << 32 | (move & 0xFFFF) << 16 | depth << 8 | flags
    set_shared_word(entry, key ^ data)
    set_shared_word(entry + 8, data)


@inline
def bounds_of(best: int, alpha: int, beta: int) -> int:
    """An entry's flags, for the result of a search with this window."""
    return (AT_LEAST if best > alpha else 0) | (AT_MOST if best < beta else 0)


@inline
def join_line(line: Record, move: int, rest: Record) -> None:
    line.moves[0], line.length = move, rest.length + 1
    for i in range(rest.length):
        line.moves[i + 1] = rest.moves[i]


@inline
def rank_root_move(roots: np.ndarray, index: int) -> None:
    """Move a root move up, among those before it, to its place. The last slot is spare."""
    spare = roots[len(roots) - 1]
    copy_record(spare, roots[index])
    while index > 0 and roots[index - 1].value < spare.value:
        copy_record(roots[index], roots[index - 1])
        index -= 1
    copy_record(roots[index], spare)


@inline
def next_key(keys: int, count: int, last: int) -> int:
    """The greatest of the positive int32 at address `keys` that is below `last`; 0 if none is."""
    best = 0
    for start in range(0, count, KEY_LANES):
        best = max(best, greatest_below(load(keys + 4 * start, KEY_LANES), last))
    return best


@inline
def history_bonus(depth: int) -> int:
    """What a move gains in the history table for refuting a node."""
    return 16 * min(depth * depth, 64)


@inline
def updated_history(worth: int, amount: int) -> int:
    """A history entry moved by `amount`, less so as it nears `MAX_HISTORY`."""
    return int64(worth) + amount - (int64(worth) * abs(amount) >> _HISTORY_BITS)
