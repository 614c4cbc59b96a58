import math

import numpy as np
import pytest
import torch

from plyground.engines.inference import heads
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.features import FeatureSet
from plyground.engines.inference.network import Network
from plyground.errors import UserError

FEATURES = FeatureSet("toy", "toy", tuple("abcd"), (1, 3, 3, 3), (1, 1, 1, 1), bucket=0)
ROWS = np.random.default_rng(0).integers(0, [2, 4, 4, 4], (50, 4), np.uint8)
OWN = heads.Head("tricks", 4, "softmax", points=(0, 1, 2, 3), offset=6)
HEADS = [
    (heads.CUMULATIVE,),
    (heads.policy(5),),
    (heads.SCALAR, heads.policy(7)),
    (heads.WIN_DRAW_LOSS, heads.SCALAR, OWN),
]


@pytest.mark.parametrize("backend", ["cpu", "torch"])
@pytest.mark.parametrize("listed", HEADS)
def test_a_back_end_gives_every_heads_outputs(random_network, listed, backend):
    network = random_network(FEATURES, (16, 8), listed[0], extra_heads=listed[1:])
    found = open_evaluator(network, backend)(ROWS)
    np.testing.assert_allclose(found, network.reference(ROWS), atol=0.01)


def test_values_follow_from_chances():
    assert heads.WIN_DRAW_LOSS.apply(np.log([[0.5, 0.3, 0.2]]))[0] == pytest.approx(
        [0.3, 0.5, 0.3, 0.2]
    )
    chances = np.array([[0.6, 0.2, 0.05, 0.1, 0.01]])
    value = heads.CUMULATIVE.apply(np.log(chances / (1 - chances)))[0, 0]
    assert value == pytest.approx(0.4 + 2 * 0.15 + 3 * 0.05 - 0.3 - 2 * 0.09 - 3 * 0.01)


def test_each_activation_has_its_loss():
    zeros = torch.zeros(1, 5)
    assert heads.SCALAR.loss(zeros[:, :1], torch.tensor([[3.0]])) == 9
    assert heads.policy(5).loss(zeros, torch.tensor([2])) == pytest.approx(math.log(5))
    assert heads.CUMULATIVE.loss(zeros, zeros) == pytest.approx(math.log(2))


def test_several_heads_survive_the_file(random_network, tmp_path):
    network = random_network(FEATURES, (4,), OWN, extra_heads=(heads.policy(3),))
    (path := tmp_path / "net.safetensors").write_bytes(network.to_bytes())
    loaded = Network.load(path)
    assert loaded.heads == (OWN, heads.policy(3))
    assert loaded.columns_of("policy") == slice(5, 8)
    path.write_bytes(path.read_bytes().replace(b"6.0", b"7.0", 1))
    with pytest.raises(UserError, match="altered"):
        Network.load(path)
