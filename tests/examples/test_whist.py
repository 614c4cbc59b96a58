"""The card game in examples/whist, and the policy search on compiled hidden cards."""

import random
from collections import Counter
from pathlib import Path

import pytest

from plyground.engines.conformance import check_game
from plyground.engines.interface import Budget
from plyground.engines.search.compiled import CompiledNet, Mcts
from plyground.errors import UserError

# Seat 1 has shown out of clubs, and has won the trick with a trump.
PLAYED = ["CA", "S8", "C8", "C9"]
VIEW = {"hands": [None, ["D8", "D9", "H8", "H9", "S9", "SA"], None, None], "played": PLAYED}


@pytest.fixture
def whist(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    from whist.game import Whist

    return Whist()


def test_it_conforms(whist):
    check_game(whist, games=2)


def test_a_drawn_deal_respects_who_has_shown_out(whist):
    view, holders = whist.parse(VIEW | {"played": ["CA", "S8", "C8", "DA"]}), Counter()
    assert whist.to_move(view) == 1
    for seed in range(200):
        hands = whist.dump(whist.sample(view, 1, seed))["hands"]
        assert [*map(len, hands)] == [6] * 4
        holders.update(seat for seat, hand in enumerate(hands) if "CK" in hand)
    assert holders.keys() == {0, 2} and min(holders.values()) > 75


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"played": [*PLAYED, "CK"]}, "shown out"),
        ({"played": PLAYED[:1]}, "must hold 7 cards"),
        ({"played": [*PLAYED, "D8"]}, "given twice"),
        ({"hands": [None] * 4}, "all four hands, or one"),
    ],
)
def test_an_impossible_position_is_refused(whist, change, reason):
    with pytest.raises(UserError, match=reason):
        whist.parse(VIEW | change)


def test_it_trains_and_no_answer_depends_on_cards_that_are_not_seen(cli, whist, tmp_path):
    words = ("selfplay.generations=2", "data.games=40", "data.nodes=80", "match=null", "out=run")
    assert cli("train", "model=own_game", "game=whist.game.Whist", *words).status == 0
    engine = CompiledNet(plays=whist, net=tmp_path / "run/net.safetensors")
    assert [head.name for head in engine.network.heads] == ["seats", "policy"]
    rng, position = random.Random(0), whist.chance(whist.initial(), 0, 0)
    players = engine.start(), Mcts(plays=whist).start()
    for turn in range(20):
        seat = whist.to_move(position)
        other = whist.sample(whist.seen(position, seat), seat, turn)
        for player in players:
            answers = []
            for each in (position, other):
                player.new_game(0)
                answers.append(player.analyze(each, Budget(nodes=60), top=0))
            assert answers[0] == answers[1]
        position = whist.play(position, rng.choice(whist.moves(position)))
