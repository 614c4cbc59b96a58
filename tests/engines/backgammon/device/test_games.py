"""Whole games on the device are the host's games."""

from dataclasses import replace

import numpy as np
import pytest

from plyground.arenas.backgammon import paired
from plyground.arenas.backgammon.money import MoneyArena
from plyground.engines.backgammon import training_games
from plyground.engines.backgammon.device import training_games as device_games
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.rollout.games import play_out, stratified_dice
from plyground.engines.backgammon.sources import Backups, SelfPlay
from plyground.engines.inference.network import Network

pytestmark = pytest.mark.usefixtures("short_games")


@pytest.fixture
def few_turns(monkeypatch):
    """Some games end by themselves, and some are cut off."""
    for module in (training_games, device_games):
        monkeypatch.setattr(module, "MAX_TURNS", 7)
    monkeypatch.setattr(training_games._Games, "max_turns", 7)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(SelfPlay, {"td_lambda": 0.7}), (Backups, {"siblings": 3, "explore": 0.5})],
)
def test_training_rows(exact_net, few_turns, kind, settings):
    host = kind(games=1, net=exact_net, backend="torch", search="host", **settings)
    found, wanted = (one.start()(range(16)) for one in (replace(host, search="device"), host))
    assert len({len(game["boards"]) for game in wanted}) > 2
    for ours, theirs in zip(found, wanted, strict=True):
        assert ours.keys() == theirs.keys()
        np.testing.assert_array_equal(ours["boards"], theirs["boards"], strict=True)
        np.testing.assert_allclose(ours["targets"], theirs["targets"], atol=1e-5, strict=True)


@pytest.mark.parametrize(("ply", "truncate"), [(0, 4), (1, 1)])
def test_rollouts(exact_net, ply, truncate):
    host = BgNet(net=exact_net, backend="torch", ply=ply, search="host")
    starts = [replace(BACKGAMMON.initial(), opening=False)] * 8
    job = starts, stratified_dice(2**53 - 1, range(8)), truncate
    found, wanted = (play_out(one.start(), *job) for one in (replace(host, search="device"), host))
    np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_the_money_arena(exact_net, monkeypatch):
    def records(search):
        engine = BgNet(net=exact_net, backend="torch", search=search)
        baseline = replace(engine, net=replace(exact_net, scale=-1.0))
        arena = MoneyArena(candidate=engine, baseline=baseline, luck="bg_net", max_moves=7)
        object.__setattr__(arena, "judge", replace(engine, search=arena.judge.search))
        return [pair.to_json() for pair in arena._table(seed=3)(range(6))]

    wanted = records("host")
    monkeypatch.setattr(paired, "Referee", None)  # the host runs no game
    endings = set()
    for ours, theirs in zip(records("device"), wanted, strict=True):
        assert ours["seed"] == theirs["seed"]
        for game, hosts in zip(ours["games"], theirs["games"], strict=True):
            luck, hosts_luck = game.pop("luck"), hosts.pop("luck")
            if "capped" not in game:  # there the host also counts a roll that nobody played
                assert luck == pytest.approx(hosts_luck, abs=1e-5)
            for counts in (*game["engines"].values(), *hosts["engines"].values()):
                del counts["cpu_seconds"], counts["clock"]
            assert game == hosts
            endings.add(game["score"])
    assert endings == {0, 0.5, 1}


def test_the_recipe_trains_from_the_device_and_can_resume(cli, monkeypatch):
    monkeypatch.setattr(device_games, "MAX_TURNS", 2)
    monkeypatch.setattr(device_games, "fetch_boards", None)  # no row goes through the host
    words = [
        "experiment=backgammon_device",
        "model.features=points",
        "model.hidden=[16]",
        "match=null",
        "seed=1",
        "data.games=8",
        "data.refresh_games=4",
        "data.buffer_games=8",
        "trainer.max_epochs=2",
        "trainer.batch_size=90",
        "model.optimizer=adamw",
    ]
    assert cli("train", *words, "out=whole").status == 0

    calls, play = [], device_games.training_dice

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 3:  # the first epoch played and validated
            raise KeyboardInterrupt
        return play(*arguments)

    monkeypatch.setattr(device_games, "training_dice", interrupted)
    assert cli("train", *words, "out=resumed").status != 0
    assert cli("train", *words, "out=resumed").status == 0
    assert len(calls) == 5
    whole, resumed = (Network.load(f"{out}/net.safetensors") for out in ("whole", "resumed"))
    assert whole.fingerprint == resumed.fingerprint
