import os

import numpy as np
import pytest

from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.epbot import EPBot
from plyground.engines.bridge.laws.auction import PASS
from plyground.engines.bridge.learning.misread_calls import MisreadCalls
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.bridge.pair import NETWORK, bid_board
from plyground.engines.bridge.policy.call_features import CALL_INPUTS
from plyground.engines.bridge.policy.judge import OUTSIDE_HEAD
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.inference.network import Network
from plyground.errors import UserError

BOARDS = [SeededBoards(9).board(number) for number in range(1, 41)]
QUICK = ("trainer.max_epochs=1", "trainer.batch_size=8", "seed=1", "workers=1", "logger=csv")


def listener_with_logit(logit):
    features = CALL_INPUTS.feature_set
    weights = np.zeros((8, len(features)), np.float32), np.zeros((1, 8), np.float32)
    biases = np.zeros(8, np.float32), np.array([logit], np.float32)
    return Network.of(features, weights=weights, biases=biases, head=OUTSIDE_HEAD)


def network_calls(**settings):
    pair = NetBidder(**settings).start()
    decisions = [decision for board in BOARDS for decision in bid_board(board, pair, pair)[1]]
    return [decision.call for decision in decisions if decision.source == NETWORK]


def test_a_call_that_is_sure_to_be_misread_costs_the_whole_charge_and_a_pass_costs_nothing():
    assert set(network_calls(listener_net=listener_with_logit(30), outside_cost=100)) == {PASS}


def test_a_call_that_is_sure_to_be_understood_costs_nothing():
    free = network_calls(outside_cost=0)
    assert len(set(free)) > 3
    assert network_calls(listener_net=listener_with_logit(-30), outside_cost=100) == free


def test_a_policy_is_refused_as_the_listener():
    with pytest.raises(UserError, match="model=bridge_listener"):
        NetBidder(listener_net=SHIPPED / "bridge.safetensors").start()


def test_a_listener_who_knows_the_rules_misreads_mostly_other_calls():
    source = MisreadCalls(games=1, listener=NaturalBidder())
    games = source.start()([1, 2, 3])
    features, outside = (np.concatenate([g[name] for g in games]) for name in games[0])
    is_ruled = features[:, CALL_INPUTS.feature_set.labels.index("call_ruled")] > 0
    assert not features[:, CALL_INPUTS.feature_set.labels.index("call_pass")].any()
    assert outside[is_ruled].mean() < 0.5 < outside[~is_ruled].mean()


@pytest.mark.skipif(not os.environ.get("PLYGROUND_EPBOT"), reason="PLYGROUND_EPBOT is not set")
def test_the_shipped_listener_foresees_what_epbot_misreads():
    epbot = EPBot(library=os.environ["PLYGROUND_EPBOT"])
    games = MisreadCalls(games=1, listener=epbot).start()(range(20))
    features, outside = (np.concatenate([g[name] for g in games]) for name in games[0])
    chances = NetBidder().listener_network.reference(features)[:, 0]
    assert ((chances > 0.5) == outside).mean() > 0.85


def test_the_listener_trains_and_its_rows_are_refused_for_the_policy(cli):
    words = ("engine@data.listener=bridge_natural", "data.games=3", "data.dir=rows", *QUICK)
    done = cli("train", "model=bridge_listener", *words, "out=run")
    assert done.status == 0, done.err
    assert NetBidder(listener_net="run/net.safetensors").listener_network.head == OUTSIDE_HEAD
    done = cli("train", "model=bridge_policy", "data.dir=rows", *QUICK)
    assert (done.status, "no column 'gains'" in done.err) == (2, True)
