from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground.data.dataset import Dataset
from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import SCORED
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.network import Network
from plyground.engines.interface import Budget


@pytest.mark.parametrize("trainer", ["lightning", "scratch"])
def test_a_trained_network_is_converted_at_the_reported_cost(train, data, trainer):
    parent = train("a", "trainer=scratch").network
    words = "model.init=a/net.safetensors", "model.int8=true", "model.lr=0", "trainer.max_epochs=1"
    ran = train("b", f"trainer={trainer}", *words)
    (own := Dataset(data.shards)).use_features(SCORED)
    rows = next(own.validation(10**6))["features"]
    wanted = parent.reference(rows)
    cpu, torch = (open_evaluator(ran.network, backend)(rows) for backend in ("cpu", "torch"))
    error = np.abs(cpu - wanted).mean()
    assert (parent.int8, ran.network.int8) == (False, True)
    assert ran.report["metrics"]["int8_error"]["value"] == pytest.approx(error, rel=0.01)
    assert max(error, np.abs(cpu - torch).mean()) < 0.005 * wanted.std()


def test_the_incremental_search_gives_what_plain_loops_do(train):
    engine = AzulNet(net=train("a", "trainer=scratch", "model.int8=true").network, depth=3)
    position = engine.game.chance(engine.game.initial(), 0, 0)
    engines = engine, replace(engine, inference="plain")
    fast, plain = (each.start().analyze(position, Budget()).choices for each in engines)
    assert fast == plain


def test_self_play_with_no_stored_rows_gives_an_int8_network(cli):
    small = "model.hidden=[16,8]", "data.games=8", "trainer.max_epochs=1", "trainer.batch_size=32"
    ran = cli("train", "experiment=backgammon_td", *small, "model.int8=true", "match=null", "out=a")
    assert Network.load(Path("a/net.safetensors")).int8
    assert 0 < ran.report["metrics"]["int8_error"]["value"] < 0.01


@pytest.mark.parametrize("hidden", ["[32]", "[4096,8]"])
def test_a_shape_that_cannot_be_int8_is_refused(train, hidden):
    ran = train("a", "model.int8=true", f"model.hidden={hidden}")
    assert ran.status == 2
    assert "model.int8 needs two hidden layers or more" in ran.err
