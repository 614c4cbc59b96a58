"""Whatever is done to a position, a move or a file, it is read or refused with a message."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from plyground.arenas.backgammon.moves_file import read_decisions
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.rules.board import check_boards
from plyground.errors import UserError

JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def mistyped(*texts):
    letters = st.text("AaOoz/+-:=*() 0123456789٣\n", max_size=3)
    return st.builds(
        lambda text, at, cut, new: text[: at % len(text)] + new + text[at % len(text) + cut :],
        *(st.sampled_from(texts), st.integers(0, 60), st.integers(0, 3), letters),
    )


@given(mistyped("4HPwATDgc/ABMA 31", "XGID=-b----E-C---eE---c-e----B-:0:0:1:66:0:0:0:0:10"))
def test_a_mistyped_position_is_valid_or_refused(text):
    try:
        position = BACKGAMMON.parse(text)
    except UserError:
        return
    check_boards(position.board[None])
    assert BACKGAMMON.parse(BACKGAMMON.dump(position)) == position


@given(mistyped("24/21(2) 13/10(2)", "13/10/7 8/5 6/3"))
def test_a_mistyped_move_is_legal_or_refused(text):
    position = BACKGAMMON.parse("4HPwATDgc/ABMA 33")
    try:
        after = BACKGAMMON.play(position, text)
    except UserError:
        return
    assert after in [BACKGAMMON.play(position, move) for move in BACKGAMMON.moves(position)]


@given(st.sampled_from(["position_id", "dice", "moves", "game", "result_id", "equity"]), JSON)
def test_any_value_in_a_decision_is_read_or_refused(fixtures, tmp_path_factory, key, value):
    entry = json.loads((fixtures / "backgammon_decisions.jsonl").read_text().splitlines()[0])
    (entry if key in entry else entry["moves"][0])[key] = value
    (path := tmp_path_factory.getbasetemp() / "decision.jsonl").write_text(json.dumps(entry))
    with suppress(UserError):
        ((decision,),) = read_decisions(path)
        assert all(abs(equity) <= 3 for equity in decision.equities.values())
