import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.data.shards import Shard, shard_path, write_shard
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.features import BAG, SCORED
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.errors import UserError
from plyground.runs.run import Run


def numbered(folder, shards, rows):
    """Rows that know their own number, in games of ten."""
    for number in range(shards):
        ids = np.arange(number * rows, (number + 1) * rows)
        columns = {"features": np.zeros((rows, 20), np.uint8), "id": ids, "game": ids // 10}
        write_shard(shard_path(folder, number), columns, SCORED, range(1))
    return Dataset.open(folder)


def test_an_epoch_has_each_training_row_once_and_no_validation_game(tmp_path):
    data = numbered(tmp_path, 3, 50_001)
    batches = [batch["id"] for batch in data.training(1000, seed=0)]
    training = np.concatenate(batches)
    validation = np.concatenate([batch["id"] for batch in data.validation(999)])
    assert [len(batch) for batch in batches] == [1000] * (data.training_rows // 1000)
    assert len(set(training)) == len(training)
    assert len(validation) == data.validation_rows == 150_003 - data.training_rows
    assert not set(training // 10) & set(validation // 10)
    assert set(batches[0] // 50_001) == {0, 1, 2}
    assert (next(data.training(1000, seed=0))["id"] == batches[0]).all()
    assert (next(data.training(1000, seed=1))["id"] != batches[0]).any()


def test_memory_does_not_grow_with_the_data(tmp_path):
    peaks = []
    for shards in (3, 30):
        data = numbered(tmp_path / str(shards), shards, 100_000)
        tracemalloc.start()
        assert sum(1 for _ in data.training(4096, 0)) == data.training_rows // 4096
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize("damage", [lambda b: b[:-1], lambda b: b[:-1] + b"\1", lambda b: b""])
def test_a_cut_or_altered_shard_is_named(tmp_path, damage):
    path = numbered(tmp_path, 1, 100).shards[0].path
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=r"shard-000000\.safetensors: not a whole"):
        Shard.open(path)


def test_labels_are_for_the_side_to_move():
    games = AzulPositions(games=1, engine=AzulClassic(), nodes=300).start()(range(300))
    rows = {name: np.concatenate([game[name] for game in games]) for name in games[0]}
    features = Azul().features_of(rows["position"].ravel().view(Azul().state_type), BAG)
    feature = dict(zip(BAG.labels, features.T.astype(int), strict=True))
    late = feature["round"] >= 4
    lead = (feature["own_now_score"] - feature["other_now_score"])[late]
    assert np.corrcoef([lead, rows["eval"][late], rows["margin"][late]]).min() > 0.6
    assert (np.sign(rows["margin"]) == rows["result"])[rows["margin"] != 0].all()
    table = sum(
        count for name, count in feature.items() if name.startswith(("centre", "factories"))
    )
    assert 4 <= (table == 0).sum() / 300 < 6  # a row for each round boundary


@pytest.mark.parametrize("random_moves", [0, 1])
def test_a_full_return_is_the_final_margin_unless_a_random_move_cuts_it(random_moves):
    settings = {"games": 1, "engine": AzulClassic(), "nodes": 100, "random_moves": random_moves}
    (own,), (full,) = (AzulPositions(**settings, td_lambda=x).start()([3]) for x in (0, 1))
    assert len(set(np.abs(own["eval"]))) > 10
    np.testing.assert_array_equal(full["eval"], own["eval" if random_moves else "margin"])


def test_shards_are_the_same_for_any_workers_and_after_extending(cli):
    words = ("gendata", "nodes=20", "seed=0")
    report = cli(*words, "games=260", "workers=2", "out=a").report
    cli(*words, "games=100", "out=b")
    cli(*words, "games=260", "out=b")
    first, second = ([p.read_bytes() for p in sorted(Path(f).glob("shard*"))] for f in "ab")
    assert first == second
    assert report["metrics"]["rows"]["value"] == Dataset.open(Path("a")).rows


def test_a_setting_that_became_null_or_ceased_to_be_does_not_mix_shards(tmp_path, fixtures):
    def source(nodes, depth):
        return AzulPositions(games=2, engine=AzulClassic(depth=depth), nodes=nodes)

    for number, (before, after) in enumerate([((9, None), (None, 1)), ((None, 1), (9, 1))]):
        generate(source(*before), tmp_path / str(number), Run(0))
        with pytest.raises(UserError, match=r"was made with (engine.depth|nodes)=null, not"):
            generate(source(*after), tmp_path / str(number), Run(0))
    with pytest.raises(UserError, match="was made with nodes=9, not null"):
        generate(source(9, 1), tmp_path / "both", Run(0))
        generate(source(None, 1), tmp_path / "both", Run(0))

    old = shutil.copytree(fixtures / "format-1/shards", tmp_path / "old")  # records no nulls
    origin = Dataset.open(old).shards[0].origin
    weights = {key.split(".")[-1]: value for key, value in origin.items() if ".weights." in key}
    del weights["kind"]
    same, deeper = (
        AzulPositions(games=2, engine=AzulClassic(depth=d, weights=weights), nodes=origin["nodes"])
        for d in (None, 3)
    )
    assert generate(same, old, Run(origin["seed"]))[0].origin == origin
    with pytest.raises(UserError, match=r"was made with engine\.depth=null, not 3"):
        generate(deeper, old, Run(origin["seed"]))


def test_memory_does_not_grow_with_the_games_still_to_play(tmp_path, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(AzulPositions, "start", stop)
    tracemalloc.start()
    with pytest.raises(KeyboardInterrupt):
        generate(AzulPositions(games=250_000_000, engine=AzulClassic()), tmp_path, Run(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
