from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import RAW
from plyground.engines.azul.sources import AzulPositions
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.inference.network import Network
from plyground.errors import UserError


@pytest.fixture
def saved(random_network, tmp_path):
    path = tmp_path / "net.safetensors"
    path.write_bytes(replace(random_network(RAW, (4,)), training={"seed": 1}).to_bytes())
    return path


def test_a_network_survives_its_file(saved, random_network):
    loaded = Network.load(saved)
    assert (loaded.game, loaded.features, loaded.training) == ("azul", "raw", {"seed": 1})
    assert loaded.fingerprint == random_network(RAW, (4,)).fingerprint


def test_any_cut_or_changed_byte_is_refused_or_harmless(saved):
    whole, fingerprint = saved.read_bytes(), Network.load(saved).fingerprint
    for place in [*range(0, 900, 3), *range(900, len(whole), 97)]:
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            saved.write_bytes(damaged)
            try:
                assert AzulNet(net=saved).network.fingerprint == fingerprint
            except UserError as error:
                assert str(saved) in str(error)


def test_a_huge_file_is_refused_unread(saved):
    with saved.open("r+b") as file:
        file.truncate(2**29)
    with pytest.raises(UserError, match="256 MiB at most"):
        Network.load(saved)


def test_a_network_for_another_game_is_refused(saved):
    with pytest.raises(UserError, match="a network for azul cannot play backgammon"):
        BgNet(net=saved).start()


def test_a_network_with_other_inputs_than_it_names_is_refused(random_network):
    with pytest.raises(UserError, match="its inputs are not the 170 features"):
        AzulNet(net=replace(random_network(RAW, (4,)), features="scored")).start()


def test_the_shipped_azul_network_loses_under_a_twentieth_of_a_point_to_quantisation():
    games = AzulPositions(games=1, engine=AzulClassic(), nodes=200).start()(range(20))
    azul, network = AzulNet().game, AzulNet().network
    states = np.concatenate([game["position"] for game in games]).ravel().view(azul.state_type)
    rows = azul.features_of(states, azul.feature_set("outlook"))
    assert (network.hidden, network.features) == ((64, 16), "outlook")
    assert np.abs(CpuEvaluator(network)(rows) - network.reference(rows)).mean() < 0.05


def test_shipped_networks_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.glob("*.safetensors")) < 5e6
