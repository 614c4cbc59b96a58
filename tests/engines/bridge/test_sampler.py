import numpy as np
import pytest

from plyground.engines.bridge.deals.double_dummy import declarer_tricks, defensive_tricks
from plyground.engines.bridge.hand_sets.constraints import ALL, hcp, length
from plyground.engines.bridge.hand_sets.reading import reading
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import Board, format_deal, parse_deal, parse_hand
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.sampler import blind_lead, sample_layouts, single_dummy_leads
from plyground.engines.bridge.scoring import ns_score_contract

PAIR = NaturalBidder().start(NaturalBidder())
DEAL = parse_deal("N:AQ2.K53.J97.KQJ2 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 75.J962.864.7643")
AUCTION = parse_auction("1NT P 2H P 2S P 3NT P 4S P P P")


def test_layouts_keep_the_hand_and_fit_the_auction():
    readings = PAIR.read(AUCTION, 1)
    layouts = sample_layouts(DEAL[1], 1, readings, 50, np.random.default_rng(0))
    assert len(set(layouts)) == 50
    for layout in layouts:
        assert parse_deal(format_deal(layout))[1] == DEAL[1]
        assert 15 <= layout[0].hcp <= 17
        assert len(layout[2]["S"]) == 5
        assert all(hand in shown for hand, shown in zip(layout, readings, strict=True))


def test_layouts_are_as_likely_as_plain_dealing_makes_them():
    rng, hand = np.random.default_rng(1), parse_hand("5432.5432.432.32")
    readings = [reading(ALL), reading((length["S"] >= 5).may), reading(ALL), reading(ALL)]
    spades = np.array([d[1].shape[0] for d in sample_layouts(hand, 0, readings, 1000, rng)])
    dealt = rng.hypergeometric(9, 30, 13, 200_000)
    assert (spades == 5).mean() == pytest.approx((dealt == 5).sum() / (dealt >= 5).sum(), abs=0.04)


@pytest.mark.parametrize("impossible", [length["S"] >= 12, hcp >= 35])
def test_a_reading_that_the_cards_contradict_is_given_up_alone(impossible):
    readings = [
        reading(ALL),
        reading(impossible.may),
        reading((length["H"] >= 4).may),
        reading(ALL),
    ]
    layouts = sample_layouts(DEAL[0], 0, readings, 4, np.random.default_rng(0))
    assert [len(layout[2]["H"]) >= 4 for layout in layouts] == [True] * 4


def test_the_blind_lead_is_the_best_over_sixteen_layouts_and_the_rest_is_double_dummy():
    layouts = sample_layouts(DEAL[1], 1, PAIR.read(AUCTION, 1), 16, np.random.default_rng(2))
    tricks = [defensive_tricks(layout, "S", 0) for layout in layouts]
    totals = {card: sum(found[card] for found in tricks) for card in DEAL[1].cards}
    board = Board(1, DEAL, 0, "None")
    score, taken, lead = single_dummy_leads(board, AUCTION, PAIR, np.random.default_rng(2))
    assert totals[lead] == max(totals.values())
    assert taken == 13 - defensive_tricks(DEAL, "S", 0)[lead] >= declarer_tricks(DEAL, "S", 0)
    assert score == ns_score_contract(AUCTION.contract, taken, "None")


def test_a_solid_suit_is_led_against_no_trump():
    hand, auction = parse_hand("32.432.32.AKQJT9"), parse_auction("1NT P 3NT P P P")
    assert blind_lead(hand, auction, PAIR, np.random.default_rng(0))[0] == "C"
