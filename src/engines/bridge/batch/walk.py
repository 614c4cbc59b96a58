"""A depth-first walk through the auctions of a batch of deals.

The deals that reach a position are split by the call that each makes there, and every part becomes
a *branch*. So a position is worked out once for all its deals, and only one line is in memory.
"""

import numpy as np

from ...compiler.jit import Record, array_at, inline, kernel, subroutine
from ..hand_sets.reading import FIGURES_SHAPE, SUMS, summarise
from ..laws.holdings import HAS, STOPS
from ..rulebook.facts import ONE_CLUB, PASS, STRAIN_OF, last_bid, write_facts
from ..rulebook.floor.plan import CODE, HONOURS, MAY, MUST, SHAPE_COUNT
from ..rulebook.floor.reasons import NOT_STOPPED, STOPPED
from ..rulebook.meanings import call_of, weight_of

MOST_DEALS = 4096
_MOST_CALLS = 319  # the longest auction that the Laws allow
UNDECIDED = -1
_ACES = HAS[:, 0].astype(np.uint8)

DEAL = np.dtype(
    [
        ("holdings", np.int16, (4, 4)),  # by seat from the dealer, and suit
        ("shapes", np.int16, 4),
        ("hcps", np.int16, 4),
        ("chosen", np.int64),  # the code of its rule in the present position
        ("doubt", np.int64),  # the place of an agreed rule whose test of the honours is needed
        ("calls", np.int64),  # this and the next three describe the finished auction
        ("bid", np.int64),  # a pass if it is passed out
        ("doubles", np.int64),
        ("declarer", np.int64),
    ]
)
BRANCH = np.dtype(
    [(name, np.int64) for name in ("turn", "code", "first", "end")]
    + [("cells", np.int64, SHAPE_COUNT)]
)
"""A call that is still to be followed, with its deals as a slice of `order`, and what it shows."""
LINE = np.dtype(
    [
        ("turns", np.int64),
        ("vulnerability", np.int64),  # bits by side
        ("first", np.int64),  # the deals in the present position, as a slice of `order`
        ("end", np.int64),
        ("branch_count", np.int64),
        ("order", np.int64, MOST_DEALS),
        ("said", np.int64, _MOST_CALLS),  # codes
        # The caller's reading before each turn, so that a call is read into the row four later.
        ("cells", np.int64, (_MOST_CALLS + 4, SHAPE_COUNT)),
        ("figures", np.float64, (_MOST_CALLS + 4, *FIGURES_SHAPE)),
        ("decided", np.int64, (_MOST_CALLS, MOST_DEALS)),  # codes
        ("sums", SUMS),
    ]
)


@inline
def _is_in(cells: np.ndarray, deal: Record, seat: int) -> bool:
    return bool(cells[deal.shapes[seat]] >> deal.hcps[seat] & 1)


@kernel
def choose_agreed(lines: np.ndarray, deals: np.ndarray, agreed: np.ndarray, legal: int) -> int:
    """Give each deal the first agreed rule that it meets. Some have a `doubt` instead: move those
    to the front of the position's deals, and return how many they are."""
    line, doubts = lines[0], 0
    order, seat = line.order, line.turns % 4
    for index in range(line.first, line.end):
        deal = deals[order[index]]
        for place in range(len(agreed)):
            rule = agreed[place]
            may = array_at(rule.may, SHAPE_COUNT, np.int64)
            if legal >> rule.call & 1 and _is_in(may, deal, seat):
                if _is_in(array_at(rule.must, SHAPE_COUNT, np.int64), deal, seat):
                    deal.chosen = rule.code
                else:
                    deal.doubt, front = place, line.first + doubts
                    order[front], order[index] = order[index], order[front]
                    doubts += 1
                break
    return doubts


@subroutine
def _has_honours(holdings: np.ndarray, asked: int, their_suits: int) -> bool:
    aces, stopped = 0, True
    for suit in range(4):
        aces += _ACES[holdings[suit]]
        stopped &= STOPS[holdings[suit]] or not their_suits >> suit & 1
    if asked == STOPPED or asked == NOT_STOPPED:  # noqa: SIM109
        return stopped == (asked == STOPPED)
    return aces >= asked


@subroutine
def _choose_floor(p: Record, deal: Record, seat: int, their_suits: int) -> int:
    shape, hcp = deal.shapes[seat], deal.hcps[seat]
    for place in range(p.rule_count):
        fields = p.rules[place]
        if hcp >= p.rows[fields[MUST], shape] or (
            hcp >= p.rows[fields[MAY], shape]
            and _has_honours(deal.holdings[seat], fields[HONOURS], their_suits)
        ):
            break
    return fields[CODE]


@subroutine
def _read_call(options: np.ndarray, call: int, branch: Record) -> bool:
    """Write what `call` means and shows, as `Node.explain` has it, if some option makes it."""
    found, cells = False, branch.cells
    for place in range(len(options)):
        option = options[place]
        if call_of(option.code) == call:
            kept, more = -1 if found else 0, option.cells
            for shape in range(SHAPE_COUNT):
                cells[shape] = cells[shape] & kept | more[shape]
            if not found or weight_of(option.code) > weight_of(branch.code):
                branch.code = option.code
            found = True
    return found


@subroutine
def _keep_shown(shown: np.ndarray, cells: np.ndarray) -> None:
    """Turn the `cells` of a call outside the system into its reading, as `Node.explain` has it."""
    possible = False
    for shape in range(SHAPE_COUNT):
        possible |= shown[shape] != 0 and cells[shape] != 0
    for shape in range(SHAPE_COUNT):
        cells[shape] = shown[shape] if cells[shape] or not possible else 0


@subroutine
def _finish(line: Record, deal: Record) -> None:
    """Note the contract of a deal whose call ends the auction."""
    turn, deal.doubles = last_bid(line.said[: line.turns])
    deal.calls, deal.bid, deal.declarer = line.turns + 1, PASS, 0
    if turn >= 0:
        deal.bid = call_of(line.said[turn])
        for earlier in range(turn, -1, -2):
            call = call_of(line.said[earlier])
            if call >= ONE_CLUB and STRAIN_OF[call] == STRAIN_OF[deal.bid]:
                deal.declarer = earlier % 4


@kernel
def split(
    lines: np.ndarray,
    deals: np.ndarray,
    branches: np.ndarray,
    facts: np.ndarray,
    plans: np.ndarray,
    options: np.ndarray,
    any_hand_options: np.ndarray,
) -> None:
    """Let the floor choose for the deals that are left, and add a branch for each call made."""
    line = lines[0]
    order, turn = line.order, line.turns
    for index in range(line.first, line.end):
        deal = deals[order[index]]
        if deal.chosen == UNDECIDED:
            deal.chosen = _choose_floor(plans[0], deal, turn % 4, facts[0].their_suit_bits)
        line.decided[turn, order[index]] = deal.chosen
    pass_ends = facts[0].last_chance or (turn == 3 and facts[0].level == 0)
    first = line.first
    while first < line.end:
        call, end = call_of(deals[order[first]].chosen), first
        for index in range(first, line.end):
            if call_of(deals[order[index]].chosen) == call:
                order[end], order[index] = order[index], order[end]
                end += 1
        if call == PASS and pass_ends:
            for index in range(first, end):
                _finish(line, deals[order[index]])
        else:
            branch = branches[line.branch_count]
            branch.turn, branch.first, branch.end = turn, first, end
            if not _read_call(options, call, branch):
                _read_call(any_hand_options, call, branch)
                _keep_shown(line.cells[turn], branch.cells)
            line.branch_count += 1
        first = end


@kernel
def enter(
    lines: np.ndarray,
    deals: np.ndarray,
    branches: np.ndarray,
    hands: np.ndarray,
    figures: np.ndarray,
    facts: np.ndarray,
) -> tuple[int, int, int, bool, bool]:
    """Follow the last branch, and write the next caller's `hands` and the position's `figures` and
    `facts`. Return the number of calls (0 if there is no branch), the last one's code, the legal
    calls, whether partner has acted, and whether some deal's hand is outside `hands`."""
    line = lines[0]
    if not line.branch_count:
        return 0, 0, 0, False, False
    line.branch_count -= 1
    branch = branches[line.branch_count]
    turns = line.turns = branch.turn + 1
    line.first, line.end, line.said[branch.turn] = branch.first, branch.end, branch.code
    shown, mine, changed = line.cells[turns + 3], line.cells[turns], 0
    new, earlier = branch.cells, line.cells[branch.turn]
    for shape in range(SHAPE_COUNT):
        changed |= new[shape] ^ earlier[shape]
        shown[shape], hands[shape] = new[shape], mine[shape]
    if changed:
        summarise(shown, line.sums, line.figures[turns + 3])
    for row in range(FIGURES_SHAPE[0]):
        for column in range(FIGURES_SHAPE[1]):
            if not changed:
                line.figures[turns + 3, row, column] = line.figures[branch.turn, row, column]
            for player in range(4):
                figures[player, row, column] = line.figures[turns + player, row, column]
    f, outside = facts[0], False
    write_facts(line.said[:turns], figures, bool(line.vulnerability >> turns % 2 & 1), f)
    for index in range(line.first, line.end):
        deal = deals[line.order[index]]
        deal.chosen = UNDECIDED
        outside |= not _is_in(hands, deal, turns % 4)
    return turns, branch.code, f.legal, bool(f.partner_acted), outside
