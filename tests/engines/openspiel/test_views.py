"""Hidden cards in OpenSpiel's games: views, the deals that fit them, and what engines get."""

import json
import random
import sys
from pathlib import Path

import pyspiel
import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.conformance import check_game
from plyground.engines.external import External
from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.mcts import OpenSpielMcts
from plyground.engines.search.random_player import RandomEngine
from plyground.engines.search.tree import TreeNet
from plyground.errors import UserError
from plyground.runs.run import Run

SHORT = "oh_hell(num_tricks_fixed=3)"


def decisions(game, seed):
    rng, state = random.Random(seed), game.chance(game.initial(), seed, 0)
    while not state.is_terminal():
        yield state
        state = game.chance(
            state.child(rng.choice(state.legal_actions())), seed, state.move_number()
        )


@pytest.mark.parametrize("name", [SHORT, "euchre", "leduc_poker"])
def test_the_game_conforms(name):
    check_game(OpenSpielGame(name), games=2)


def test_partners_are_found():
    assert [OpenSpielGame(name).sides for name in ("euchre", "hearts")] == [
        (0, 1, 0, 1),
        (0, 1, 2, 3),
    ]


@pytest.mark.parametrize("name", ["hearts", "oh_hell", "euchre", "kuhn_poker"])
def test_a_drawn_deal_is_legal_and_looks_the_same_to_the_seat(name):
    game = OpenSpielGame(name)
    for state in (state for seed in range(3) for state in decisions(game, seed)):
        seat = state.current_player()
        view = game.seen(state, seat)
        drawn = game.parse(game.dump(game.sample(view, seat, 1)))  # which checks every action
        assert drawn.information_state_string(seat) == state.information_state_string(seat)
        assert game.dump(game.seen(drawn, seat)) == game.dump(view)


def test_cards_that_were_not_dealt_are_as_likely_as_those_that_were():
    """OpenSpiel's own resampling would give the others only the six cards that they hold."""
    game = OpenSpielGame(SHORT)
    state = next(decisions(game, 0))
    seat, sampler = state.current_player(), pyspiel.UniformProbabilitySampler(0, 0, 1)
    theirs = [state.resample_from_infostate(seat, sampler) for _ in range(100)]
    ours = [game.sample(game.seen(state, seat), seat, seed) for seed in range(100)]
    counts = [
        len({card for deal in deals for card in deal.history()[2:]}) for deals in (theirs, ours)
    ]
    assert counts == [10, 52]


@pytest.mark.parametrize("name", ["hearts", SHORT])
def test_no_engines_answer_depends_on_cards_that_it_cannot_see(random_network, name):
    game = OpenSpielGame(name)
    value, policy = game.policy_heads
    network = random_network(game.features, (16,), value, extra_heads=(policy,))
    net = TreeNet(plays=game, net=network, rollouts=0.5)
    engines = net, RandomEngine(plays=game)
    states = list(decisions(game, 1))[1:-6:5]
    for player in (engine.start() for engine in engines):
        for state in states:
            seat, answers = state.current_player(), []
            other = game.sample(game.seen(state, seat), seat, 5)
            assert str(other) != str(state)
            for position in (state, other):
                player.new_game(0)
                answers.append(player.analyze(position, Budget(nodes=20), top=0))
            assert answers[0] == answers[1]


@pytest.mark.parametrize("name", ["hearts", SHORT])
def test_openspiels_bots_get_deals_that_depend_on_the_view_alone(monkeypatch, name):
    """ISMCTSBot breaks ties differently each time, so its answers cannot be compared."""
    game, given = OpenSpielGame(name), []
    for kind, method in (("ISMCTSBot", "get_policy"), ("MCTSBot", "mcts_search")):
        search = getattr(getattr(pyspiel, kind), method)
        spy = lambda bot, state, search=search: given.append(str(state)) or search(bot, state)  # noqa: E731
        monkeypatch.setattr(getattr(pyspiel, kind), method, spy)
    player = OpenSpielMcts(plays=game).start()
    for state in list(decisions(game, 1))[1:-6:5]:
        seat = state.current_player()
        for position in (state, game.sample(game.seen(state, seat), seat, 5)):
            player.new_game(0)
            assert player.analyze(position, Budget(nodes=20)).choices[0].move in game.moves(state)
    assert given[::2] == given[1::2] != []


RECORDER = """
import json, sys
for line in sys.stdin:
    open(sys.argv[1], "a").write(line)
    print(json.dumps({"moves": [{"move": 52}]}), flush=True)
"""


def test_an_external_engine_is_sent_only_its_view(tmp_path):
    game, log = OpenSpielGame(SHORT), tmp_path / "requests.jsonl"
    outsider = External(command=(sys.executable, "-c", RECORDER, str(log)))
    EloArena(candidate=outsider, baseline=RandomEngine(plays=game), pairs=1, max_moves=3).run(
        Run(0)
    )
    positions = [json.loads(line)["position"] for line in Path(log).read_text().splitlines()]
    assert len(positions) > 3
    for position in positions:
        hidden = [card is None for card in position["history"][2:11]]
        assert hidden == [index % 3 != position["seat"] for index in range(9)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seat": 3}, "seat must be a number from 0 to 2"),
        ({"seat": 1}, "seat 1 sees that card"),
        ({"hands": []}, "no key 'hands'"),
        ({"history": [3, 0, "5"]}, "must list actions by number"),
        ({"history": [3, 0, 5, None]}, "the whole deal"),
        ({"history": [None, 0]}, r"history\[0\]: null cannot be dealt"),
        ({"history": [3, 0, *[5, None, None] * 3, 9]}, r"history\[5\]: 5 cannot be dealt"),
        ({"history": [3, 0, 5, None, None, 6, None, None, 7, None, None, 9, 99]}, "no deal"),
        ({"history": [3, 0, 5, None, None, 6, None, None, 7, None, None, None]}, "sees that card"),
    ],
)
def test_an_impossible_view_is_refused(change, reason):
    game = OpenSpielGame(SHORT)
    view = {"seat": 0, "history": [3, 0, 5, None, None, 6, None, None, 7, None, None, 9]}
    assert game.dump(game.parse(view))["history"] == view["history"]
    with pytest.raises(UserError, match=reason):
        game.parse(view | change)
