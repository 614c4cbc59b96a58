import numpy as np
import pytest

from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.deals.double_dummy import declarer_tricks
from plyground.engines.bridge.hand_sets.constraints import ALL, hcp, length
from plyground.engines.bridge.laws.auction import Contract, parse_auction
from plyground.engines.bridge.laws.cards import parse_deal
from plyground.engines.bridge.learning.layouts import walk_layouts
from plyground.engines.bridge.learning.rollouts import CallRollouts, bid_out, expected_imps
from plyground.engines.bridge.learning.tricks import trick_chances, trick_features
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.bridge.pair import NETWORK, bid_board
from plyground.engines.bridge.policy.alternatives import nearby
from plyground.engines.bridge.policy.holdings import HCP, LENGTH, holdings_of
from plyground.engines.inference.net_engine import SHIPPED
from plyground.errors import UserError

BOARDS = [SeededBoards(9).board(number) for number in range(1, 61)]
DEALS = np.array([holdings_of(list(board.deal)) for board in BOARDS])
RULES = NaturalBidder().start(NaturalBidder())


def test_a_departure_is_named_and_is_close_to_what_both_sides_read():
    net, departures = NetBidder(margin=0), 0
    ours, theirs = net.start(NaturalBidder()), NaturalBidder().start(net)
    for board in BOARDS:
        auction, decisions = bid_board(board, ours, theirs)
        assert [r.cells for r in ours.read(auction, 0)] == [
            r.cells for r in theirs.read(auction, 1)
        ]
        for turn, decision in enumerate(decisions):
            hand, before = board.deal[auction.seat(turn)], auction.before(turn)
            ruled = RULES.decide(hand, before)
            assert (decision.source == NETWORK) == (decision != ruled)
            if decision != ruled:
                departures += 1
                assert f"in place of {ruled.call}" in decision.rule
                shown = RULES.read_caller(before.then(decision.call))
                assert decision.rule.endswith("outside what it shows") == (hand not in shown)
                close = shown.cells & nearby(hand.hcp, hand.shape)
                outbids = before.contract.declarer % 2 and decision.call[0].isdigit()
                assert close or outbids
    assert departures > 3


def test_with_a_margin_that_no_call_reaches_it_bids_by_the_rules():
    pair = NetBidder(margin=1000).start(NaturalBidder())
    assert all(bid_board(b, pair, pair) == bid_board(b, RULES, RULES) for b in BOARDS[:10])


def test_a_batch_of_deals_is_bid_as_each_would_be_alone():
    pair, boards = (
        NetBidder().start(NetBidder()),
        [b._replace(dealer=0, vulnerability="None") for b in BOARDS[:12]],
    )
    together = dict(bid_out(pair, parse_auction(""), {b.number: list(b.deal) for b in boards}))
    assert together == {b.number: bid_board(b, pair, pair)[0].contract for b in boards}


def test_a_network_of_another_kind_is_refused():
    with pytest.raises(UserError, match="not bridge 'calls'"):
        NetBidder(net=SHIPPED / "bridge_tricks.safetensors")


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
    game = Contract(4, "S", "", 0)
    others = [Contract(3, "S", "", 2), Contract(4, "H", "X", 1)]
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
    play = CallRollouts(games=1, layouts=4, guide=SHIPPED / "bridge.safetensors").start()
    first, second = play([1, 2, 3])[::-1], play([3, 2, 1])
    assert sum(len(rows["gains"]) for rows in first) > 0
    for a, b in zip(first, second, strict=True):
        assert all((a[name] == b[name]).all() for name in ("features", "gains"))


def test_the_policy_trains_by_self_play_and_then_bids(cli):
    words = ("data.games=5", "data.layouts=6", "model.hidden=[8]", "trainer.batch_size=8")
    words += ("trainer.max_epochs=1", "selfplay.generations=2", "match.boards=3")
    done = cli("train", "model=bridge_policy", *words, "seed=1", "workers=1", "logger=csv")
    assert done.status == 0, done.err
    assert any("imps_plain" in name for name in done.report["metrics"])


def test_the_tricks_network_trains(cli):
    words = ("data.games=10", "trainer.batch_size=4", "trainer.max_epochs=1")
    done = cli("train", "model=bridge_tricks", *words, "seed=1", "workers=1", "logger=csv")
    assert done.status == 0, done.err
    assert done.report["metrics"]["val_trick_error"]["value"] < 6
