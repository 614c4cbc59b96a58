import numpy as np
import pytest
import torch

from plyground.datamodules.replay import ReplayDataModule
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.sources import SelfPlay
from plyground.engines.inference.net_engine import SHIPPED
from plyground.engines.inference.network import Network

SMALL = ["experiment=backgammon_td", "model.hidden=[32,16]", "match=null", "seed=1"]
SMALL += ["data.refresh_games=25", "data.buffer_games=75", "trainer.batch_size=128"]


def test_self_play_learns_from_random_weights(cli, tmp_path):
    cli("train", *SMALL, "data.games=1000", "trainer.max_epochs=1", "model.lr=0.01", "out=t")
    games = SelfPlay(games=1, backend="cpu").start()(range(10))
    boards = np.concatenate([game["boards"][:, 0] for game in games])
    nets = tmp_path / "t/net.safetensors", None
    learnt, shipped = (
        BgNet(net=n, backend="cpu").start().search.values(boards)[:, 0] for n in nets
    )
    assert np.corrcoef(learnt, shipped)[0, 1] > 0.75


def test_each_refresh_plays_with_the_latest_weights_and_a_stopped_run_resumes(cli, monkeypatch):
    words, nets, start = [*SMALL, "data.games=100", "trainer.max_epochs=2"], [], SelfPlay.start

    def watched(source):
        nets.append(source.net.fingerprint)
        if len(nets) == 11:  # the second refresh of the second run's second epoch
            raise KeyboardInterrupt
        return start(source)

    monkeypatch.setattr(SelfPlay, "start", watched)
    cli("train", *words, "out=whole")
    assert len(nets) == 6 and len(set(nets)) == 5  # validation shares the next refresh's weights
    assert cli("train", *words, "out=stopped").status != 0
    assert "Resuming after epoch 1" in cli("train", *words, "out=stopped").err
    whole, resumed = (Network.load(f"{out}/net.safetensors") for out in ("whole", "stopped"))
    assert whole.fingerprint == resumed.fingerprint == nets[5]


def test_ddp_processes_share_out_the_games_and_pool_their_rows(cli):
    words = *SMALL, "data.games=25", "trainer.max_epochs=1", "trainer.accelerator=cpu"
    buffers = []
    for devices in (1, 2):
        cli("train", *words, f"trainer.devices={devices}", f"out={devices}")
        (games,) = torch.load(f"{devices}/checkpoints/last.ckpt")["ReplayDataModule"]["buffer"]
        buffers.append(games["boards"])
    assert torch.equal(*buffers)


@pytest.mark.parametrize(("reuse", "steps"), [(1, 100), (2, 200)])
def test_an_epochs_length_follows_its_games_and_their_reuse(reuse, steps):
    source = SelfPlay(games=4000, reuse=reuse, backend="cpu")
    assert len(ReplayDataModule(source, 2, 900, 0, None).train_dataloader()) == steps


def test_training_refuses_a_net_that_it_would_not_use(cli):
    done = cli("train", *SMALL, f"data.net={SHIPPED / BgNet.shipped}")
    assert done.status == 2 and "model.init" in done.err


@pytest.mark.parametrize(
    "words",
    [
        "train experiment=backgammon_td selfplay.generations=1 data.reuse=2",
        "train experiment=backgammon_td data.dir=shards data.buffer_games=900",
        "gendata data=backgammon_selfplay refresh_games=9",
    ],
)
def test_the_buffers_settings_are_refused_where_there_is_no_buffer(cli, words):
    done = cli(*words.split())
    assert done.status == 2 and "has no effect here" in done.err
