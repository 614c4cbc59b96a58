import io
import json

import pytest

from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.interface import Budget
from plyground.engines.protocol import serve

POSITION = {
    "hand": "AK2.QJ432.T9.765",
    "dealer": "N",
    "vulnerability": "None",
    "auction": "1NT Pass",
}


def ask(*requests):
    lines, answers = "\n".join(map(json.dumps, requests)).encode(), io.StringIO()
    serve(NaturalBidder().analyst(), Budget(), io.BytesIO(lines), answers)
    return [json.loads(line) for line in answers.getvalue().splitlines()]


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
