import shutil
import threading
import time
from pathlib import Path

import psutil
import pytest

from plyground.runs.cluster import DaskPool
from plyground.runs.executor import Executor

distributed = pytest.importorskip("distributed")

MATCH = ("arena", "candidate.net=net.safetensors", "nodes=400", "seed=4")


@pytest.fixture(scope="module")
def cluster():
    """Its workers start in another folder than the runs, so they cannot see the runs' files."""
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        yield cluster


def on(cluster):
    return "executor=dask", f"executor.address={cluster.scheduler_address}", "workers=2"


def test_a_match_equals_the_local_one_though_a_worker_is_killed(cluster, cli, random_network):
    from plyground.engines.azul.features import SCORED

    Path("net.safetensors").write_bytes(random_network(SCORED, (32,), scale=10).to_bytes())
    victim, records = psutil.Process(cluster.workers[0].pid), Path("far/records.jsonl").absolute()

    def kill():
        deadline = time.monotonic() + 120
        while not records.exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        victim.kill()

    killer = threading.Thread(target=kill)
    killer.start()
    far = cli(*MATCH, "pairs=60", "out=far", *on(cluster)).report
    killer.join()
    near = cli(*MATCH, "pairs=60").report
    assert far["metrics"] == near["metrics"]
    assert far["engines"]["candidate"]["nodes"] == near["engines"]["candidate"]["nodes"]
    assert not victim.is_running()


def test_gendata_writes_the_same_shards(cluster, cli):
    words = ("gendata", "games=20", "nodes=100", "seed=1")
    cli(*words, "out=near")
    cli(*words, "out=far", *on(cluster))
    near, far = (Path(f, "shard-000000.safetensors").read_bytes() for f in ("near", "far"))
    assert near == far


@pytest.mark.parametrize(
    "words",
    [
        "arena arena=tournament +engine@engines.random=azul_random pairs=3 nodes=100",
        "arena arena=money pairs=3",
        "arena arena=moves file=backgammon_decisions.jsonl",
        "arena arena=doubles games=3 judge_ply=0",
        "arena arena=bidding boards=60 candidate.knobs.weak_twos=false"
        " baseline.knobs.weak_twos=true",
        "train model=azul_64x16 data=azul_selfplay trainer=scratch trainer.max_epochs=1"
        " data.games=4 data.nodes=50"
        " selfplay.generations=1 selfplay.gate.pairs=2 match.pairs=2 match.nodes=50",
    ],
    ids=lambda words: words.split()[1],
)
def test_other_runs_give_the_local_metrics(cluster, cli, fixtures, words):
    shutil.copy(fixtures / "backgammon_decisions.jsonl", Path.cwd())
    near, far = (
        cli(*words.split(), "seed=2", *more).report["metrics"] for more in ((), on(cluster))
    )
    for metrics in (near, far):
        for timing in ("samples_per_second", "ms_per_move"):
            metrics.pop(timing, None)
    assert near == far


def test_a_convention_file_reaches_the_workers_and_so_does_a_mistake_in_it(cluster, cli):
    source = """from plyground.engines.bridge.convention import Convention, Rule, hcp
CONVENTION = Convention()
@CONVENTION.book.after("")
def opening(p):
    yield Rule("3NT", hcp >= 12, "a gamble", priority=9)
@CONVENTION.book.after("3NT (*)")
def response(p):
    yield Rule("Pass", hcp >= 0, "enough")
"""
    words = ("arena", "arena=bidding", "candidate.convention_files=[m.py]", "boards=3", "seed=1")
    Path("m.py").write_text(source)
    metrics = cli(*words, *on(cluster)).report["metrics"]
    assert metrics == cli(*words, "workers=1").report["metrics"]
    assert metrics["fired_rate"]["value"] > 0.5
    Path("m.py").write_text(source.replace("hcp >= 0", "hpc >= 0"))
    done = cli(*words, *on(cluster))
    assert done.status == 2
    assert "m.py, line 8: NameError" in done.err


def test_a_rollout_that_lost_its_last_games_resumes_to_the_local_answer(cluster, cli):
    words = ("analyze", "engine=bg_rollout", "position=4HPwATDgc/ABMA:cAkFAAAAAAAA", "seed=2")
    words += ("top=2", "engine.candidates=2", "engine.games=40", "engine.truncate=3")
    near = cli(*words).report["details"]
    assert cli(*words, "out=far", *on(cluster)).report["details"] == near
    records = Path("far/from-game-0/records.jsonl")
    records.write_text("".join(records.read_text().splitlines(keepends=True)[:25]))
    Path("far/report.json").unlink()
    resumed = cli(*words, "out=far", *on(cluster))
    assert "Resuming after 25 games" in resumed.err and resumed.report["details"] == near


def test_the_work_is_sent_once_and_not_with_each_chunk(cluster, monkeypatch):
    sent, submit = [], distributed.Client.submit

    def counted(client, function, *arguments, **keywords):
        sent.extend(len(each) for each in arguments if isinstance(each, bytes))
        return submit(client, function, *arguments, **keywords)

    monkeypatch.setattr(distributed.Client, "submit", counted)
    network = bytes(10**6)
    with Executor(2, DaskPool(cluster.scheduler_address)) as executor:
        sizes = executor.map(lambda: lambda chunk: [len(network)] * len(chunk), range(40))
        assert list(sizes) == [10**6] * 40
    assert len(sent) == 1
