import json
import os
import socket
import subprocess
import sys
from html import unescape
from types import SimpleNamespace

import pytest
from hydra import compose, initialize_config_module

from plyground.runs.console import print_result
from plyground.runs.folder import Manifest
from plyground.runs.glossary import in_words
from plyground.runs.report import write_report
from plyground.runs.result import Chart, Drawing, Metric, Result, Series, Table, Verdict
from plyground.runs.tracking.wandb_tracker import _WandbTracker


def test_the_page_is_self_contained_and_users_text_stays_text(tmp_path):
    text = r"<script>$\oops{$</script>"
    lines = [Series(text, [1, 2], [3, 4])] * 2
    sections = [Chart(text, text, text, lines), Table(text, [text], [[text]]), Drawing(text, text)]
    metrics = {text: Metric(float("nan"), (0, float("inf")), 3)}
    result = Result(text, metrics, notes=[text], warnings=[text], sections=sections)
    write_report(tmp_path, Manifest("arena", 0, {}, {}, ["abc"]), {"out": text}, result)
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert page.count("src=") == page.count('src="data:image/svg+xml') == 1
    written = json.loads((tmp_path / "report.json").read_text())["metrics"][text]
    assert written == {"value": None, "ci95": None, "n": 3}


@pytest.mark.parametrize("key", ["", "0" * 40], ids=["no login", "no answer"])
def test_wandb_tracks_offline_without_asking(tmp_path, key):
    with socket.socket() as silent:  # ours, and it never answers
        silent.bind(("127.0.0.1", 0))
        silent.listen()
        env = {k: v for k, v in os.environ.items() if not k.startswith("WANDB")}
        env |= {"HOME": str(tmp_path), "WANDB_API_KEY": key, "no_proxy": "127.0.0.1"}
        env["WANDB_BASE_URL"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        words = [
            "model=azul_32x16",
            "trainer=scratch",
            "data.games=3",
            "data.nodes=9",
            "match=null",
            f"logger.log_model={bool(key)}",
        ]
        command = [sys.executable, "-m", "plyground", "train", *words, "workers=1", "out=run"]
        ran = subprocess.run(
            command, cwd=tmp_path, env=env, input="", text=True, capture_output=True
        )
    assert ran.returncode == 0, ran.stderr
    assert "wandb sync" in ran.stderr
    (log,) = tmp_path.glob("run/wandb/offline-run-*/*.wandb")
    for expected in (b"value_mix", b"val_mse_margin"):
        assert expected in log.read_bytes()
    assert (b"net.safetensors" in log.read_bytes()) == bool(key)  # only if it was asked for
    assert "epoch,10,val_loss," in (tmp_path / "run/metrics.csv").read_text()


def test_a_figure_that_rounds_to_zero_has_no_sign():
    assert Metric(-1e-14, (-0.25, 0.25), 12).cells() == ("0.00000", "-0.2500 to 0.2500", "12")


def test_escape_codes_and_broken_characters_are_only_shown(tmp_path, capsys):
    text = "red \x1b[31m and \ud800"
    result = Result(text, {text: Metric(1)}, notes=[text], warnings=[text])
    print_result(result)
    shown = capsys.readouterr().out
    assert shown.count(r"red \x1b[31m and \ud800") == 4
    write_report(tmp_path, Manifest("arena", 0, {}, {}, ["abc"]), {}, result)
    assert r"\ud800" in (tmp_path / "report.html").read_text()


def test_a_login_that_wandb_stored_is_found(tmp_path):
    program = """
import wandb
from plyground.runs.tracking import wandb_tracker
wandb_tracker._answers = lambda server: True  # nothing is sent anywhere
print(wandb_tracker.can_go_online())
wandb.login(key="0" * 40, verify=False)
"""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("WANDB", "NETRC"))}
    env |= {"HOME": str(tmp_path), "WANDB_ERROR_REPORTING": "false"}
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        env["WANDB_BASE_URL"] = f"http://127.0.0.1:{ours.getsockname()[1]}"
        command = [sys.executable, "-c", program]
        answers = [subprocess.check_output(command, cwd=tmp_path, env=env) for _ in range(2)]
    assert answers == [b"False\n", b"True\n"]


def test_an_artifact_has_a_name_that_wandb_takes(tmp_path):
    import wandb

    made = []
    run = SimpleNamespace(
        log_artifact=lambda _, name, type: made.append(wandb.Artifact(name, type))
    )
    _WandbTracker(tmp_path, run, log_model=True).save_network(tmp_path, "hex(board_size=5)")
    assert made[0].name == "hex-board_size-5"


def test_analysis_is_tracked_only_if_asked():
    with initialize_config_module("plyground.conf", version_base="1.3"):
        assert compose("analyze").logger._target_.endswith("CsvLogger")
        assert compose("analyze", ["logger=wandb"]).logger._target_.endswith("WandbLogger")


def test_a_report_says_what_its_metrics_and_its_verdict_mean(tmp_path, capsys):
    names = ("nelo", "los", "pr_baseline_2ply", "elo/net_1", "my_own")
    result = Result("a match", dict.fromkeys(names, Metric(1)), Verdict.LOSS)
    print_result(result)
    write_report(tmp_path, Manifest("train", 0, {}, {}, ["abc"]), {}, result)
    for shown in (capsys.readouterr().out, unescape((tmp_path / "report.html").read_text())):
        assert "normalized Elo" in shown and "likelihood of superiority" in shown
        assert "at 2-ply: the baseline's: performance rating" in shown
        assert "net_1: the lead over the baseline" in shown
        assert "the candidate is weaker than the baseline" in shown
    assert all(map(in_words, Verdict))
