import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from endplay import dds, types

from plyground.engines.bridge.call_costs import Par, call_costs
from plyground.engines.bridge.card_game import BridgeWithCards
from plyground.engines.bridge.cardplay.features import card_features
from plyground.engines.bridge.cardplay.layouts import draw_layouts, fit_of, play_weights
from plyground.engines.bridge.cardplay.network import CardNetwork, open_card_network
from plyground.engines.bridge.cardplay.single_dummy import ToPlay, play_out
from plyground.engines.bridge.cardplay.solving import solve_options
from plyground.engines.bridge.cardplay.table import after_play, new_table, options_of, play_cards
from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.deals.double_dummy import solve_board
from plyground.engines.bridge.hand_sets.reading import POSSIBLE, ranges, reading
from plyground.engines.bridge.laws.auction import Auction, parse_auction
from plyground.engines.bridge.laws.cards import PACK
from plyground.engines.bridge.laws.holdings import HCP
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.interface import Budget
from plyground.engines.protocol import EngineAnalyst
from plyground.errors import UserError

GAME = BridgeWithCards()
DEAL = "N:AQ2.K53.J97.KQ42 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 75.J962.864.J763"
START = GAME.parse({"deal": DEAL, "auction": "1NT P 2H P 2S P 4S AP"})
UNKNOWN = [reading(POSSIBLE)] * 4
LEAD = {"hand": "432.43.KQJT9.A32", "dealer": "N", "auction": "1NT Pass 3NT AP"}


@pytest.fixture(scope="module")
def network():
    return CardNetwork(open_card_network(None))


def table_of(position, readings=UNKNOWN):
    start = new_table(position.hands, position.auction, readings)
    return after_play(start, position.hands, position.play)


def random_play(seed, cards=52):
    rng, position = random.Random(seed), START
    for _ in range(cards):
        yield position
        position = GAME.play(position, rng.choice(GAME.moves(position)))


def ask(position, top=1, seed=1, budget=None, **settings):
    analyst = EngineAnalyst(NetBidder(**settings))
    analyst.new_game(seed)
    return analyst.answer(position, budget or Budget(), top)


def test_a_table_follows_the_laws_and_its_options_are_worth_what_endplay_finds():
    table, positions = table_of(START), list(random_play(1))
    deal = types.Deal(DEAL, first=types.Player.east, trump=types.Denom.spades)
    for turn, after in enumerate(positions[1:49]):
        assert table == table_of(positions[turn])
        if turn >= 4:
            options = options_of(table)[0]
            tricks, _ = solve_options(table[0], options, goes_on=turn > 4)
            ours = {
                PACK[card]: count for card, count in zip(options, tricks, strict=True) if card >= 0
            }
            theirs = {c.suit.name[0].upper() + c.rank.abbr: n for c, n in dds.solve_board(deal)}
            assert ours.items() <= theirs.items() and {*ours.values()} == {*theirs.values()}
        play_cards(table, np.array([PACK.index(after.play.cards[-1])], np.int8))
        deal.play(after.play.cards[-1])


def test_the_network_s_inputs_hold_nothing_of_the_hidden_hands():
    for position in random_play(2, 48):
        view = GAME.seen(position, position.to_move)
        tables = [table_of(each) for each in (position, view, GAME.sample(view, view.to_move, 1))]
        assert len({card_features(table).tobytes() for table in tables}) == 1


def test_the_names_of_the_suits_do_not_matter(network):
    plain = GAME.parse({"hand": "AK4.J973.Q8.T652", "auction": "1NT AP"})
    turned = GAME.parse({"hand": "T652.AK4.J973.Q8", "auction": "1NT AP"})
    merits = [np.sort(network.judge(table_of(each)).merits) for each in (plain, turned)]
    np.testing.assert_allclose(*merits, atol=1e-3)


def test_with_nothing_shown_layouts_are_as_even_as_the_game_s_own():
    endings = (list(random_play(seed, 38))[-1] for seed in range(99))
    views = (GAME.seen(position, position.to_move) for position in endings)
    view = next(
        v for v in views if sum(len(v.play.voids(s)) for s in range(4) if not v.hands[s]) == 1
    )
    table = table_of(view)
    table["trumps"] = 4  # so that no fit is expected
    fits, rng = [fit_of(each, 0.5) for each in UNKNOWN], np.random.default_rng(0)
    ours = Counter(tuple(hands) for hands in draw_layouts(table, fits, 2000, rng)["hands"].tolist())
    samples = (GAME.sample(view, view.to_move, seed) for seed in range(600))
    theirs = Counter(tuple(table_of(each)["hands"][0].tolist()) for each in samples)
    assert ours.keys() == theirs.keys()
    assert max(ours.values()) < 2 * min(ours.values())


def points_and_spades(readings, seat):
    table = table_of(GAME.seen(START, 1), readings)
    fits = [fit_of(each, 0.7) for each in readings]
    hands = draw_layouts(table, fits, 200, np.random.default_rng(0))["hands"][:, seat]
    holdings = hands[:, None] >> 13 * np.arange(4) & 0x1FFF
    assert (np.bitwise_count(hands) == 13).all()
    return HCP[holdings].sum(axis=1), np.bitwise_count(holdings[:, 0])


def test_layouts_fit_a_reading_and_one_that_cannot_be_true_loosens():
    points, _ = points_and_spades([ranges((15, 17), {}), *UNKNOWN[1:]], 0)
    assert 0.8 < ((points >= 15) & (points <= 17)).mean() < 1
    points, spades = points_and_spades([ranges((15, 17), {"S": (11, 13)}), *UNKNOWN[1:]], 0)
    assert spades.max() <= 10 and ((points >= 13) & (points <= 19)).mean() > 0.6


def test_the_lead_of_a_king_makes_the_queen_likelier_there(network):
    hands = {"hand": "AQ2.K53.J97.A842", "dummy": "T86.A74.AQ52.J53"}
    view = GAME.parse(hands | {"auction": "1NT P 3NT AP", "play": "CK"})
    fits, rng = [fit_of(each, 0.5) for each in UNKNOWN], np.random.default_rng(0)
    layouts = draw_layouts(table_of(view), fits, 2000, rng)
    has_queen = layouts["hands"][:, 1] >> PACK.index("CQ") & 1
    assert has_queen.mean() < 0.6 and play_weights(layouts, network) @ has_queen > 0.8


def test_playing_boards_out_together_gives_the_engine_s_own_cards(network):
    pair, player = NaturalBidder().start(), NetBidder(layouts=0).start()
    others = [ToPlay(SeededBoards(1).board(n).deal, START.auction, [pair] * 2) for n in (1, 2)]
    *_, (tricks, cards) = play_out(
        network, [*others, ToPlay(START.hands, START.auction, [pair] * 2)]
    )
    position = START
    while not position.is_over:
        [choice] = player.analyze(GAME.seen(position, position.to_move), Budget()).choices
        position = GAME.play(position, choice.move)
    assert (position.play.won, list(position.play.cards)) == (tricks, cards)


@pytest.mark.parametrize("layouts", [0, 8])
def test_it_leads_the_top_of_a_solid_suit(layouts):
    assert [move["move"] for move in ask(LEAD, layouts=layouts)["moves"]] == ["DK"]


def test_cards_are_ranked_in_imps_against_the_one_that_it_would_play():
    answer = ask(LEAD, top=0, layouts=8)
    moves = answer["moves"]
    assert sorted(move["move"] for move in moves) == sorted(GAME.moves(GAME.parse(LEAD)))
    assert [move["value"] for move in moves] == sorted((m["value"] for m in moves), reverse=True)
    assert {move["move"][0] for move in moves if move["own"]} == {"D"}
    spade = next(move for move in moves if move["move"] == "S4")
    assert spade["ci95"][0] < spade["value"] < min(0, spade["ci95"][1])
    assert spade["makes"] > moves[0]["makes"] and answer["layouts"] == 8
    assert ask(LEAD, top=0, layouts=8)["moves"] == moves
    hurried = ask(LEAD, top=4, budget=Budget(nodes=1), layouts=8)
    assert hurried["layouts"] == 1 and len(hurried["moves"]) == 4


def test_calls_are_ranked_against_the_system_s_own():
    position = {"hand": "K32.Q43.AJ92.KT5", "dealer": "E", "auction": "1NT Pass"}
    [own] = ask(position)["moves"]
    moves = {move["move"]: move for move in ask(position, top=0, layouts=3)["moves"]}
    assert moves.keys() == GAME.parse(position).auction.legal_calls
    assert (own["move"], own["value"], moves["3NT"]["value"]) == ("3NT", None, 0)
    assert moves["3NT"]["meaning"] == own["meaning"] and moves["3NT"]["points"] > 200
    assert moves["7NT"]["value"] < moves["Pass"]["value"] < 0
    assert not any(move["outside"] for move in ask(position, top=3, layouts=1)["moves"])


def test_another_network_is_refused_as_the_card_network():
    with pytest.raises(UserError, match=r"bridge\.safetensors.*not a card network"):
        NetBidder(card_net=SHIPPED / "bridge.safetensors").card_network  # noqa: B018


def test_playing_a_card_loads_no_torch():
    code = "from plyground.engines.bridge.net import *; NetBidder(layouts=0).start_for_analysis()"
    subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; assert 'torch' not in sys.modules"], check=True
    )


def test_the_calls_costs_begin_from_the_par_that_dds_finds():
    for board in map(SeededBoards(3).board, range(1, 5)):
        solved, start = solve_board(board), Auction(board.dealer, board.vulnerability)
        assert Par(solved.tricks, board.vulnerability).after(start) == solved.par_score


def test_a_call_costs_what_can_no_longer_be_reached():
    tricks = {strain: [7, 5, 7, 5] for strain in ("H", "D", "C", "NT")} | {"S": [10, 2, 9, 2]}
    costs = call_costs(parse_auction("1S P 2S P P P"), tricks)
    assert [(cost.seat, cost.imps) for cost in costs if cost.imps] == [(0, 6)]
    assert costs[4].better == ["4S"]
    wrong_side = call_costs(parse_auction("P P 1S"), tricks)[2]
    assert (wrong_side.seat, wrong_side.imps) == (2, 7)  # 140 in place of 420
