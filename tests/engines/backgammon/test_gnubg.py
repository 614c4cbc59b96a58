import importlib.util

import numpy as np
import pytest

from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.backgammon.gnubg import Gnubg, GnubgSearch, is_installed
from plyground.engines.backgammon.rules.board import START
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.interface import Budget
from plyground.errors import UserError

needs_gnubg = pytest.mark.skipif(not is_installed(), reason="the gnubg extra is not installed")


def test_without_the_extra_a_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install '\.\[gnubg\]'"):
        Gnubg()


@needs_gnubg
@pytest.mark.parametrize(("ply", "win"), [(0, 0.5215), (2, 0.5251)])
def test_the_start_position_has_its_known_value(ply, win):
    assert GnubgSearch().values(START[None], ply)[0, 1:4].sum() == pytest.approx(win, abs=1e-4)


@needs_gnubg
def test_it_makes_the_five_point():
    answer = Gnubg(ply=1).start().analyze(BACKGAMMON.parse("4HPwATDgc/ABMA 31"), Budget(), top=3)
    assert [choice.move for choice in answer.choices][:1] == ["8/5 6/5"]
    assert len(answer.choices) == 3 and answer.choices[0].value > 0.1


@needs_gnubg
def test_its_move_is_legal_and_the_best_by_its_values(positions):
    player = Gnubg().start()
    for position in positions:
        (played,) = player.analyze(position, Budget()).choices
        listed = player.analyze(position, Budget(), top=0).choices
        assert played.value == pytest.approx(listed[0].value, abs=1e-3), BACKGAMMON.dump(position)


@needs_gnubg
def test_its_listed_results_are_ours(positions):
    jobs, results = GnubgSearch().top_results(*stacked(positions[::4]), 4000)
    for job, position in enumerate(positions[::4]):
        ours = legal_results(position.board, position.dice).boards
        assert np.array_equal(np.unique(results[jobs == job], axis=0), np.unique(ours, axis=0))
