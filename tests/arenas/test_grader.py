import importlib.util
from dataclasses import replace

import pytest

from plyground.arenas.moves.grader import Judge
from plyground.arenas.moves.judgement import Totals
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg_cli import GnubgCli, find_gnubg
from plyground.engines.backgammon.matches.files import read_match
from plyground.engines.backgammon.phases import phase_of
from plyground.engines.backgammon.sage import Sage
from plyground.engines.interface import Analysis, Budget, Choice, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.mcts import OpenSpielMcts

NET = BgNet(backend="cpu")


class Gloomy(Engine, Player):
    """Thinks that every move of Connect Four all but loses."""

    name, game, searches_moves_equally = "gloomy", OpenSpielGame("connect_four"), True

    def start(self):
        return self

    def analyze(self, position, budget, top=1):
        return Analysis([Choice(move, -0.97) for move in self.game.moves(position)][: top or None])


def judged_match(engine, data):
    grader = Judge(engine=engine).start()
    return [
        grader.judge(BACKGAMMON.dump(turn.position), turn.move, first=not index)
        for game in read_match(data).games
        for index, turn in enumerate(game.turns)
    ]


def test_a_move_that_loses_at_once_is_a_blunder_however_bad_the_position_looked():
    grader, threat = Judge(engine=Gloomy()).start(), {"history": [6, 0, 6, 0, 6]}
    for move in "03":  # the judge's first choice too
        lost = grader.judge(threat, move)
        assert (lost.grade, lost.best, lost.seat) == ("blunder", "6", 1)
        assert lost.loss == pytest.approx(0.03) and lost.choices[1].proven == "loss"
    assert grader.judge(threat, "6").grade == "best"
    assert grader.judge({"history": [2, 2, 3, 3, 4]}, "0").grade == "best"  # no move holds


def test_a_tree_searchs_moves_are_each_searched_afresh():
    engine = OpenSpielMcts(plays=OpenSpielGame("tic_tac_toe"))
    grader = Judge(engine=engine, budget=Budget(nodes=2000)).start()
    edge = grader.judge({"history": [4]}, "1")
    assert (edge.grade, edge.loss) == ("blunder", pytest.approx(1, abs=0.2))
    assert edge.best in "0268" and edge.choices[-1].proven == "loss"
    forced = grader.judge({"history": [0, 1, 2, 4, 3, 5, 7, 6]}, "8")
    assert (forced.loss, forced.counts, forced.value) == (None, False, 0)


def test_a_missed_double_in_the_last_roll_costs_its_exact_equity():
    """Checkers on the 5 and the 2 come off with 19 rolls of 36, and otherwise lose."""
    grader, board = Judge(engine=replace(NET, ply=1)).start(), "--A--A------------------a-"
    cube = grader.judge(f"XGID={board}:0:0:1:00", "no double")
    move = grader.judge(f"XGID={board}:0:0:1:21", "5/2")
    assert (cube.best, cube.loss) == ("double", pytest.approx(2 / 36, abs=1e-3))
    assert cube.cube["action"] == "double, take" and cube.grade == "mistake"
    assert move.luck == pytest.approx(-1 - 2 / 36, abs=1e-3) and move.chance > 0.999
    assert not move.counts and Totals.of([cube, move], 500).decisions == 1


@pytest.mark.parametrize(
    ("xgid", "move", "counts"),
    [
        ("-A----------------------a-:0:0:1:00", "double", False),  # it wins 1 either way
        ("-A----------------------a-:0:0:1:00", "roll", False),
        ("-D----------------------d-:0:0:1:00", "roll", True),
        ("------B-----------------a-:0:0:1:00", "roll", False),  # far from a double
        ("------B-----------------a-:0:0:1:00", "double", True),  # an error
        ("------A-----------------a-:0:0:1:D", "take", False),  # 27 rolls of 36: take or drop
        ("--A--A------------------a-:0:0:1:D", "take", True),
    ],
)
def test_obvious_cube_decisions_do_not_count(xgid, move, counts):
    grader = Judge(engine=replace(NET, ply=1)).start()
    assert grader.judge(f"XGID={xgid}", move).counts == counts


def test_decisions_are_counted_as_xg_counts_them(reference_data):
    """XG finds 90 and 79 at its own depth."""
    data = (reference_data / "backgammon/matches/gnubg-7pt.mat").read_bytes()
    judgements = judged_match(replace(NET, ply=1), data)
    counts = [sum(one.counts for one in judgements if one.seat == seat) for seat in (0, 1)]
    assert counts == pytest.approx([90, 79], abs=1)


@pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")
@pytest.mark.parametrize("ply", [0, 1])
def test_gnubg_as_the_judge_finds_the_same_errors(ply):
    data = b"7 point match\nGame 1\nA : 0  B : 0\n1) 31: 6/3 6/5  61: 13/7 8/7\n2) Doubles  Drops"
    ours, theirs = ([j.loss for j in judged_match(one, data)] for one in (NET, GnubgCli(ply=ply)))
    assert theirs == pytest.approx(ours, abs=0.12)


@pytest.mark.skipif(not importlib.util.find_spec("bgsage"), reason="no sage extra")
def test_static_sage_values_the_played_move_as_it_does_the_best():
    """The opponent's double that follows would add 0.18 to the error, if only one move paid it."""
    turn = "XGID=-ABBBBB--AA--------bbbccc-:0:0:1:21", "9/7 6/5"
    ours, sages = (Judge(engine=one).start().judge(*turn) for one in (NET, Sage()))
    assert sages.loss == pytest.approx(ours.loss, abs=0.06)


@pytest.mark.parametrize(
    ("letters", "phase"),
    [
        ("-b----E-C---eE---c-e----B-", "opening"),
        ("bB-BAAC-A---eC---c-e----B-", "blitz"),
        ("--b-BBCBB---eB---c-e----B-", "prime"),
        ("----BbE-C---bC-a-cbc-b----", "holding game"),
        ("-bBbBCCBB--Aa--b-b-cba----", "back game"),
        ("---BBCCBB--A--a-b-bdcc----", "race"),
        ("-BCCCBB------------dccbba-", "bear-off"),
    ],
)
def test_the_kinds_of_position(letters, phase):
    assert phase_of(BACKGAMMON.parse(f"XGID={letters}:0:0:1:00").board) == phase
