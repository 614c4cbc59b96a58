"""Each command is killed at random moments, and started again on its folder."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

LEARN = "train model=azul_32x16 data.games=40 data.nodes=100 match.pairs=6 match.nodes=300"
COMMANDS = {
    "arena": ("arena pairs=400 nodes=500 workers=2", "records.jsonl"),
    "gendata": ("gendata games=1400 nodes=50 workers=1", "shard-*"),
    "scratch": (f"{LEARN} trainer=scratch trainer.max_epochs=400 workers=1", "checkpoints/last*"),
    "lightning": (f"{LEARN} trainer.max_epochs=60 workers=1", "checkpoints/last*"),
    "tune": ("tune iterations=80 batch=2 nodes=100 confirm_pairs=9 workers=1", "records.jsonl"),
}


def work_so_far(folder, pattern):
    with suppress(FileNotFoundError):
        return sorted((path.name, path.stat().st_mtime_ns) for path in folder.glob(pattern))


def outcome(folder):
    metrics = json.loads((folder / "report.json").read_text())["metrics"]
    metrics.pop("samples_per_second", None)
    return metrics, {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_run_ends_as_if_it_had_never_stopped(cli, tmp_path, name):
    line, pattern = COMMANDS[name]
    words, rng, folder = [*line.split(), "logger=csv"], random.Random(name), tmp_path / "killed"
    for number in (signal.SIGKILL, signal.SIGINT):
        before = work_so_far(folder, pattern)
        process = subprocess.Popen(
            [sys.executable, "-m", "plyground", *words, "out=killed"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        while work_so_far(folder, pattern) == before and process.poll() is None:
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.05))
        workers = psutil.Process(process.pid).children(recursive=True)
        # Ctrl-C reaches the whole group; SIGKILL gives nobody a warning.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        complaints = process.communicate(timeout=120)[1].decode()
        assert process.returncode in (-signal.SIGKILL, 130), complaints
        assert "Traceback" not in complaints
        alive = psutil.wait_procs(workers, timeout=0.1)[1]
        assert all(has_ended(worker) for worker in alive)
    words = [word for word in words if not word.startswith("workers=")]  # none need start now
    seed = cli(*words, "out=killed").report["seed"]
    cli(*words, "out=whole", f"seed={seed}")
    assert outcome(folder) == outcome(tmp_path / "whole")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        for _ in range(300):
            if process.status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.1)
        else:
            return False
    return True
