"""A feature set of the user's own."""

import numpy as np
import pytest

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.game import Azul
from plyground.engines.inference.features import FeatureSet
from plyground.engines.interface import Budget
from plyground.errors import UserError

SCORES = FeatureSet("azul", "scores", ("own", "other"), limits=(255, 255), typical=(20, 20))


class MyAzul(Azul):
    def feature_sets(self):
        return (*super().feature_sets(), SCORES)

    def features_of(self, states, features):
        if features.name != "scores":
            return super().features_of(states, features)
        scores = states["boards"]["score"] + states["boards"]["gain"]
        return np.where(states["to_move"][:, None], scores[:, ::-1], scores).astype(np.uint8)


def test_a_network_with_them_plays_by_its_own_values(played, random_network):
    game, network = MyAzul(), random_network(SCORES, (32, 16), scale=10)
    player = AzulNet(net=network, features_from=game, depth=1, backend="cpu").start()
    for state in played[:40:8]:
        for choice in player.analyze(state, Budget(), top=0).choices:
            after = game.play(state, choice.move)
            value = network.reference(game.features_of(after, SCORES))[0, 0]
            sign = 1 if game.to_move(after) == game.to_move(state) else -1
            assert choice.value == pytest.approx(sign * value, abs=0.05)


def test_without_their_class_the_network_is_refused(random_network):
    with pytest.raises(UserError, match="need features_from"):
        AzulNet(net=random_network(SCORES, (32, 16))).start()
