import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.interface import Budget
from plyground.engines.protocol import MAX_LINE, EngineAnalyst, serve

EXAMPLE = Path(__file__).parents[2] / "examples/azul.json"
POSITION = json.loads(EXAMPLE.read_text())


@pytest.fixture(scope="module")
def ask():
    analyst = EngineAnalyst(AzulClassic())

    def answers(*requests):
        lines = [r if isinstance(r, bytes) else json.dumps(r).encode() for r in requests]
        out = io.StringIO()
        serve(analyst, Budget(nodes=500), io.BytesIO(b"\r\n".join(lines)), out)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    return answers


def test_hello(ask):
    assert ask({"hello": 1}) == [{"protocol": 1, "name": "azul_classic", "game": "azul"}]


def test_top_0_lists_every_move_however_small_the_budget(ask):
    (answer,) = ask({"position": POSITION, "top": 0, "nodes": 1, "id": [7], "unknown": 1})
    game, values = Azul(), [move["value"] for move in answer["moves"]]
    position = game.parse(POSITION)
    afters = {move: game.dump(game.play(position, move)) for move in game.moves(position)}
    assert {move["move"]: move["after"] for move in answer["moves"]} == afters
    assert (answer["id"], values) == ([7], sorted(values, reverse=True))


def test_new_game_forgets_earlier_searches(ask):
    request = {"position": POSITION, "nodes": 10**6}
    fresh = request | {"new_game": True, "seed": 1}
    first, remembering, second = (answer["nodes"] for answer in ask(fresh, request, fresh))
    assert remembering < first == second


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (b"{", "not valid JSON"),
        (b'{"id": NaN}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"x" * (3 * MAX_LINE), "longer than the limit"),
        ([], "a JSON object"),
        ({}, "needs position"),
        ({"position": POSITION, "top": -1}, "top"),
        ({"position": POSITION, "time_ms": 1e308}, "time_ms must be at most"),
        ({"position": POSITION, "nodes": "many"}, "nodes"),
        ({"position": Azul().dump(Azul().initial())}, "no move to make"),
        ({"position": POSITION | {"factories": [["red"] * 5] * 5}}, "factory 1 holds 5 tiles"),
    ],
    ids=range(11),
)
def test_a_bad_request_gets_an_error_and_serving_goes_on(ask, request_, reason):
    refused, served = ask(request_, {"position": POSITION})
    assert reason in refused["error"]
    assert len(served["moves"]) == 1


@given(st.binary(min_size=1).filter(lambda line: line.strip() and b"\n" not in line))
def test_any_bytes_get_one_error(ask, line):
    assert [list(answer) for answer in ask(line)] == [["error"]]


@given(
    st.dictionaries(
        st.sampled_from(["top", "nodes", "time_ms", "seed", "new_game"]),
        st.none() | st.integers() | st.floats() | st.booleans() | st.text(),
    )
)
def test_any_field_gets_one_answer(ask, fields):
    (answer,) = ask({"position": POSITION} | fields)
    assert answer.get("error") or answer["moves"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", None])
def test_analyze_draws_a_position_from_a_file_or_the_command_line(cli, encoding):
    Path("saved.json").write_text(EXAMPLE.read_text(), encoding, newline="\r\n")
    position = "saved.json" if encoding else json.dumps(POSITION)
    ran = cli("analyze", "engine=azul_classic", f"position={position}", "top=3")
    assert ran.report["details"]["position"] == POSITION
    assert "F1 BYYK" in ran.out
    assert [", ".join(m["line"]) in ran.out for m in ran.report["details"]["moves"]] == [True] * 3
