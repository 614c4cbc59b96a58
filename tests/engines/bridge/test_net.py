import os

import numpy as np
import pytest

from plyground.engines.bridge.batch.bidding import bid_out
from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.deals.double_dummy import declarer_tricks
from plyground.engines.bridge.epbot import EPBot
from plyground.engines.bridge.explanation import explain_auction
from plyground.engines.bridge.hand_sets.constraints import ALL, hcp, length
from plyground.engines.bridge.laws.auction import CALL_NUMBERS, parse_auction
from plyground.engines.bridge.laws.cards import parse_deal
from plyground.engines.bridge.laws.holdings import HCP, LENGTH, holdings_of
from plyground.engines.bridge.learning.layouts import walk_layouts
from plyground.engines.bridge.learning.rollouts import CallRollouts
from plyground.engines.bridge.learning.swings import expected_imps
from plyground.engines.bridge.learning.tricks import trick_chances
from plyground.engines.bridge.learning.turns import judged_turns
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.bridge.pair import NETWORK, bid_board
from plyground.engines.bridge.policy.alternatives import choices
from plyground.engines.bridge.policy.call_features import CALL_INPUTS, CallFeatures
from plyground.engines.bridge.policy.judge import call_outputs
from plyground.engines.bridge.policy.trick_features import trick_features
from plyground.engines.inference.net_engine import SHIPPED
from plyground.errors import UserError

BOARDS = [SeededBoards(9).board(number) for number in range(1, 61)]
DEALS = np.array([holdings_of(list(board.deal)) for board in BOARDS])
RULES = NaturalBidder().start(NaturalBidder())


def test_every_hand_lies_inside_what_partner_opponents_and_an_explanation_are_told():
    net, departures, beyond_the_rules = NetBidder(), 0, 0
    ours, theirs = net.start(NaturalBidder()), NaturalBidder().start(net)
    for board in BOARDS[:40]:
        auction, decisions = bid_board(board, ours, theirs)
        for hand, read, told in zip(
            board.deal, ours.read(auction, 0), theirs.read(auction, 1), strict=True
        ):
            assert hand in read
            assert (read.cells == told.cells).all()
        for turn, decision in enumerate(decisions):
            if decision.source == NETWORK:
                hand, node = board.deal[auction.seat(turn)], ours.node(auction.before(turn), 0)
                assert decision.rule.endswith(f"in place of {node.decide_by_rules(hand).call}")
                departures += 1
                beyond_the_rules += hand not in node.explain_rules(decision.call)[1]
    assert departures >= beyond_the_rules > 3
    both = net.start(net)
    for board in BOARDS[:10]:
        for call in explain_auction(both, bid_board(board, both, both)[0]):
            assert board.deal[call.seat] in call.shown
            assert call.decision.source


def test_a_call_does_not_show_the_hands_that_the_network_takes_from_it():
    node = NetBidder().start(NetBidder()).node(parse_auction("1H 1S 2H 2S 4H"), 1)
    by_rules, judged = node.explain_rules("Pass")[1], node.explain("Pass")[1]
    hands = [hand for n in range(1, 1500) for hand in SeededBoards(9).board(n).deal]
    left_out = [hand for hand in hands if hand in by_rules and hand not in judged]
    assert left_out
    assert all(node.decide(hand).call != "Pass" for hand in left_out)


def test_opponents_who_are_not_told_read_its_calls_by_the_rules():
    assert NetBidder().concealed() == NaturalBidder().concealed()


def test_the_values_in_play_are_those_of_the_network_files():
    networks = NetBidder().network, NetBidder().listener_network
    node = RULES.node(parse_auction("1H 1S 2H"), 1)
    found, rng = choices(node), np.random.default_rng(0)
    rows = rng.integers([len(found), 560, 20], size=(300, 3))
    features = CallFeatures(node.position, found)
    inputs = features.of_rows(rows)
    for network, outputs in zip(networks, call_outputs(networks, features, rows), strict=True):
        assert outputs == pytest.approx(network.reference(inputs), abs=1e-3)


def test_with_a_margin_that_no_call_reaches_it_bids_by_the_rules():
    pair = NetBidder(margin=1000).start(NaturalBidder())
    assert all(bid_board(b, pair, pair) == bid_board(b, RULES, RULES) for b in BOARDS[:10])


@pytest.mark.parametrize("calls", ["", "1S X", "1NT P 2C 4S", "1H P 3H P 4NT"])
def test_a_rollout_reaches_the_contract_that_bidding_call_by_call_does(calls):
    """Most of these hands do not fit the calls that are given."""
    start, expected = parse_auction(calls, vulnerability="EW"), []
    for board in BOARDS:
        auction = start
        while not auction.is_over:
            auction = auction.then(RULES.decide(board.deal[auction.to_call], auction).call)
        if contract := auction.contract:
            expected.append([CALL_NUMBERS[contract.bid], len(contract.penalty), contract.declarer])
        else:
            expected.append([0, 0, 0])
    assert bid_out(RULES.node(start, 0), DEALS).tolist() == expected


def test_a_network_of_another_kind_is_refused(random_network):
    with pytest.raises(UserError, match="not bridge 'calls'"):
        NetBidder(net=SHIPPED / "bridge_tricks.safetensors").start()
    with pytest.raises(UserError, match="must have the one head 'call'"):
        NetBidder(net=random_network(CALL_INPUTS.feature_set, (8,))).start()


def test_the_walk_gives_the_layouts_that_dealing_and_rejecting_does():
    rng = np.random.default_rng(0)
    packs = rng.permuted(np.tile(np.arange(52), (20_000, 1)), axis=1).reshape(-1, 4, 13)
    dealt = ((1 << packs).sum(axis=2)[..., None] >> 13 * np.arange(4)) & 0x1FFF
    dealt = dealt[(HCP[dealt[:, 0]].sum(axis=1) >= 12) & (LENGTH[dealt[:, 1, 0]] >= 5)]
    walked = walk_layouts(dealt[0], [(hcp >= 12).may, (length["S"] >= 5).may, ALL, ALL], 1500, rng)
    assert (walked.sum(axis=1) == 0x1FFF).all()
    assert HCP[walked[:, 0]].sum(axis=1).min() == 12
    assert LENGTH[walked].mean(axis=0) == pytest.approx(LENGTH[dealt].mean(axis=0), abs=0.2)
    assert HCP[walked].sum(axis=2).mean(axis=0) == pytest.approx(
        HCP[dealt].sum(axis=2).mean(axis=0), abs=0.5
    )


def test_expected_imps_are_those_of_the_score_table():
    chances = np.zeros((2, 2, 5, 14))
    chances[:, 0, 0, [9, 10]] = 0.5  # North-South take nine or ten tricks in spades
    chances[:, 1, 1, 8] = 1  # East-West take eight in hearts
    game = CALL_NUMBERS["4S"], 0, 0
    others = [(CALL_NUMBERS["3S"], 0, 2), (CALL_NUMBERS["4H"], 1, 1)]
    # Against 3S: +620 for +170 is 10, and -100 or -200 for +140 is -6 or -8. Against 4HX, +300:
    # 8, and -9 or -11.
    assert expected_imps([game] * 2, others, chances, "NS").tolist() == [[2, 1], [-0.5, -1.5]]


def test_the_tricks_network_is_near_the_solver_and_ignores_the_names_of_suits():
    chances = trick_chances(CallRollouts(games=1).tricks_network, DEALS[:20])
    assert chances.sum(axis=-1) == pytest.approx(1)
    errors = []
    for board, deal, by_side in zip(BOARDS, DEALS, chances, strict=False):
        side = board.number % 2
        suit = LENGTH[deal[side::2]].sum(axis=0).argmax()
        errors.append(
            by_side[side, suit] @ np.arange(14) - declarer_tricks(board.deal, "SHDC"[suit], side)
        )
    assert np.abs(errors).mean() < 1
    deal = holdings_of(
        list(parse_deal("N:AQ432.K532.KJ9.K KJ9.QT8.T53.T983 T86.A74.AQ2.Q542 75.J96.8764.AJ76"))
    )
    assert (
        trick_features(deal[None, :, ::-1])[0, [3, 2, 1, 0, 4]] == trick_features(deal[None])[0]
    ).all()


def test_a_game_s_rows_depend_on_its_seed_alone():
    play = CallRollouts(games=1, layouts=8, net=SHIPPED / "bridge.safetensors").start()
    first, second = play([1, 2, 3])[::-1], play([3, 2, 1])
    assert sum(len(rows["gains"]) for rows in first) > 0
    for a, b in zip(first, second, strict=True):
        assert all((a[name] == b[name]).all() for name in ("features", "honours", "gains"))


@pytest.mark.skipif(not os.environ.get("PLYGROUND_EPBOT"), reason="PLYGROUND_EPBOT is not set")
def test_rollouts_go_on_from_an_auction_against_another_program():
    epbot = EPBot(library=os.environ["PLYGROUND_EPBOT"])
    games = CallRollouts(games=1, layouts=8, opponent=epbot).start()(range(5))
    gains = np.concatenate([rows["gains"] for rows in games])
    assert -24 <= gains.min() < 0 < gains.max() <= 24


def test_against_an_opponent_each_side_s_turns_come_from_its_own_table():
    alone, against = (judged_turns(NaturalBidder(), other) for other in (None, NaturalBidder()))
    for board in [SeededBoards(9).board(number) for number in (1, 5, 9)]:  # North deals
        turns = [[len(nodes) - 1 for nodes, _ in turns_of(board)] for turns_of in (alone, against)]
        assert turns[0]
        assert turns[1] == sorted(turns[0], key=lambda turn: turn % 2)


def test_the_policy_trains_by_self_play_and_then_bids(cli):
    words = ("data.games=3", "data.layouts=6", "model.hidden=[8]", "trainer.batch_size=8")
    words += ("trainer.max_epochs=1", "selfplay.generations=2", "match.boards=3")
    done = cli("train", "model=bridge_policy", *words, "seed=1", "workers=1", "logger=csv")
    assert done.status == 0, done.err
    assert any("imps_plain" in name for name in done.report["metrics"])


def test_the_tricks_network_trains(cli):
    words = ("data.games=10", "trainer.batch_size=4", "trainer.max_epochs=1")
    done = cli("train", "model=bridge_tricks", *words, "seed=1", "workers=1", "logger=csv")
    assert done.status == 0, done.err
    assert done.report["metrics"]["val_trick_error"]["value"] < 6
