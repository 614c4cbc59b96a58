import sys
from pathlib import Path

import pytest

from plyground.arenas.moves import MovesArena
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.formats.decisions import read_decisions
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg import Gnubg, is_installed
from plyground.runs.run import Run

needs_extra = pytest.mark.skipif(not is_installed(), reason="the gnubg extra is not installed")


def test_pr_is_500_times_the_mean_loss_and_an_unlisted_move_costs_the_worst(
    cli, fixtures, tmp_path
):
    """The net plays 8/5 6/5, which the file puts 0.1 behind and then leaves out, and 24/13."""
    done = cli("arena", "arena=moves", f"file={fixtures / 'backgammon_decisions.jsonl'}", "out=m")
    metrics = done.report["metrics"]
    assert metrics["pr"]["value"] == pytest.approx(500 * (0.1 + 0 + 0.02) / 3)
    assert metrics["unlisted_rate"]["value"] == pytest.approx(1 / 3) and metrics["pr"]["n"] == 2
    assert metrics["ms_per_move"]["value"] > 0 and "true PR is worse" in done.out + done.err
    assert "played: 8/5 6/5" in (tmp_path / "m/report.html").read_text()


@needs_extra
def test_gnubg_has_its_published_pr_and_the_shipped_net_is_near(reference_data):
    file = reference_data / "backgammon/rollout_moves.jsonl.gz"
    arena = MovesArena(candidate=BgNet(backend="cpu"), baseline=Gnubg(), file=file)
    figures = {name: metric.value for name, metric in arena.run(Run(0)).metrics.items()}
    assert round(figures["pr_baseline"], 2) == 2.90 and figures["pr"] < 3.2
    assert figures["pr_advantage"] == pytest.approx(figures["pr_baseline"] - figures["pr"])


@needs_extra
def test_sampled_decisions_are_judged_by_gnubg_and_saved_for_reuse(cli):
    engines = "arena=moves", "engine@baseline=gnubg"
    sampled = cli("arena", *engines, "games=30", "judge_ply=0", "seed=1", "out=m").report["metrics"]
    assert sampled["pr_baseline"]["value"] < 0.05 < sampled["pr"]["value"]
    assert sampled["unlisted_rate"]["value"] == 0
    again = cli("arena", *engines, "file=m/decisions.jsonl.gz").report["metrics"]
    assert again["pr"]["value"] == pytest.approx(sampled["pr"]["value"])
    for game in read_decisions(Path("m/decisions.jsonl.gz")):
        assert all(len(one.equities) == len(BACKGAMMON.moves(one.position)) for one in game)


def test_an_illegal_move_of_an_outside_program_stops_the_run(cli, fixtures, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(json.dumps({'moves': [{'move': '8/5 6/5'}]}), flush=True)\n"
    )
    words = "engine@candidate=external", f"candidate.command=[{sys.executable},bot.py]"
    done = cli("arena", "arena=moves", f"file={fixtures / 'backgammon_decisions.jsonl'}", *words)
    assert done.status == 1 and "failed in 4HPwATDgc/ABMA 65: 8/5 6/5 is not a legal" in done.err


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["file=nowhere.jsonl"], "nowhere.jsonl"),
        (["file=nowhere.jsonl", "judge_ply=1"], "judge_ply is for sampled decisions"),
        (["engine@candidate=azul_classic"], "for backgammon"),
    ],
)
def test_wrong_settings_stop_before_any_work(cli, tmp_path, words, reason):
    done = cli("arena", "arena=moves", *words)
    assert done.status == 2 and reason in done.err and not (tmp_path / "outputs").exists()
