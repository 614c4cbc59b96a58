import importlib.util

import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg_cli import GnubgCli, find_gnubg
from plyground.engines.backgammon.sage import Sage
from plyground.engines.conformance import check_engine
from plyground.engines.interface import Budget
from plyground.errors import RunError, UserError

START = "XGID=-b----E-C---eE---c-e----B-"
needs_gnubg = pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")
needs_sage = pytest.mark.skipif(not importlib.util.find_spec("bgsage"), reason="no sage extra")


@pytest.fixture(
    scope="module",
    params=[pytest.param(GnubgCli, marks=needs_gnubg), pytest.param(Sage, marks=needs_sage)],
)
def engine(request):
    return request.param(ply=0)


@pytest.fixture(scope="module")
def player(engine):
    player = engine.start()
    yield player
    player.close()


def test_it_conforms(engine):
    check_engine(engine, positions=6)


@pytest.mark.parametrize(
    "text",
    [
        "4HPwATDgc/ABMA",
        "4HPwATDgc/ABMA 31",
        "4HPFATCMZ/ABMA:cAngAEAAEAAE",
        f"{START}:1:1:1:00",
        f"{START}:1:1:-1:00",
        f"{START}:0:0:-1:D:6:2:0:7:10",
        f"{START}:1:1:-1:61:3:0:0:5:10",
        "XGID=-b----E-C---eE---c-e----AA:0:0:1:66:6:2:1:7:10",
    ],
)
def test_it_sees_the_cube_and_score_as_our_own_engine_does(player, text):
    position = BACKGAMMON.parse(text)
    theirs, ours = (p.analyze(position, Budget()) for p in (player, BgNet(backend="cpu").start()))
    assert [c.move for c in theirs.choices] == [c.move for c in ours.choices]
    assert theirs.details.keys() == ours.details.keys()
    assert theirs.details["value"] == pytest.approx(ours.details["value"], abs=0.08)
    assert theirs.details["chances"] == pytest.approx(ours.details["chances"], abs=0.03)


def test_a_last_roll_has_its_exact_chances(player):
    """Checkers on the 5 and the 2 come off with 19 rolls of 36, and otherwise lose."""
    analysis = player.analyze(
        BACKGAMMON.parse("XGID=--A--A------------------a-:0:0:1:00"), Budget()
    )
    assert analysis.details["chances"]["win"] == pytest.approx(19 / 36, abs=1e-3)


def test_its_clock_counts_its_search(player):
    began, position = player.seconds(), BACKGAMMON.parse("4HPwATDgc/ABMA 11")
    for _ in range(60):
        player.new_game(0)
        player.analyze_many([position], Budget())
    assert player.seconds() > began


def test_a_missing_or_broken_program_is_named():
    with pytest.raises(UserError, match="program=no-such-gnubg"):
        GnubgCli(program="no-such-gnubg").start()
    with pytest.raises(RunError, match="GNU Backgammon failed: it ended"):
        GnubgCli(program="true").start()


@needs_sage
@pytest.mark.parametrize(
    ("text", "situation"),
    [
        ("XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:1:0:10", {"jacoby": True}),
        ("XGID=-BBBBBB------------bbbbbb-:1:1:1:00", {"cube_value": 2, "cube_owner": "player"}),
        ("XGID=-BBBBBB----A-----a-bbbbbb-:0:0:1:00:1:4:0:7:10", {"away1": 6, "away2": 3}),
    ],
)
def test_sages_static_cube_decision_is_that_of_its_own_slower_call(text, situation):
    from bgsage import BgBotAnalyzer

    letters = text.removeprefix("XGID=")[:26]
    board = ["-ABCDE".find(c) if c <= "E" else -"-abcde".find(c) for c in letters]
    own = BgBotAnalyzer(eval_level="1ply", parallel_threads=1).cube_action(
        board, **{"jacoby": False, "beaver": False} | situation
    )
    cube = Sage().start().analyze(BACKGAMMON.parse(text), Budget()).details["cube"]
    assert (cube["no_double"], cube["double_take"]) == pytest.approx(
        (own.equity_nd, own.equity_dt), abs=1e-5
    )
