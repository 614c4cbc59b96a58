import os

import pytest

from plyground.arenas.bidding.misreading import OutsideRates, count_outside
from plyground.engines.bridge.hand_sets.reading import ranges
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import Board, parse_deal
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pair import NETWORK, Decision, Pair

# North has 16 points, East 6, South 12 and West 6.
DEAL = "N:AQ432.K532.KJ9.K KJ9.QT8.T53.T983 T86.A74.AQ2.Q542 75.J96.8764.AJ76"
BOARD = Board(1, parse_deal(DEAL), 0, "None")


class ExpectsAnOpeningHand(Pair):
    reads_by_card = True

    def decide(self, hand, auction):
        raise NotImplementedError

    def read(self, auction, side):
        return (ranges((12, 14), {}),) * 4


def bid(calls, by_network=()):
    auction = parse_auction(calls)
    return auction, [Decision(c, NETWORK if c in by_network else "", "") for c in auction.calls]


def test_only_bids_and_doubles_that_a_card_reader_hears_are_counted():
    ours, theirs = NaturalBidder().start(), ExpectsAnOpeningHand()
    auctions = bid("1S 2C 2S AP", ["2S"]), bid("1S X 2S AP", ["X"])
    swapped = count_outside(BOARD, auctions, [(ours, theirs), (theirs, ours)], True)
    assert swapped == {"outside_rate": [2, 3], "outside_rate_network": [1, 2]}
    beside = count_outside(BOARD, auctions, [(ours, theirs)] * 2, False)
    assert beside == {
        "outside_rate": [1, 2],
        "outside_rate_network": [0, 1],
        "baseline_outside_rate": [1, 2],
    }
    assert count_outside(BOARD, auctions, [(ours, ours)] * 2, True) == {}


def test_the_rate_is_a_share_of_calls_and_not_of_boards():
    rates = OutsideRates()
    for counts in [[1, 1], [0, 3]] * 20:
        rates.add({"outside_rate": counts})
    rate = rates.metrics()["outside_rate"]
    assert rate.ci95[0] < rate.value == 0.25 < rate.ci95[1]


@pytest.mark.skipif(not os.environ.get("PLYGROUND_EPBOT"), reason="PLYGROUND_EPBOT is not set")
def test_a_match_against_epbot_prints_the_rate(cli):
    done = cli("arena", "arena=bidding", "engine@baseline=epbot", "boards=12", "seed=1")
    assert 0 < done.report["metrics"]["outside_rate"]["value"] < 0.5
    assert "outside_rate" in done.out
