import numpy as np
import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.hard.source import HardPositions
from plyground.engines.backgammon.hard.starts import hard_start
from plyground.engines.backgammon.rules.board import SHAPE, check_boards, finished

PICKER = BgNet().picker_network


def rows_of(seeds, **settings):
    return HardPositions(games=1, picker=PICKER, **settings).start()(seeds)


def test_generated_boards_are_legal_and_of_every_kind():
    rng = np.random.default_rng(0)
    boards = np.array([hard_start(rng) for _ in range(1000)])
    check_boards(boards)
    assert not finished(boards).any()
    made = boards[:, :, 1:25] >= 2
    runs = np.lib.stride_tricks.sliding_window_view(made, 6, axis=2).all(axis=3)
    assert runs[:, :, 1:16].any(axis=(0, 1)).all()  # a full prime from each point
    assert (made[:, :, 18:].sum(axis=2) >= 2).any(axis=1).mean() > 0.3  # back games
    assert ((boards[:, :, 0] > 4) & (boards[:, :, 25] > 0)).any(axis=1).mean() > 0.02  # late hits
    assert (boards[:, :, 1:25] > 6).any(axis=(1, 2)).mean() > 0.05  # stacks


def test_a_games_rows_depend_on_its_seed_alone():
    together, (alone,) = rows_of([3, 4, 5]), rows_of([4])
    assert all(np.array_equal(together[1][name], alone[name]) for name in ("boards", "targets"))
    assert np.allclose(alone["targets"][..., 1:].sum(axis=-1), 1)


@pytest.mark.parametrize(("ply", "td_lambda"), [(0, 0.8), (1, 0.0)])
def test_with_no_surprise_passed_back_a_label_is_the_searchs_value(ply, td_lambda):
    (rows,) = rows_of([1], ply=ply, td_lambda=td_lambda)
    search = BgNet(picker_keep=8, picker_margin=0.12).start().search
    values = search.values(rows["boards"].reshape(-1, *SHAPE), ply)
    assert np.allclose(rows["targets"].reshape(-1, 7), values[:, :7], atol=1e-5)


def test_games_from_the_opening_can_have_a_teacher_of_their_own():
    seeds, mixed = range(6), {"ply": 0, "generated": 0.5}
    both = rows_of(seeds, net=PICKER, opening_net=BgNet().network, **mixed)
    alone = zip(rows_of(seeds, net=PICKER, **mixed), rows_of(seeds, **mixed), strict=True)
    teachers = [
        [np.array_equal(rows["targets"], one["targets"]) for one in pair]
        for rows, pair in zip(both, alone, strict=True)
    ]
    assert {*map(tuple, teachers)} == {(True, False), (False, True)}


def test_a_label_adds_the_later_surprises_each_from_its_own_side():
    (rows,) = rows_of([1], generated=0, explore=0, td_lambda=0.5)
    search, boards = BgNet(picker_keep=8, picker_margin=0.12).start().search, rows["boards"][:20]
    surprises = (search.values(boards[:, 0], 1) - search.values(boards[:, 0], 0))[:, 0]
    later = np.correlate(surprises[1:], (-0.5) ** np.arange(1, 14))[:, None]
    searched = search.values(boards.reshape(-1, *SHAPE), 1)[:, 0].reshape(-1, 2)[: len(later)]
    assert np.abs(later).max() > 1e-3
    assert rows["targets"][: len(later), :, 0] == pytest.approx(searched + later, abs=2e-5)
