from pathlib import Path

import yaml


def test_spsa_mends_a_weight_of_the_wrong_sign(cli):
    broken = ("engine.weights.excess_tile=150", "parameters=[weights.excess_tile]")
    short = ("iterations=15", "batch=8", "rate=0.02", "nodes=50", "confirm_pairs=60", "seed=0")
    report = cli("tune", *broken, "+steps.weights.excess_tile=80", *short, "out=run").report
    tuned = yaml.safe_load(Path("run/tuned.yaml").read_text())
    assert tuned["weights"]["excess_tile"] < 0
    assert report["verdict"] == "win"


def test_a_whole_number_stays_whole_and_valid(cli):
    words = ("engine.depth=1", "parameters=[depth]", "iterations=3", "batch=3", "confirm_pairs=2")
    depth = cli("tune", *words, "rate=0.2", "nodes=500", "seed=0").report["details"]["tuned"][
        "depth"
    ]
    assert type(depth) is int
    assert depth > 1
