import numpy as np
import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.gnubg import GnubgSearch
from plyground.engines.backgammon.rules.board import ROLLS, SHAPE, check_boards
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.search.values import opposite
from plyground.engines.backgammon.sources import Backups, Distill, SelfPlay
from plyground.engines.inference.heads import OUTCOMES


@pytest.fixture(scope="module")
def search():
    return BgNet(backend="cpu").start().search


@pytest.mark.parametrize("kind", [Distill, Backups, SelfPlay])
def test_a_games_rows_depend_on_its_seed_alone(kind):
    if kind is Distill:
        pytest.importorskip("gnubg_nn")
    play = kind(games=1, **({} if kind is Distill else {"backend": "cpu"})).start()
    (alone,), (other, among) = play([7]), play([8, 7])
    assert all(np.array_equal(alone[name], among[name]) for name in ("boards", "targets"))
    assert not np.array_equal(other["boards"][:5], among["boards"][:5])
    check_boards(alone["boards"].reshape(-1, *SHAPE))
    assert np.allclose(alone["targets"][..., 1:].sum(axis=-1), 1, atol=1e-4)
    assert np.allclose(
        alone["targets"][..., 1:] @ OUTCOMES.points, alone["targets"][..., 0], atol=1e-4
    )


def test_a_group_is_gnubgs_best_moves_and_one_behind_them():
    pytest.importorskip("gnubg_nn")
    (rows,) = Distill(games=1, siblings=5, explore=0).start()([3])
    first, second = rows["boards"][:2]
    assert rows["boards"].shape[1] == 5 and (np.diff(rows["targets"][0, :, 0]) > 0).all()
    played = [{board.tobytes() for board in legal_results(first[0], roll).boards} for roll in ROLLS]
    assert any({board.tobytes() for board in second} <= results for results in played)


def test_distilled_labels_are_of_the_chosen_ply():
    pytest.importorskip("gnubg_nn")
    (rows,) = Distill(games=1, siblings=2, ply=1).start()([3])
    by_ply = [GnubgSearch().values(rows["boards"][4], ply)[:, :7] for ply in (0, 1)]
    assert [np.allclose(rows["targets"][4], values) for values in by_ply] == [False, True]


def test_backups_are_the_nets_own_mean_over_the_rolls(search):
    (rows,) = Backups(games=1, siblings=2, backend="cpu").start()([3])
    assert np.array_equal(rows["targets"][:, 1], search.values(rows["boards"][:, 1], 1)[:, :7])


@pytest.mark.parametrize("decay", [0, 0.7, 1])
def test_td_targets_are_lambda_returns(search, decay):
    (rows,) = SelfPlay(games=1, td_lambda=decay, backend="cpu").start()([5])
    boards, targets = rows["boards"][:, 0], rows["targets"][:, 0]
    later = np.pad(targets[1:], ((0, 0), (0, 1)))
    expected = opposite((1 - decay) * search.values(boards[1:]) + decay * later)
    assert len(boards) > 20 and np.allclose(targets[:-1], expected[:, :7], atol=1e-5)
