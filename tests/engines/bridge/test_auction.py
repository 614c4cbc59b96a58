import random

import pyspiel
import pytest

from plyground.engines.bridge.laws.auction import CALLS, Auction, parse_auction
from plyground.errors import UserError


def test_legal_calls_and_contracts_agree_with_openspiel():
    game, rng = pyspiel.load_game("bridge", {"use_double_dummy_result": False}), random.Random(1)
    for _ in range(200):
        state, auction = game.new_initial_state(), Auction(0, "None")
        for card in range(52):
            state.apply_action(card)
        while not auction.is_over:
            legal = [call for call in CALLS if auction.allows(call)]
            assert legal == [CALLS[action - 52] for action in state.legal_actions()]
            call = rng.choice(["Pass", *legal[:6]])
            auction = auction.then(call)
            state.apply_action(52 + CALLS.index(call))
        if contract := auction.contract:
            strain = contract.strain[0]
            assert state.current_player() == (contract.declarer + 1) % 4
            assert game.contract_string(state.contract_index()) == str(contract).replace(
                contract.strain, strain, 1
            )
        else:
            assert state.is_terminal()


def test_the_first_of_the_side_to_name_the_strain_declares():
    assert str(parse_auction("1H 2H 3C Pass 3D Pass 4H X Pass Pass Pass", 2).contract) == "4HX S"


def test_a_new_bid_clears_a_double():
    assert parse_auction("1C X XX 1D Pass Pass Pass").contract.penalty == ""


@pytest.mark.parametrize(
    "text",
    [
        "1n-dbl-Rdbl-2s-p-p-p",
        "1NT! X XX 2♠ =1= Pass Pass Pass",
        "1NT* (X) XX (2♠\ufe0f!) AP",
        "1 NT, double, redouble, 2 spades, all pass",
        "1N=1= $3 D R 2!S\nno bid – NB – P?",
        "1 no trump; ×; ××; 2 ♤; All Pass",
    ],
)
def test_calls_are_read_in_their_usual_spellings(text):
    assert parse_auction(text).calls == ("1NT", "X", "XX", "2S", "Pass", "Pass", "Pass")


def test_the_contract_is_the_same_however_the_auction_was_built():
    auction = parse_auction("1H 2H 3C Pass 3D Pass 4H X XX Pass", 1)
    assert Auction(1, "None", auction.calls).contract == auction.contract == (4, "H", "XX", 1)


@pytest.mark.parametrize("text", ["1S 1H", "X", "1C Pass X", "1C XX", "8C", "P P P P 1C"])
def test_an_illegal_auction_is_refused(text):
    with pytest.raises(UserError, match="not a"):
        parse_auction(text)
