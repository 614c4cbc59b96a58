import json
from pathlib import Path

import pytest

from plyground.engines.inference.network import Network

RECIPE = """# @package _global_
defaults: [{override /model: azul_32x16}, {override /trainer: scratch}]
_target_: plyground.workflows.study.Study
data: {games: 100, nodes: 100}
trainer: {max_epochs: 4, batch_size: 64}
match: {pairs: 12, nodes: 100}
arms:
  base: {}
  raw: {features: raw, hidden: [8], value_mix: 0, outcome: winner, pairs: 7}
  plain: {inference: plain}
  timed: {time_ms: 0.2, pairs: 2}
"""


def test_variants_share_their_rows_deals_and_networks(cli):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/small.yaml").write_text(RECIPE)
    ran = cli("train", "experiment=small", "seed=1", "out=run", "--config-dir", "conf")
    metrics = ran.report["metrics"]
    assert metrics["elo_plain"] == metrics["elo_base"]  # the same search, at equal nodes
    assert [metric["n"] for metric in metrics.values()] == [12, 7, 12, 2]
    base, raw = map(Network.load, sorted(Path("run").glob("*/net.safetensors")))
    assert (base.features, base.hidden, raw.features, raw.hidden) == (
        "scored",
        (32, 16),
        "raw",
        (8,),
    )
    assert (raw.training["model"]["value_mix"], raw.training["model"]["outcome"]) == (0, "winner")
    assert raw.training["rows"] == base.training["rows"]
    assert "100 nodes" in ran.out and "0.2 ms" in ran.out
    assert "<svg" in Path("run/chart.svg").read_text()

    lines = Path("run/timed/match/records.jsonl").read_text().splitlines()
    games = [game["engines"] for line in lines for game in json.loads(line).get("games", [])]
    ours, theirs = (
        sum(game[side]["cpu_seconds"] for game in games)
        / sum(game[side]["nodes"] for game in games)
        for side in ("candidate", "baseline")
    )
    row = next(line for line in ran.out.splitlines() if "0.2 ms" in line)
    assert float(row.split()[-1]) == pytest.approx(ours / theirs, rel=0.002)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("arms.raw_features.features=rae", "arms.raw_features: azul has no features called rae"),
        ("~arms +arms={1:{}}", "arms.1 needs another name"),
        ("engine@match.candidate=azul_classic", "match.candidate must be an engine that"),
    ],
)
def test_a_wrong_variant_is_refused_before_any_work(cli, words, message):
    ran = cli("train", "experiment=azul_study", *words.split())
    assert (ran.status, message in ran.err) == (2, True)
