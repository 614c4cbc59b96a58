import io
import json

import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.bridge.game import Bridge
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.conformance import check_engine, check_game
from plyground.engines.games import game_named
from plyground.engines.interface import Budget
from plyground.engines.protocol import EngineAnalyst, serve
from plyground.errors import UserError
from plyground.runs.run import Run

POSITION = {
    "hand": "AK2.QJ432.T9.765",
    "dealer": "N",
    "vulnerability": "None",
    "auction": "1NT Pass",
}


def ask(*requests):
    lines, answers = "\n".join(map(json.dumps, requests)).encode(), io.StringIO()
    serve(EngineAnalyst(NaturalBidder()), Budget(), io.BytesIO(lines), answers)
    return [json.loads(line) for line in answers.getvalue().splitlines()]


def test_bridge_and_its_bidder_keep_the_contract_of_all_games():
    check_game(game_named("bridge"), games=3)
    check_engine(NaturalBidder())


def test_partners_share_the_duplicate_score():
    suits = " ".join("." * suit + "AKQJT98765432" + "." * (3 - suit) for suit in range(4))
    game, data = Bridge(), {"deal": f"N:{suits}", "vulnerability": "EW"}
    made = game.outcomes(game.parse(data | {"auction": "P 4H AP"}))
    assert made == ((0, -710), (1, 710)) * 2
    assert game.outcomes(game.parse(data | {"auction": "AP"})) == ((0.5, 0),) * 4


def test_a_seat_sees_its_own_hand_and_cannot_call_for_another():
    game = Bridge()
    whole = game.sample(game.parse(POSITION), 2, seed=1)
    assert game.dump(game.seen(whole, 2)) == POSITION
    assert game.dump(game.seen(whole, 1)) == POSITION | {"hand": str(whole.hands[1]), "seat": "E"}
    with pytest.raises(UserError, match="S's turn"):
        NaturalBidder().start().analyze(game.seen(whole, 1), Budget())


def test_bidders_meet_in_the_general_arena_and_are_told_each_other_s_methods():
    ours, theirs = NaturalBidder(), NaturalBidder({"jacoby_transfers": False})
    assert ours.against(theirs).start().read(parse_auction("1NT P 2H"), 1)[2].length["H"].min == 5
    result = EloArena(candidate=ours, baseline=ours, pairs=2).run(Run(1))
    assert result.metrics["elo"].value == 0


def test_a_call_comes_with_its_meaning():
    hello, answer = ask({"hello": 1}, {"position": POSITION})
    assert hello == {"protocol": 1, "name": "bridge_natural", "game": "bridge"}
    [move] = answer["moves"]
    assert (move["move"], move["source"], move["reading"]["H"][0]) == ("2D", "jacoby_transfers", 5)
    assert "five or more hearts" in move["meaning"]


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ("AK2.QJ432.T9.765", "an object"),
        (POSITION | {"hand": None}, "hand must be text"),
        (POSITION | {"hand": "AK2.QJ432.T9.76"}, "12 cards"),
        (POSITION | {"vulnerabilty": "NS"}, "vulnerability"),
        (POSITION | {"dealer": 0}, "dealer must be text"),
        (POSITION | {"vulnerability": "Us"}, "not a vulnerability"),
        (POSITION | {"auction": "1NT 1C"}, "not a legal call"),
        (POSITION | {"auction": "1NT P P P"}, "over"),
    ],
)
def test_a_wrong_position_is_answered_and_the_server_goes_on(position, reason):
    wrong, right = ask({"position": position}, {"position": POSITION})
    assert reason in wrong["error"]
    assert right["moves"][0]["move"] == "2D"


def test_analyze_draws_the_hand_and_names_the_call(cli):
    done = cli("analyze", "engine=bridge_natural", f"position={json.dumps(POSITION)}")
    assert done.status == 0
    assert "South" in done.out
    assert "2D" in done.out
