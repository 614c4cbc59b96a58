import importlib.util
from dataclasses import replace

import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg_cli import GnubgCli, find_gnubg
from plyground.engines.backgammon.matches.files import read_match
from plyground.engines.backgammon.matches.played import played_match
from plyground.engines.backgammon.sage import Sage
from plyground.engines.interface import Budget
from plyground.runs.run import Run
from plyground.workflows.backgammon.review import MatchReview
from plyground.workflows.backgammon.review_decisions import Reviewer
from plyground.workflows.backgammon.review_report import Totals

NET = BgNet(backend="cpu")
BLUNDERS = """\
7 point match
 Game 1
 <b>Ann : 0                     Bob : 0
  1) 31: 6/3 6/5                61: 13/7 8/7
  2)  Doubles => 2               Drops
 Game 2
 <b>Ann : 1                     Bob : 0
  1) 42: 8/4 6/4                53: ????
"""


def test_the_report_has_each_players_errors_and_draws_them(cli, tmp_path):
    (tmp_path / "m.mat").write_text(BLUNDERS)
    done = cli("analyze", "engine=bg_net", "match=m.mat", "out=r")
    values = {name: metric["value"] for name, metric in done.report["metrics"].items()}
    assert values["games"] == 2 and "game 2, row 1" in done.report["warnings"][0]
    assert 0.2 < values["checker_error_1"] < 0.6 and values["checker_error_2"] == 0
    assert 0.2 < values["cube_error_1"] < 0.9 and values["cube_error_2"] > 1
    errors = values["checker_error_1"] + values["cube_error_1"]
    assert values["pr_1"] == pytest.approx(500 * errors / 3) and values["luck_1"] > 0.2
    page = (tmp_path / "r/report.html").read_text()
    assert page.count("XGID=") == 3 and "Better: 8/5 6/5" in page and "<b>Ann" not in page


def test_a_missed_double_in_the_last_roll_costs_its_exact_equity():
    """Checkers on the 5 and the 2 come off with 19 rolls of 36, and otherwise lose."""
    position = BACKGAMMON.parse("XGID=--A--A------------------a-:0:0:1:00")
    match = played_match("AB", [[(position, "roll"), (position.with_dice(2, 1), "5/2")]])
    cube, move = Reviewer(replace(NET, ply=1).start(), Budget()).review(match)
    assert (cube.best, cube.error) == ("double", pytest.approx(2 / 36, abs=1e-3))
    assert move.luck == pytest.approx(-1 - 2 / 36, abs=1e-3) and move.winning_chance > 0.999
    assert not move.is_decision and Totals.of([cube, move], 1).decisions == 1


@pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")
def test_gnubg_as_the_judge_finds_the_same_errors():
    match = read_match(BLUNDERS.encode())
    ours, theirs = (
        [one.error for one in Reviewer(engine.start(), Budget()).review(match)]
        for engine in (NET, GnubgCli(ply=0))
    )
    assert theirs == pytest.approx(ours, abs=0.12)


@pytest.mark.skipif(not importlib.util.find_spec("bgsage"), reason="no sage extra")
def test_static_sage_values_the_played_move_as_it_does_the_best():
    """The opponent's double that follows would add 0.18 to the error, if only one move paid it."""
    position = BACKGAMMON.parse("XGID=-ABBBBB--AA--------bbbccc-:0:0:1:21")
    match = played_match("AB", [[(position, "9/7 6/5")]])
    (ours,), (sages,) = (Reviewer(one.start(), Budget()).review(match) for one in (NET, Sage()))
    assert sages.error == pytest.approx(ours.error, abs=0.06)


def test_an_engine_that_ignores_the_cube_says_so(tmp_path):
    (path := tmp_path / "m.mat").write_text(BLUNDERS)
    result = MatchReview(engine=replace(NET, cubeful=False), match=path).run(Run(1))
    assert result.metrics["cube_error_1"].value is None and "cubeless" in result.warnings[-1]


@pytest.mark.parametrize(
    ("words", "reason"),
    [(["engine=bg_net", "match=none.mat"], "none.mat: No such"), (["match=x"], "engine=bg_net")],
)
def test_a_wrong_file_or_engine_is_refused(cli, words, reason):
    done = cli("analyze", *words)
    assert done.status == 2 and reason in done.err


@pytest.mark.parametrize(
    ("name", "gnubgs"),
    [
        ("galaxy-1pt.txt", [0.117, 0.301]),
        ("studio-3pt-4016-points.txt", [0.210, 0.086]),
        ("galaxy-16pt-single-game.txt", [0.0, 0.070]),
    ],
)
def test_totals_are_near_gnubgs(reference_data, name, gnubgs):
    path = reference_data / "backgammon/matches" / name
    metrics = MatchReview(engine=replace(NET, ply=2), match=path).run(Run(1)).metrics
    errors = [metrics[f"checker_error_{number}"].value for number in (1, 2)]
    assert errors == pytest.approx(gnubgs, abs=0.05)
