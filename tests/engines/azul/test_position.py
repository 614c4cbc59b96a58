import json
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.interface import Budget
from plyground.errors import UserError

GAME = Azul()
EXAMPLE = json.loads((Path(__file__).parents[3] / "examples/azul.json").read_text())


def changed(path, value):
    data = place = deepcopy(EXAMPLE)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return data


def paths(data, path=()):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [p for key in keys for p in [(*path, key), *paths(data[key], (*path, key))]]


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        (["factories", 1], ["red"] * 5, "factory 2 holds 5 tiles"),
        (["factories", 0, 0], "bleu", "'bleu' is not a colour; did you mean blue"),
        (["center"], ["red"] * 10, "the centre holds 10 tiles"),
        (["players", 0, "wall", 0], "Y....", "row 1: wall column 1 takes B, not Y"),
        (["players", 0, "wall", 0], "xxxxx", "a wall row is complete"),
        (["players", 0, "lines", 0], {"color": "red", "count": 1}, "which is on the wall"),
        (["players", 0, "lines", 1, "count"], 3, "row 2: the line holds 3 tiles"),
        (["players", 1, "floor"], 8, r"players\[1\].floor: .* less than or equal to 7"),
        (["players", 1, "floor"], 0, "holds the token, but has no floor slot"),
        (["players", 0, "score"], -1, r"players\[0\].score"),
        (["toMove"], True, "toMove"),
        (["bag"], {"red": 20}, "there are 27 red tiles"),
        (["Bag"], {"red": 2}, "position has no key 'Bag'; did you mean bag"),
        (["players", 1, "flor"], 2, r"players\[1\] has no key 'flor'; did you mean floor"),
        (["players", 0, "lines", 1, "colour"], "red", "no key 'colour'; did you mean color"),
        (["gameOver"], True, "gameOver needs"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(path, value, reason):
    with pytest.raises(UserError, match=reason):
        GAME.parse(changed(path, value))


def test_a_missing_bag_or_lid_is_inferred():
    whole = GAME.dump(GAME.parse(EXAMPLE | {"lid": {"red": 2}}))
    assert (whole["bag"]["red"], whole["lid"]["red"]) == (11, 2)
    assert GAME.dump(GAME.parse(EXAMPLE | {"bag": whole["bag"]})) == whole
    assert GAME.dump(GAME.parse(EXAMPLE))["bag"]["red"] == 13


def test_whole_numbers_may_have_a_point():
    assert GAME.parse(json.loads(json.dumps(EXAMPLE), parse_int=float)) == GAME.parse(EXAMPLE)


def test_a_wall_cell_may_be_an_x():
    assert GAME.parse(changed(["players", 0, "wall", 0], ".xx..")) == GAME.parse(EXAMPLE)


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.integers()
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from(["red", "blue", "xxxx.", "....."]),
    lambda inner: (
        st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(["red", "count"]), inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def player():
    return AzulClassic().start()


@settings(max_examples=400)
@given(path=st.sampled_from([*paths(EXAMPLE), ("bag",), ("lid",)]), value=ANY_JSON)
def test_a_damaged_position_is_refused_or_playable(player, path, value):
    try:
        state = GAME.parse(changed(path, value))
    except UserError as error:
        assert str(error)
    else:
        assert player.analyze(state, Budget(nodes=200)).choices[0].move in GAME.moves(state)
