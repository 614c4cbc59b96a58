import itertools

import pytest

from plyground.arenas.bidding.deal_filter import DealFilter
from plyground.engines.bridge.deals.dealing import BLOCK, SeededBoards
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pair import bid_board

SEEDED = SeededBoards(6, dealer=1, vulnerability="NS")


def prepare(knob, on=True, off=False):
    """The filter, and a function that says whether the knob fires on a board."""
    ours, theirs = NaturalBidder({knob: on}), NaturalBidder({knob: off})
    candidate, baseline, mirror = ours.start(theirs), theirs.start(ours), theirs.start(theirs)

    def fires(board):
        return bid_board(board, candidate, baseline)[0] != bid_board(board, baseline, candidate)[0]

    return DealFilter((candidate, mirror), mirror, (0, 1)), fires


@pytest.mark.parametrize(
    "change", [("jacoby_transfers",), ("weak_twos",), ("stayman_4333",), ("notrump_min", 14, 15)]
)
def test_no_dropped_deal_would_have_fired(change):
    deal_filter, fires = prepare(*change)
    kept = set(deal_filter.keep(SEEDED, 0))
    assert not any(fires(SEEDED.board(number)) for number in range(1, 150) if number not in kept)
    assert any(fires(SEEDED.board(number)) for number in sorted(kept))


@pytest.mark.parametrize(
    ("knob", "shaped"),
    [
        ("leaping_michaels", lambda hand: sorted(hand.shape)[2] >= 5 and hand.hcp >= 13),
        ("unusual_2nt_over_1nt", lambda hand: min(hand.shape[2:]) >= 5),
    ],
)
def test_a_rare_knob_keeps_few_deals_and_every_one_that_fires(knob, shaped):
    deal_filter, fires = prepare(knob)
    kept = set(itertools.chain(*(deal_filter.keep(SEEDED, block) for block in range(2))))
    dropped = (SEEDED.board(number) for number in range(1, BLOCK + 1) if number not in kept)
    assert not any(fires(board) for board in dropped if any(map(shaped, board.deal)))
    assert any(fires(SEEDED.board(number)) for number in kept)
    assert len(kept) < 0.004 * 2 * BLOCK
