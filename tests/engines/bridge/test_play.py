import gzip
import json
import random
from collections import Counter
from itertools import islice, pairwise

import pyspiel
import pytest
from endplay import dds, types

from plyground.engines.bridge.card_costs import card_costs, replay
from plyground.engines.bridge.card_game import BridgeWithCards
from plyground.engines.bridge.laws.cards import Board, parse_deal
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pbn import WrittenPlay, parse_pbn
from plyground.engines.conformance import check_game
from plyground.engines.games import game_named
from plyground.errors import UserError
from plyground.runs.run import Run
from plyground.workflows.bridge.explain import ExplainAuctions
from plyground.workflows.bridge.review import review

GAME = BridgeWithCards()
DEAL = "N:AQ2.K53.J97.KQ42 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 75.J962.864.J763"
START = {"deal": DEAL, "auction": "1NT P 2H P 2S P 4S AP"}
VIEW = {"hand": DEAL[2:18], "dummy": DEAL.split()[2], "auction": START["auction"], "play": "CT"}


def played_out(seed):
    rng, position = random.Random(seed), GAME.parse(START)
    while not GAME.outcome(position):
        position = GAME.play(position, rng.choice(GAME.moves(position)))
    return position.play


PLAY = played_out(1)


def as_lin(cards):
    start = (
        "pn|s,w,n,e|md|3ST8643HA74DKQ2CA5,S75HJ962D864CJ763,SAQ2HK53DJ97CKQ42,|mb|1Np2Hp2Sp4Sppp|"
    )
    return start + "".join(f"pc|{card}|" for card in cards)


def as_pbn(cards):
    """From East, who leads."""
    order = sorted(range(len(cards)), key=lambda turn: (turn // 4, (PLAY.seats[turn] - 1) % 4))
    tags = f'[North "n"][East "e"][South "s"][West "w"][Deal "{DEAL}"][Contract "4S"][Declarer "N"]'
    return tags + '\n[Play "E"]\n' + " ".join(cards[turn] for turn in order)


def reviewed(text):
    [game] = parse_pbn(text).games
    return review(game)


def test_it_keeps_the_contract_of_all_games():
    check_game(game_named("bridge_cards"), games=1)


@pytest.mark.parametrize("seed", range(8))
def test_legal_moves_turns_and_scores_are_openspiel_s(seed):
    rng = random.Random(seed)
    theirs = pyspiel.load_game("bridge(use_double_dummy_result=false)").new_initial_state()
    deal = GAME.chance(GAME.initial(), seed, 0).hands
    position = GAME.parse(GAME.dump(GAME.initial()._replace(hands=deal)))
    for turn in range(52):
        suit, rank = deal[turn % 4].cards[turn // 4]
        theirs.apply_action("CDHS".index(suit) + 4 * "23456789TJQKA".index(rank))
    spellings = str.maketrans("♣♦♥♠", "CDHS")
    while not theirs.is_terminal():
        names = {theirs.action_to_string(a).translate(spellings): a for a in theirs.legal_actions()}
        names = {{"Dbl": "X", "RDbl": "XX"}.get(name, name): a for name, a in names.items()}
        names = {name.replace("10", "T"): a for name, a in names.items()}
        assert sorted(GAME.moves(position)) == sorted(names)
        assert GAME.to_move(position) == theirs.current_player()
        moves = GAME.moves(position)
        move = rng.choice(moves if position.play else ["Pass"] * 4 + moves[:6])
        theirs.apply_action(names[move])
        position = GAME.play(position, move)
    assert [outcome.points for outcome in GAME.outcomes(position)] == theirs.returns()


def test_dummy_is_seen_after_the_lead_and_the_declarer_plays_it():
    position = GAME.parse(START)
    assert "dummy" not in GAME.dump(GAME.seen(position, 0))
    position = GAME.play(position, "♣10")
    assert GAME.seen(position, 0) == GAME.parse(VIEW)
    assert (GAME.to_move(position), GAME.moves(GAME.parse(VIEW))) == (0, ["CA", "C5"])


def test_drawn_deals_respect_voids_and_are_even():
    view = GAME.parse(VIEW | {"play": "CT CA C3 C2 S3 S5 SA S9 S2 SK S4 H2", "seat": "N"})
    deals = [GAME.sample(view, 0, seed).hands for seed in range(300)]
    assert {(deal[3]["S"], deal[1]["S"]) for deal in deals} == {("5", "KJ97")}
    # East has room for eight more cards, and West for ten.
    assert Counter("A" in deal[1]["D"] for deal in deals)[True] / 300 == pytest.approx(
        8 / 18, abs=0.08
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dummy": None}, "dummy goes with"),
        ({"play": ""}, "dummy goes with"),
        ({"auction": "1NT"}, "ended in a contract"),
        ({"dummy": VIEW["hand"]}, "share a card"),
        ({"play": "CK"}, "East cannot have played CK"),
        ({"play": "CT H4"}, "South cannot have played H4"),
        ({"play": "CT CA H2 C2 C5 C3"}, "West cannot have played C3 to trick 2"),
        ({"play": "CT CA H2 C2 C5 H6 CK H8"}, "no deal fits"),
        ({"play": "C1"}, "not a card"),
    ],
)
def test_an_impossible_position_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        GAME.parse(VIEW | change)


def test_pbn_and_lin_give_the_costs_that_endplay_finds():
    deal = types.Deal(DEAL, first=types.Player.east, trump=types.Denom.spades)
    values = list(dds.analyse_play(deal, PLAY.cards))
    found = reviewed(as_lin(PLAY.cards))
    assert found == reviewed(as_pbn(PLAY.cards))
    costs = [abs(old - new) for old, new in pairwise(values)]
    assert [card["tricks"] for card in found["cards"]] == costs + [0] * 4
    assert (found["tricks"], found["faults"], sum(costs) > 3) == (values[-1], [], True)
    assert {card["player"] for card in found["cards"]} == set("new")


@pytest.mark.parametrize(
    "text",
    [
        as_lin(PLAY.cards[:9] + PLAY.cards[10:]),
        as_pbn([*PLAY.cards[:9], "-", *PLAY.cards[10:]]),
        as_pbn([*PLAY.cards[:9], PLAY.cards[0], *PLAY.cards[10:]]),
    ],
)
def test_a_missing_card_is_named_and_found(text):
    found = reviewed(text)
    assert found["cards"] == reviewed(as_lin(PLAY.cards))["cards"]
    assert found["faults"][0].endswith(f"can only be {PLAY.cards[9]}")


def test_a_board_is_judged_up_to_a_card_that_cannot_be_known():
    found = reviewed(as_lin(["CT", "CA", "C3", "C2", "S3", "SA", "S9"]))
    assert len(found["cards"]) == 5
    assert found["faults"] == ["West's card to trick 2 is missing, so no later card is judged"]


def test_a_revoke_is_named_and_the_later_tricks_are_judged():
    found = reviewed(as_lin(["CT", "CA", "H2", "C2", "S3", "S5", "S2", "S9"]) + "mc|13|")
    assert [card["tricks"] is None for card in found["cards"]] == [0, 0, 1, 1, 0, 0, 0, 0]
    assert "West's card to trick 1, H2, is a revoke" in found["faults"][0]
    assert "the cards do not give" in found["faults"][1]


def test_a_session_s_costs_are_added_up_by_player(tmp_path):
    (tmp_path / "my.lin").write_text(as_lin(PLAY.cards).replace("4Sppp", "6Sppp"))
    result = ExplainAuctions(engine=NaturalBidder(), boards=tmp_path / "my.lin").run(Run(1))
    [board], players = result.details["boards"], result.details["players"]
    lost = {
        total["player"]: total["lead"] + total["declarer"] + total["defence"] for total in players
    }
    assert board["tricks"]["S"]["N"] + lost["e"] + lost["w"] - lost["n"] == PLAY.won
    worst = next(each for each in result.sections if each.title == "The costliest cards")
    assert worst.rows[0][-2] == max(card["imps"] for card in board["played"]["cards"]) > 0
    calls = next(each for each in result.sections if each.title == "The costliest calls")
    assert sum(row[-2] for row in calls.rows) == sum(total["call_imps"] for total in players) > 0


def test_championship_boards_are_legal_and_cost_what_dds_found(reference_data):
    with gzip.open(reference_data / "bridge/played.jsonl.gz", "rt") as lines:
        boards = list(map(json.loads, islice(lines, 0, None, 15)))
    for number, given in enumerate(boards):
        auction = {"dealer": given["declarer"], "auction": given["contract"].rstrip("X") + " AP"}
        play = GAME.parse({"deal": given["deal"], "play": given["play"]} | auction).play
        assert play.won <= given["tricks"]
        if number % 20 == 0:
            board, values = Board(1, parse_deal(given["deal"]), 0, "None"), given["double_dummy"]
            assert replay(board.deal, play.contract, WrittenPlay(play.cards)) == (play, [])
            costs, last = card_costs(board, play)
            expected = [abs(old - new) for old, new in pairwise(values)]
            assert ([cost.tricks for cost in costs][: len(expected)], last) == (
                expected,
                values[-1],
            )
