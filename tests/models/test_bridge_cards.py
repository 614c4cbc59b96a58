import numpy as np

from plyground.engines.bridge.cardplay.features import card_features
from plyground.engines.bridge.cardplay.network import CardNetwork, open_card_network
from plyground.engines.bridge.cardplay.table import TABLE
from plyground.engines.bridge.learning.solved_play import SolvedPlay


def test_a_network_is_trained_on_solved_play_and_numpy_agrees_with_torch(cli, tmp_path):
    settings = ["model=bridge_cards", "data.games=4", "data.lines=1", "model.hidden=[8,16,8]"]
    ran = cli("train", *settings, "trainer.max_epochs=2", "seed=1", "workers=1", f"out={tmp_path}")
    assert 0 <= ran.report["metrics"]["val_tricks_lost"]["value"] < 2

    source = SolvedPlay(games=1, net=tmp_path / "net.safetensors", lines=2, from_the_lead=0)
    [alone], [_, beside] = source.start()([7]), source.start()([6, 7])
    assert all(np.array_equal(alone[name], beside[name]) for name in alone)
    tables = alone["position"].view(TABLE)[:, 0].copy()
    assert tables["turn"].min() >= 4

    for network in (source.network, open_card_network(None)):
        options, merits, costs = CardNetwork(network).judge(tables)
        in_torch, is_open = network.reference(card_features(tables)), options >= 0
        np.testing.assert_allclose(merits[is_open], in_torch[:, :13][is_open], atol=1e-3)
        np.testing.assert_allclose(costs[is_open], in_torch[:, 13:26][is_open], atol=1e-3)
