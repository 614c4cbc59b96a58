import random
from importlib import resources

import pytest
import yaml

from plyground.engines.bridge import natural
from plyground.engines.bridge.conventions import conventions
from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.laws.auction import CALLS, Auction, parse_auction
from plyground.engines.bridge.laws.cards import parse_hand
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.bridge.pair import FLOOR, bid_board, bid_call_by_call
from plyground.engines.bridge.rulebook.position import Force
from plyground.errors import UserError

ALL_ON = {name: not convention.rivals for name, convention in conventions().items()}
ALL_OFF = dict.fromkeys(conventions(), False)


def pair(**knobs):
    return NaturalBidder(knobs).start(NaturalBidder(knobs))


def call(hand, calls, **knobs):
    return pair(**knobs).decide(parse_hand(hand), parse_auction(calls)).call


def shown(calls, **knobs):
    auction = parse_auction(calls)
    return pair(**knobs).read(auction, 0)[(auction.to_call - 1) % 4]


@pytest.mark.parametrize(
    ("hand", "calls", "expected"),
    [
        ("AQ2.KJ3.A974.Q82", "", "1NT"),
        ("AQJ52.KJ743.4.Q8", "", "1S"),
        ("AQ52.KJ74.K43.82", "", "1D"),
        ("AKQ52.AKJ4.AK.82", "", "2C"),
        ("KQJ952.743.84.82", "", "2S"),
        ("KQJ952.743.84.82", "P P P", "Pass"),
        ("4.743.KQJ9752.82", "", "3D"),
        ("K52.Q743.Q84.982", "1S P", "2S"),
        ("K952.A743.K8.982", "1S P", "3S"),
        ("K952.A743.84.982", "1C P", "1H"),
        ("K5.A74.AQJ84.982", "1S P", "2D"),
        ("K952.A743.K8.982", "1NT P", "2C"),
        ("AQ2.KJ43.A97.Q82", "1NT P 2C P", "2H"),
        ("K952.A743.K8.982", "1NT P 2C P 2H P", "4H"),
        ("AQ32.KJ43.A9.Q82", "1NT P 2C P 2H P 3NT P", "4S"),
        ("AQ2.KJ3.A974.KQ2", "1D P 1H P", "2NT"),
        ("A2.KQJ4.AKJ74.82", "1D P 1S P", "2H"),
        ("AQJ52.K43.874.82", "1D", "1S"),
        ("AQ52.KJ43.4.K982", "1D", "X"),
        ("9752.743.874.982", "1D X P", "1S"),
        ("KQ95.A43.874.J32", "1D X P", "2S"),
        ("52.KQ43.A874.982", "1C 1S", "X"),
        ("A2.AJ52.K3.J7654", "1C 1S X P", "2H"),
        ("AKJ7.A52.K843.Q2", "1H P 2H 3S", "X"),
        ("AK952.A3.KQJ4.A2", "1S P 3S P", "4NT"),
        ("KQT9..T74.KQ8543", "1H P 1S 2D P P", "3C"),
        ("2.AKQ2.AKQ2.AK32", "5C", "X"),
        ("AKQ2.AKQ.AKQ.AK2", "4S", "X"),
        ("KQ52.AJ743.Q4.98", "1NT P 2D P 2H P", "2S"),
        ("AJ43.K2.AK32.J32", "1NT P 2D P 2H P 2S P", "3S"),
        ("KQ52.J8743.54.98", "2NT P 3D P 3H P", "3S"),
        ("J8743.KQ52.54.98", "2NT P", "3C"),
        ("J8743.KQ52.54.98", "2NT P 3C P 3D P", "3S"),
    ],
)
def test_textbook_hands_get_the_textbook_call(hand, calls, expected):
    assert call(hand, calls) == expected


@pytest.mark.parametrize(
    ("hand", "calls", "expected"),
    [
        ("Q743.A952.K3.K82", "1S P 3S P 4NT P", "5D"),
        ("KQJ952.KQ.AKQJ.2", "1S P 3S P 4NT P 5D P", "5S"),
        ("AK952.A3.KQJ4.A2", "1S P 3S P 4NT P 5C P", "6S"),
        ("KQJ952.KQ.KQJ4.2", "P P 1S P 3S P 4NT P 5C P", "5S"),  # a passed hand has no four aces
        ("KQJ952.KQ.KQJ4.2", "1S P 2NT P 4NT P 5C P", "7S"),
        ("A743.A95.A32.A82", "1S P 3S P 4NT P 5C P 5S P", "6S"),
        ("T743.J95.32.KQJ2", "1S P 3S P 4NT P 5C P 5S P", "Pass"),
    ],
)
def test_without_key_cards_four_no_trump_asks_for_aces(hand, calls, expected):
    assert call(hand, calls, roman_key_cards=False) == expected


@pytest.mark.parametrize(
    ("hand", "calls", "expected"),
    [
        ("Q743.KJ52.K3.K82", "1S P 3S P 4NT P", "5C"),
        ("K743.J952.K3.KJ2", "1S P 3S P 4NT P", "5D"),
        ("KQ43.A952.J3.982", "1S P 3S P 4NT P", "5S"),
        ("AK952.A3.KQJ4.A2", "1S P 3S P 4NT P 5C P", "5D"),  # asks for the queen
        ("Q74.KJ52.K32.K82", "1S P 3S P 4NT P 5C P 5D P", "6S"),
        ("J74.KJ52.K32.K82", "1S P 3S P 4NT P 5C P 5D P", "5S"),
        ("AJ952.A3.KQJ4.KQ", "1S P 3S P 4NT P 5H P", "5S"),  # a key card and the queen are out
        ("AJ952.A3.KQJ4.KQ", "1S P 3S P 4NT P 5S P", "6S"),
        ("KQJ952.KQ.AKQJ.2", "1S P 3S P 4NT P 5D P", "5S"),
        ("AK74.A95.432.982", "1S P 3S P 4NT P 5C P 5S P", "6S"),  # three, and not none
        ("AJ.K3.AKQ64.9432", "1D P 2C P 4NT P 5C P", "6C"),
        ("AKQ865.AQT4.2.K8", "1S P 2H P 4NT P 5C P", "7H"),
        ("AJ7..AQ32.AKJ972", "1H P 2C P 2NT P 4NT P 5D P", "6C"),  # and not in hearts
        ("K952.A743.8.K832", "P P 1S P", "2C"),
        ("AQ843.KJ2.874.52", "P P 1S P 2C P", "2S"),
        ("AKJ84.KQ2.Q74.85", "P P 1S P 2C X", "4S"),
        ("K5.A743.Q8.KJ832", "1S P", "2C"),  # only a passed hand plays Drury
        ("AQ72.AKJ4.KQ83.5", "1D P 1S P", "4C"),
        ("AQJ73.KQ2.8642.A", "1S P 4D P", "4NT"),
        ("AJ873.Q52.KQJ2.A", "1S P 4D P", "4S"),  # the diamond honours are wasted
        ("J.KQ97532.KJT8.7", "1NT P", "4D"),
        ("AQ2.KJ3.A974.Q82", "1NT P 4D X", "4H"),
    ],
)
def test_key_cards_drury_splinters_and_texas(hand, calls, expected):
    assert call(hand, calls, drury=True, splinters=True, roman_key_cards=True) == expected


@pytest.mark.parametrize("vulnerability", ["None", "All"])
@pytest.mark.parametrize("bidder", [NaturalBidder(), NetBidder()], ids=["rules", "network"])
@pytest.mark.parametrize(
    ("hand", "calls", "sane"),
    [
        ("AKT6.KJT6.Q8.J42", "1C P P", "X 1NT"),
        ("AT4.94.64.QJT872", "1C X", "2C 3C"),
        ("K4.Q972.A.J75432", "1D", "Pass 2C"),
        ("K4.Q972.A.J75432", "1S", "Pass 2C X"),
        ("K4.Q972.A.J75432", "1NT", "Pass 2C"),
        ("K4.Q972.A.J75432", "1S P", "1NT"),
        ("AKT42.K53.T86.J4", "2NT P 3H P 3S P", "3NT 4NT"),
        ("KQJT874.Q5.Q74.5", "1C 3H", "3S 4S"),  # and not a negative double
        ("T86.T54.KT8.6543", "1H P 2H P P X P", "2S 3C"),  # no 2NT without a stopper
        ("AT3.KQ8753..Q962", "1D P 1H P 1S P", "2C 3C 3H 4H"),  # no 3NT with a void
        ("AKQJ5.Q9.Q5.KT94", "1S P 2H P", "2S 2NT 3C 3S 3NT"),  # no raise on a doubleton
        ("AK6.AKQ75.JT72.3", "1H P 1S 2C", "X"),  # three-card support
    ],
)
def test_a_club_player_would_make_the_call(hand, calls, sane, bidder, vulnerability):
    auction = parse_auction(calls, vulnerability=vulnerability)
    decision = bidder.start().decide(parse_hand(hand), auction)
    assert decision.call in sane.split()
    assert decision.alert != "asks for aces"


def test_aces_can_be_asked_for_with_a_fit_in_any_suit():
    assert call("A2.AQ653.K32.K54", "1D P 1H P 3D P") == "4NT"


@pytest.mark.parametrize(
    ("knob", "hand", "calls", "on", "off"),
    [
        ("jacoby_transfers", "Q9752.743.84.982", "1NT P", "2H", "2S"),
        ("jacoby_transfers", "AQ2.KJ3.A974.Q82", "1NT P 2H P", "2S", "Pass"),
        ("stayman_4333", "K952.A74.K83.982", "1NT P", "2C", "3NT"),
        ("leaping_michaels", "AKJ52.4.AQJ74.82", "2H", "4D", "2S"),
        ("unusual_2nt_over_1nt", "5.43.KQJ74.A9872", "1NT", "2NT", "Pass"),
        ("drury", "K952.A743.8.K832", "P P 1S P", "2C", "3S"),
        ("splinters", "K952.A743.8.AJ32", "1S P", "4D", "2NT"),
        ("roman_key_cards", "K743.A952.Q3.Q82", "1S P 3S P 4NT P", "5H", "5D"),
        ("weak_twos", "743.KQJ952.84.82", "", "2H", "Pass"),
    ],
)
def test_each_knob_changes_its_call(knob, hand, calls, on, off):
    assert (call(hand, calls, **{knob: True}), call(hand, calls, **{knob: False})) == (on, off)


@pytest.mark.parametrize(
    ("hand", "calls", "expected"),
    [
        ("AQ.KJ43.A974.Q82", "1NT P 2H X", "Pass"),
        ("Q9752.743.84.982", "1NT P 2H X P P", "2S"),
        ("AQ32.KJ3.A97.Q82", "1NT P 2H 3C", "3S"),
        ("KQ752.A43.Q4.982", "1NT P 2H P 2S P", "3NT"),
        ("J.KQ97532.KJT8.7", "1NT P 2D P 2H P", "4H"),
        ("975.8743.84.9832", "2H 4D P", "4S"),
        ("9.8743.8432.9832", "2H 4D X", "5D"),
        ("975.8743.84.9832", "2D 4C P", "4H"),
        ("AKJ52.4.82.AQJ74", "2D 4C P 4H P", "4S"),
        ("AKJ652.4.8.AKQ74", "2D 4C P 4H 5D", "5S"),
        ("AKJ52.A.82.AKJ74", "2D 4C P 4H 5D", "X"),
        ("AKJ52.4.82.AQJ74", "2D 4C P 4H 5D", "Pass"),
        ("Q975.K743.843.98", "1NT 2NT X", "3D"),
        ("Q975.K743.843.98", "1NT 2NT 3H", "Pass"),
        ("AKJ75.K74.843.98", "1NT 2NT", "3D"),
    ],
)
def test_conventions_carry_on_when_doubled_or_overcalled(hand, calls, expected):
    assert call(hand, calls, **ALL_ON) == expected


@pytest.mark.parametrize(
    "calls",
    [
        "1NT P 2D",
        "2NT P 3H",
        "1C 1NT P 2H",
        "1NT P 2C",
        "2H 4C",
        "2S P P 4D",
        "2D 4C",
        "2D 4C P 4H",
        "2D 4D",
        "1NT 2NT",
        "2H P 2NT",
    ],
)
def test_a_rule_answers_each_convention_whatever_the_next_player_does(calls):
    start, bidder = parse_auction(calls), pair(**ALL_ON)
    for interference in filter(start.allows, CALLS):
        options = bidder.node(start.then(interference), (start.to_call + 1) % 2).options
        assert FLOOR not in {rule.decision.source for rule in options.rules}, interference


@pytest.mark.parametrize(
    ("knob", "hand", "calls", "expected"),
    [
        ("landy", "KQ952.AJ87.4.832", "1NT", "2C"),
        ("landy", "KQ95.AJ87.43.832", "1NT", "Pass"),
        ("landy", "J83.T52.K762.Q95", "1NT 2C P", "2D"),
        ("landy", "KQ952.AJ87.4.832", "1NT 2C P 2D P", "2S"),
        ("landy", "J8.T52.K7632.Q95", "1NT 2C X", "2H"),
        ("dont", "K5.832.AQJ874.32", "1NT", "X"),
        ("dont", "J83.T52.K762.Q95", "1NT X P", "2C"),
        ("dont", "K5.832.AQJ874.32", "1NT X P 2C P", "2D"),
        ("dont", "KQ95.3.832.AJ874", "1NT P P", "2C"),
        ("dont", "J832.T52.K762.Q9", "1NT 2C P", "2D"),
        ("dont", "KQ95.3.832.AJ874", "1NT 2C P 2D P", "2S"),
        ("cappelletti", "KQJ874.832.A5.32", "1NT", "2C"),
        ("cappelletti", "KQJ874.832.A5.32", "1NT 2C P 2D P", "2S"),
        ("cappelletti", "KQ952.AJ87.4.832", "1NT", "2D"),
        ("cappelletti", "KQ952.4.AJ87.832", "1NT", "2S"),
        ("cappelletti", "3.T852.K762.Q954", "1NT 2S P", "2NT"),
        ("cappelletti", "KQ952.4.AJ87.832", "1NT 2S P 2NT P", "3D"),
        ("lebensohl", "83.52.KJ8762.954", "1NT 2S", "2NT"),
        ("lebensohl", "AQ2.KJ3.A974.Q82", "1NT 2S 2NT P", "3C"),
        ("lebensohl", "83.52.KJ8762.954", "1NT 2S 2NT P 3C P", "3D"),
        ("lebensohl", "83.AKJ52.K76.954", "1NT 2S", "3H"),
        ("penalty_doubles_of_overcalls", "KJ83.52.K762.954", "1NT 2S", "X"),
    ],
)
def test_the_methods_over_one_no_trump(knob, hand, calls, expected):
    assert call(hand, calls, **{knob: True}) == expected


@pytest.mark.parametrize(
    ("knob", "calls"),
    [
        ("landy", ["2C", "2C P 2D"]),
        ("dont", ["X", "X P 2C", "2C", "2C P 2D", "2D", "2D P 2H", "2H"]),
        ("cappelletti", ["2C", "2C P 2D", "2D", "2H", "2S", "2S P 2NT"]),
    ],
)
def test_a_rule_answers_each_defence_to_no_trump(knob, calls):
    bidder = pair(**{knob: True})
    for start in (parse_auction(f"1NT {each}") for each in calls):
        for interference in filter(start.allows, CALLS):
            options = bidder.node(start.then(interference), 1).options
            assert FLOOR not in {rule.decision.source for rule in options.rules}, (
                start,
                interference,
            )


def test_two_suiters_and_unnamed_suits_read_as_what_they_are():
    assert str(shown("1NT 2C", landy=True)) == "9-15 HCP, 5-4 or longer in S and H"
    assert str(shown("1NT 2H", cappelletti=True)).endswith("5+ H, 4+ in D or C")
    assert str(shown("1NT X", dont=True)).endswith("6+ in H or D or C")


def test_readings_are_tight():
    assert str(shown("1NT")) == "15-17 HCP, balanced"
    assert str(shown("1NT", notrump_min=12, notrump_max=14)) == "12-14 HCP, balanced"
    assert str(shown("1D P 1S P 1NT")) == "11-14 HCP, 2-3 S, 4-5 D"
    assert shown("1NT P 2D").length["H"].min == 5
    assert shown("1NT P 2D", jacoby_transfers=False).length["H"].max == 4
    assert shown("1NT P 2C P 2D").length["S"].max == 3
    assert shown("Pass").hcp.max == 11
    assert [held.min for held in shown("2H 4C", **ALL_ON).length.values()] == [5, 0, 0, 5]


@pytest.mark.parametrize(
    ("ours", "theirs"), [(ALL_ON, ALL_OFF), (ALL_ON | {"notrump_min": 12, "notrump_max": 14}, {})]
)
def test_every_hand_lies_inside_its_reading_and_the_floor_passes_nothing_forcing(ours, theirs):
    first, second = NaturalBidder(ours), NaturalBidder(theirs)
    pairs = first.start(second), second.start(first)
    for number in range(1, 400):
        board = SeededBoards(2).board(number)
        auction, decisions = bid_board(board, *pairs)
        for side in range(2):
            readings = pairs[side].read(auction, side)
            assert all(hand in reading for hand, reading in zip(board.deal, readings, strict=True))
        meanings = pairs[0].node(auction, 0).position.meanings
        for said, between, answer in zip(meanings, auction.calls[1:], decisions[2:], strict=False):
            if (said.alert or said.force >= Force.ROUND) and between in ("Pass", "X", "XX"):
                assert (answer.call, answer.source) != ("Pass", FLOOR), auction


@pytest.mark.parametrize("ours", [{}, ALL_ON | {"dont": True, "notrump_min": 12}])
def test_a_batch_of_boards_is_bid_as_each_would_be_call_by_call(ours):
    first, second = NaturalBidder(ours), NaturalBidder({"weak_twos": False})
    pairs, boards = (first.start(second), second.start(first)), SeededBoards(6)
    boards = [boards.board(number) for number in range(1, 300)]
    assert pairs[0].bid_against(pairs[1], boards) == [bid_call_by_call(b, *pairs) for b in boards]


def test_any_hand_gets_a_legal_call_in_any_auction():
    rng, bidder = random.Random(4), pair(**ALL_ON)
    starts = ["", "", "1NT P", "2H 4C", "2D 4C", "1NT 2NT", "1S P 3S P 4NT", "1C P 1H P", "7H"]
    for number in range(1, 200):
        auction, deal = parse_auction(rng.choice(starts)), SeededBoards(3).board(number).deal
        while not auction.is_over:
            chosen = bidder.decide(deal[auction.to_call], auction).call
            assert auction.allows(chosen)
            wild = rng.choice([other for other in CALLS if auction.allows(other)][:9])
            auction = auction.then(rng.choice([chosen, wild]))


def test_a_call_depends_on_no_other_hand_and_on_no_earlier_board():
    board, bidder = SeededBoards(4).board(6), pair()
    auction, decisions = bid_board(board, bidder, bidder)
    for turn in reversed(range(len(decisions))):
        earlier = Auction(board.dealer, board.vulnerability, auction.calls[:turn])
        assert pair().decide(board.deal[earlier.to_call], earlier) == decisions[turn]


@pytest.mark.parametrize("knob", conventions())
def test_a_knob_that_is_off_is_as_if_its_file_were_not_there(knob, monkeypatch):
    boards = [SeededBoards(5).board(number) for number in range(1, 40)]
    off = pair(**{knob: False})
    others = {name: convention for name, convention in conventions().items() if name != knob}
    monkeypatch.setattr(natural, "conventions", lambda: others)
    without = pair()
    assert without.system == off.system
    assert [bid_board(b, off, off) for b in boards] == [
        bid_board(b, without, without) for b in boards
    ]


def test_opponents_read_a_convention_only_if_it_is_advertised():
    ours, auction = NaturalBidder(), parse_auction("1NT P 2H")
    for told, spades in ((ours, 5), (ours.concealed(), 0)):
        assert NaturalBidder().start(told).read(auction, 1)[2].length["S"].min == spades


def test_the_config_file_has_the_conventions_own_defaults():
    text = resources.files("plyground.conf").joinpath("engine/bridge_natural.yaml").read_text()
    assert yaml.safe_load(text)["knobs"].items() <= NaturalBidder().all_knobs.items()


@pytest.mark.parametrize(
    ("knobs", "message"),
    [
        ({"weak_two": True}, "did you mean weak_twos"),
        ({"weak_twos": 2}, "true or false"),
        ({"notrump_min": True}, "whole number"),
        ({"notrump_min": 18}, "above notrump_max"),
        ({"notrump_max": 21}, "from 10 to 19"),
        ({"landy": True, "dont": True}, "turn one off"),
    ],
)
def test_a_wrong_knob_is_refused(knobs, message):
    with pytest.raises(UserError, match=message):
        NaturalBidder(knobs)


@pytest.mark.parametrize("calls", ["3S", "3NT", "4H", "4S", "5C", "5D", "6C", "3H P 5H", "4S P P"])
@pytest.mark.parametrize("hand", ["2.AKQ2.AKQ2.AK32", "AKQ2.AKQ.AKQ.AK2"])
def test_a_huge_hand_never_passes_a_preempt(hand, calls):
    assert call(hand, calls) != "Pass"


def test_the_floor_does_not_raise_to_a_slam_off_two_aces():
    auction, _ = bid_board(SeededBoards(77).board(2005), pair(), pair())
    assert auction.contract.bid == "5C"


@pytest.mark.parametrize(
    ("opening", "rebid", "jump"),
    [
        ((12, 14), (15, 17), 18),
        ((10, 12), (13, 16), 17),
        ((13, 15), (16, 17), 18),
        ((14, 16), (11, 13), 17),
    ],
)
def test_the_no_trump_rebids_follow_the_opening_range(opening, rebid, jump):
    knobs = {"notrump_min": opening[0], "notrump_max": opening[1]}
    points = shown("1D P 1S P 1NT", **knobs).hcp
    assert (points.min, points.max) == rebid
    assert shown("1D P 1S P 2NT", **knobs).hcp.min == jump


def test_pass_or_correct_is_alerted():
    decision = pair().decide(parse_hand("975.8743.84.9832"), parse_auction("2D 4C P"))
    assert (decision.call, decision.alert) == ("4H", "pass with hearts, or bid spades")
