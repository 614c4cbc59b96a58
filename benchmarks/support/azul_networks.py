"""Azul's node at its cheapest, which the speed targets refer to."""

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import BAG
from plyground.engines.inference.network import Network


def azul_with_bag_features() -> AzulNet:
    """The shipped network less its `outlook` inputs, with no network for a round's end."""
    network = AzulNet().network
    weights = (network.weights[0][:, : len(BAG)], *network.weights[1:])
    net = Network.of(BAG, weights=weights, biases=network.biases, scale=network.scale)
    return AzulNet(net=net, backend="cpu")
