import json
import logging
import os
import re
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

from plyground.commands.main import main
from plyground.engines.inference.backends import has_nvidia_gpu
from plyground.engines.inference.heads import NAMED
from plyground.engines.inference.network import Network
from plyground.models.int8 import with_int8_layers

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
if not has_nvidia_gpu():  # Triton reads this once, on import
    os.environ["TRITON_INTERPRET"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of reference games, rollouts and statistics."""
    if not (folder := os.environ.get("PLYGROUND_REFERENCE_DATA")):
        pytest.skip("PLYGROUND_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def fixtures():
    """The folder with a tiny file of each stored format."""
    return Path(__file__).parent / "fixtures"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `plyground …` in this process and an empty folder: on one worker, without wandb."""
    monkeypatch.chdir(tmp_path)
    # Hydra would compose each config a second time, only to look for `hydra.mode`.
    monkeypatch.setattr("hydra._internal.hydra.Hydra.get_mode", lambda *_, **__: None)

    def run(command, *words):
        is_run = command in ("train", "arena", "gendata", "analyze", "tune")
        quick = ["workers=1", "logger=csv"] if is_run and "--help" not in words else []
        given = {str(word).split("=")[0] for word in words}
        quick = [word for word in quick if word.split("=")[0] not in given]
        monkeypatch.setattr(sys, "argv", ["plyground", command, *quick, *map(str, words)])
        try:
            main()
            status = 0
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        folder = re.search(r"Report: (.*)report.html", err)
        report = folder and json.loads(Path(folder[1], "report.json").read_text())
        return SimpleNamespace(status=status, out=out, err=err, report=report)

    yield run
    logging.getLogger("plyground").handlers.clear()
    logging.getLogger("plyground").setLevel(logging.NOTSET)
    logging.getLogger("plyground").propagate = True


@pytest.fixture(scope="session")
def random_network():
    """Makes a network for a feature set, with about half of its neurons active."""

    def make(features, hidden, head="scalar", scale=1.0, seed=0, extra_heads=(), int8=False):
        rng = np.random.default_rng(seed)
        buckets = 1 if features.bucket is None else features.limits[features.bucket] + 1
        width = sum(each.width for each in (NAMED.get(head, head), *extra_heads))
        sizes = [len(features), *hidden, buckets * width]
        weights = [rng.normal(0, (2 / i) ** 0.5, (o, i)) for i, o in pairwise(sizes)]
        weights[0] /= features.typical
        network = Network(
            game=features.game,
            features=features.name,
            weights=tuple(w.astype(np.float32) for w in weights),
            biases=tuple(rng.normal(0, 0.3, o).astype(np.float32) for o in sizes[1:]),
            limits=np.array(features.limits, np.uint8),
            head=head,
            extra_heads=extra_heads,
            scale=scale,
            bucket=features.bucket,
        )
        if not int8:
            return network
        rows = rng.integers(0, network.limits, (4000, len(features)), np.uint8, endpoint=True)
        return with_int8_layers(network, rows * (rng.random(rows.shape) < rng.random((4000, 1))))

    return make
