import json
import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.azul.classic import Weights
from plyground.engines.azul.engines import AzulClassic, AzulNet, AzulRandom
from plyground.engines.azul.game import Azul
from plyground.engines.azul.multiplayer.layout import MULTIPLAYER
from plyground.engines.azul.multiplayer_source import AzulMultiplayerGames
from plyground.engines.conformance import check_game
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.interface import Budget
from plyground.errors import UserError
from plyground.runs.run import Run

from . import plain
from .test_rules import NAMES, player

GAME = Azul()
NET = SHIPPED / "azul_multiplayer.safetensors"
EXAMPLE = json.loads((Path(__file__).parents[3] / "examples/azul_three.json").read_text())
EMPTY = dict.fromkeys(plain.COLOURS, 0)


def position(players, factories="", centre="", **keys):
    """`factories` has `-` for an empty one."""
    tiles = [[NAMES[t] for t in factory.strip("-")] for factory in factories.split()]
    tiles += [[]] * (2 * len(players) + 1 - len(tiles))
    table = {"factories": tiles, "center": [NAMES[t] for t in centre], "players": players}
    turn = {"round": 1, "toMove": 0, "nextFirst": 0, "tokenInCenter": True}
    return GAME.parse(turn | table | keys)


def random_turns(seats, seed):
    state, rng = GAME.with_seats(seats).initial(), random.Random(seed)
    while not GAME.outcome(state):
        state = GAME.chance(state, seed, 0)
        yield state, (move := rng.choice(GAME.moves(state)))
        state = GAME.play(state, move)


@pytest.fixture(scope="module")
def net():
    return AzulNet().start()


@pytest.mark.parametrize("seats", [3, 4])
def test_the_game_conforms(seats):
    check_game(GAME.with_seats(seats), games=1)


@pytest.mark.parametrize("seats", [3, 4])
def test_turns_go_round_and_rounds_are_scored_as_in_plain_python(seats):
    for state, move in random_turns(seats, seed=seats):
        before, after = GAME.dump(state), GAME.dump(GAME.play(state, move))
        assert GAME.parse(before) == state  # which also checks that the 100 tiles add up
        assert len(before["factories"]) == 2 * seats + 1
        need = plain.needs(before["players"][before["toMove"]])
        sources = {f"F{n}": tiles for n, tiles in enumerate(before["factories"], 1)}
        assert set(GAME.moves(state)) == {
            f"{source} {colour}->{place}"
            for source, tiles in (sources | {"C": before["center"]}).items()
            for colour in tiles
            for place in ("floor", *(row + 1 for row in range(5) if (row, colour) in need))
        }
        if steps := GAME.round_scoring(state, move):
            others = set(range(seats)) - {before["toMove"]}
            walls, scores, ends = plain.scored_now(before)
            for seat in others:
                bonus = plain.bonus(walls[seat]) * (after["gameOver"] and not ends)
                assert after["players"][seat]["score"] == scores[seat] + bonus
            for seat, score in {step.seat: step.score for step in steps}.items():
                assert after["players"][seat]["score"] == score
        elif after["round"] == before["round"]:
            assert after["toMove"] == (before["toMove"] + 1) % seats


def test_a_factory_that_the_game_lacks_is_no_source():
    for seats, source in ((2, "F6"), (3, "F8")):
        first = GAME.chance(GAME.with_seats(seats).initial(), 0, 0)
        for colour in plain.COLOURS:
            with pytest.raises(UserError, match="not a legal move"):
                GAME.play(first, f"{source} {colour}->floor")


def hoarder(shift, counts):
    """Four tiles in each row, and `counts` of the fifth in lines 2 to 5. `shift` varies those."""
    lacking = [(row + shift) % 5 for row in range(5)]
    rows = ["".join("x."[(c - r) % 5 == lacking[r]] for c in range(5)) for r in range(5)]
    lines = {f"l{row + 1}": "BYRKW"[lacking[row]] * n for row, n in enumerate(counts, 1)}
    return player(10, "/".join(rows), **lines)


def test_the_game_ends_if_no_tile_is_left_to_deal():
    counts = [(1, 2, 3, 2), (1, 0, 0, 1), (1, 1, 2, 1), (0, 1, 2, 1)]
    players = [hoarder(shift, own) for shift, own in enumerate(counts)]
    last = position(players, centre="W")
    assert not GAME.outcome(GAME.play(last, "C white->floor"))
    end = GAME.dump(GAME.play(last, "C white->5"))
    assert end["gameOver"]
    assert GAME.dump(GAME.parse(end)) == end


def test_a_short_deal_fills_the_first_factories():
    players = [hoarder(shift, (0, 0, 1, count)) for shift, count in enumerate((1, 1, 2, 2))]
    dealt = GAME.dump(GAME.chance(position(players, bag=EMPTY | {"blue": 2}), 0, 0))
    assert [len(tiles) for tiles in dealt["factories"]] == [4, 4, 2, 0, 0, 0, 0, 0, 0]
    assert dealt["factories"][0].count("blue") >= 2
    assert dealt["bag"] == dealt["lid"] == EMPTY
    assert GAME.dump(GAME.parse(dealt | {"bag": None, "lid": None})) == dealt


@pytest.mark.parametrize(
    ("rivals", "outcomes"),
    [
        ([player(6), player(3)], [(1, 0), (0, 0), (0, -3)]),
        ([player(0, "BYRK", l1="W", floor=0), player(7)], [(0, -1), (1, 0), (0, 0)]),
        ([player(0, "BYRK", l1="W", floor=1), player(6)], [(0.5, 0), (0.5, 0), (0, 0)]),
        ([player(0, "BYRK", l1="W", floor=1), player(8)], [(0, -2), (0, -2), (1, 2)]),
    ],
)
def test_a_tie_goes_to_more_rows_among_the_tied(rivals, outcomes):
    end = GAME.play(position([player(0, "BYRK"), *rivals], centre="W"), "C white->1")
    assert list(GAME.outcomes(end)) == outcomes


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"factories": [[]] * 5}, "3 players have 7 factories, not 5"),
        ({"toMove": 3}, "toMove: the players are 0 to 2, not 3"),
        ({"players": [player()] * 5}, "at most 4"),
        ({"factories": [["red"], ["red"] * 4, *[[]] * 5]}, "only a short deal"),
        ({"factories": [["red"], *[[]] * 6], "bag": {"red": 1}}, "only a short deal"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(change, reason):
    with pytest.raises(UserError, match=reason):
        GAME.parse(EXAMPLE | change)


def leads(data):
    """Each seat's value of a position between rounds, if only the points count."""
    scores, found = [own["score"] for own in data["players"]], []
    for seat, score in enumerate(scores):
        others = [math.exp(other / 6) for other in scores[:seat] + scores[seat + 1 :]]
        found.append(score - 6 * math.log(np.mean(others)))
    return found


def max_n(state):
    """The seats' values with each playing for its own, as a set, since ties can go either way."""
    if not (moves := GAME.moves(state)):
        return {tuple(np.round(leads(GAME.dump(state)), 3))}
    seat, options = GAME.to_move(state), [max_n(GAME.play(state, move)) for move in moves]
    sure = max(min(values[seat] for values in option) for option in options)
    return {values for option in options for values in option if values[seat] >= sure}


@pytest.mark.parametrize("seats", [3, 4])
def test_the_end_of_a_round_is_solved_as_by_brute_force(seats):
    searcher, solved = AzulClassic(weights=Weights(*[0] * 15)).start(), 0
    for state, _ in random_turns(seats, seed=1):
        data = GAME.dump(state)
        if data["round"] < 5 and not any(data["factories"]) and len(set(data["center"])) == 3:
            best = searcher.analyze(state, Budget(10**6)).choices[0]
            possible = max_n(GAME.play(state, best.move)) & max_n(state)
            assert any(abs(values[data["toMove"]] - best.value) < 0.02 for values in possible)
            solved += 1
    assert solved >= 3


@pytest.mark.parametrize("seats", [3, 4])
def test_every_move_is_listed_with_a_legal_line_and_the_answers_repeat(net, seats):
    for state, _ in list(random_turns(seats, seed=2))[:60:7]:
        analysis = net.analyze(state, Budget(200), top=0)
        assert sorted(choice.move for choice in analysis.choices) == sorted(GAME.moves(state))
        assert net.analyze(state, Budget(200), top=0) == analysis
        for choice in analysis.choices[:8]:
            reached = state
            for move in choice.line:
                reached = GAME.play(reached, move)


def test_the_leader_ends_the_game_and_the_last_does_not(net):
    def best(score):
        players = [player(score, "BYRK"), player(30), player(28)]
        return net.analyze(position(players, centre="W", round=5), Budget()).choices[0]

    assert (best(26).move, best(26).value, best(26).proven) == ("C white->1", 2, "win")
    assert best(23).move != "C white->1"


@pytest.mark.parametrize(
    ("engine", "seats", "reason"),
    [
        (AzulNet(net=SHIPPED / "azul.safetensors"), 3, "for two players, not 3"),
        (AzulNet(net=NET), 2, "for three or four players, not 2"),
        (AzulClassic(depth=2), 4, "takes depth only for two players"),
        (AzulNet(), 5, "for 2 to 4 players, not 5"),
    ],
)
def test_a_match_is_refused_if_a_setting_would_be_ignored(engine, seats, reason):
    with pytest.raises(UserError, match=reason):
        EloArena(candidate=engine, baseline=AzulRandom(), players=seats).run(Run(0))


def test_the_network_beats_the_classic_terms_and_those_beat_chance():
    match = EloArena(candidate=AzulNet(), baseline=AzulClassic(), players=3, pairs=12, nodes=20)
    assert match.run(Run(1)).metrics["win_share"].value > 0.5
    match = replace(match, candidate=AzulClassic(), baseline=AzulRandom(), players=4, pairs=2)
    assert match.run(Run(1)).metrics["win_share"].value == 1


def test_the_shipped_network_predicts_the_rows_of_its_own_games():
    source = AzulMultiplayerGames(games=20, players=(3, 4), net=NET, td_lambda=1, explore=0)
    games = (play := source.start())(range(20))
    rows, values = (np.concatenate([game[key] for game in games]) for key in ("features", "eval"))
    assert (rows <= MULTIPLAYER.limits).all()
    assert set(rows[:, MULTIPLAYER.labels.index("four_seats")]) == {0, 1}
    assert np.corrcoef(source.network.reference(rows)[:, 0], values)[0, 1] > 0.5
    np.testing.assert_array_equal(play([7])[0]["eval"], games[7]["eval"])
