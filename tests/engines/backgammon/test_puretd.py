from itertools import pairwise

import numpy as np
import pytest
import torch

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.puretd import PureTd, PureTdLabels
from plyground.engines.backgammon.search.values import named_chances
from plyground.errors import UserError


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """A small random network in PureTD's layout, with activations far above our ceiling."""
    rng, tensors = np.random.default_rng(0), {}
    shapes = pairwise([196, 32, 16, 5])
    for name, (i, o), size in zip(
        ("trunk.0", "trunk.2", "head"), shapes, (1, 0.3, 0.02), strict=True
    ):
        tensors[f"{name}.weight"] = torch.tensor(rng.normal(0, size, (o, i)), dtype=torch.float32)
        tensors[f"{name}.bias"] = torch.tensor(rng.normal(0, size, o), dtype=torch.float32)
    path = tmp_path_factory.mktemp("puretd") / "five_chances.pt"
    torch.save({"state_dict": tensors}, path)
    return path, tensors


def published_forward_pass(tensors, board):
    inputs = []
    for points, side in ((board[0, 1:25], board[0]), (board[1, 24:0:-1], board[1])):
        for n in points.tolist():
            inputs += [n >= 1, n >= 2, n >= 3, max(n - 3, 0) / 2]
        inputs += [side[25] / 2, side[0] / 15]
    x = torch.tensor(np.array(inputs, np.float32))
    for name in ("trunk.0", "trunk.2"):
        x = (tensors[f"{name}.weight"] @ x + tensors[f"{name}.bias"]).relu()
    return (tensors["head.weight"] @ x + tensors["head.bias"]).sigmoid().tolist()


def test_its_file_gives_its_own_chances_made_consistent(checkpoint, boards):
    path, tensors = checkpoint
    some = boards[~boards[:, :, 0].any(axis=1) & boards[:, :, 7:].any(axis=(1, 2))][::9]
    values = PureTd(net=path, backend="cpu").start().search.values(some)
    assert some[:, :, 25].max() > 1
    for board, value in zip(some, values, strict=True):
        win, *rest = published_forward_pass(tensors, board)
        wins, losses = np.minimum.accumulate([[win, *rest[:2]], [1 - win, *rest[2:]]], axis=1)
        assert [*named_chances(value).values()] == pytest.approx([*wins, *losses[1:]], abs=2e-3)


def test_in_the_large_networks_place_it_gets_the_picker(checkpoint):
    assert BgNet(net=checkpoint[0]).picker_network
    assert PureTd(net=checkpoint[0]).picker_network is None


def test_it_labels_the_games_of_another_network(checkpoint, small_net):
    source = PureTdLabels(games=1, file=checkpoint[0], net=small_net, backend="cpu")
    (rows,) = source.start()([5])
    values = source.teacher.start().search.values(rows["boards"].reshape(-1, 2, 32))
    assert np.array_equal(rows["targets"].reshape(-1, 7), values[:, :7])


def test_another_file_is_refused(checkpoint, tmp_path):
    path, tensors = checkpoint
    (tmp_path / "cut.pt").write_bytes(path.read_bytes()[:500])
    one_output = {"head.weight": tensors["head.weight"][:1], "head.bias": tensors["head.bias"][:1]}
    torch.save({"state_dict": tensors | one_output}, tmp_path / "equity.pt")
    for name in ("cut.pt", "equity.pt"):
        with pytest.raises(UserError, match=f"{name}: not a whole PureTD network"):
            BgNet(net=tmp_path / name).start()
    with pytest.raises(UserError, match="PLYGROUND_PURETD"):
        PureTd()
