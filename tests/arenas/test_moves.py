import json
import re
import sys
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search

from plyground.arenas.backgammon.moves_file import read_decisions
from plyground.arenas.moves import MovesArena
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.gnubg import Gnubg, is_installed
from plyground.runs import records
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
        (["engine@candidate=azul_classic", "judge_ply=1"], "for backgammon"),
        (["engine@judge=azul_classic"], "judge plays azul"),
    ],
)
def test_wrong_settings_stop_before_any_work(cli, tmp_path, words, reason):
    done = cli("arena", "arena=moves", *words)
    assert done.status == 2 and reason in done.err and not (tmp_path / "outputs").exists()


def test_any_game_is_judged_by_a_deeper_search_without_a_file(cli, tmp_path):
    words = "arena", "arena=moves", "game=tic_tac_toe", "engine@candidate=openspiel_mcts", "seed=1"
    weak = cli(*words, "nodes=10", "judge_factor=100", "games=12", "out=m")
    errors = [
        decision
        for line in (tmp_path / "m/records.jsonl").read_text().splitlines()
        for decision in json.loads(line)["decisions"]
        if decision["candidate"]["loss"] > 0.5
    ]
    for error in errors:  # each is one by brute force too
        state = pyspiel.load_game("tic_tac_toe").new_initial_state()
        for action in error["position"]["history"]:
            state.apply_action(action)
        best, own = (
            alpha_beta_search(state.get_game(), one, maximizing_player_id=state.current_player())[0]
            for one in (state, state.child(int(error["candidate"]["move"])))
        )
        assert own < best
    assert errors and weak.report["metrics"]["mean_loss"]["n"] == 12 and "middle game" in weak.out
    page = (tmp_path / "m/report.html").read_text()
    losses = [float(loss) for loss in re.findall(r"Lost ([0-9.]+)", page)]
    assert len(losses) > 2 and losses == sorted(losses, reverse=True)


def test_an_engine_that_cannot_judge_itself_is_told_to_name_a_judge(cli):
    legal = "min(set(range(9)) - set(position['history']))"
    words = "arena", "arena=moves", "game=tic_tac_toe", "games=3", *program("candidate", legal)
    assert "engine@judge=" in cli(*words).err
    judged = cli(*words, "engine@judge=openspiel_mcts", "nodes=50", "seed=1")
    assert judged.report["metrics"]["mean_loss"]["value"] > 0.05


def write_lines(name, *entries):
    Path(name).write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return f"file={name}"


def program(role, expression):
    """An external engine that gives the move `expression` in `position`."""
    Path(f"{role}.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    position = json.loads(line)['position']\n"
        f"    print(json.dumps({{'moves': [{{'move': {expression}}}]}}), flush=True)\n"
    )
    return f"engine@{role}=external", f"{role}.command=[{sys.executable},-S,{role}.py]"


def test_any_game_is_scored_by_its_mistakes(cli):
    file = write_lines(
        "solved.jsonl",
        {"set": "a", "history": [0, 3, 1, 4], "best": [2]},
        {"set": "a", "game": "tic_tac_toe", "history": [0], "best": 4},
        {"set": "b", "position": {"history": [4]}, "best": [0, 2, 6, 8], "game": 7},
        {"set": "b", "position": {"history": [4, 0, 8]}, "best": [2, 6], "game": 7},
    )
    engines = *program("candidate", "2"), *program("baseline", "7")
    done = cli("arena", "arena=moves", "game=tic_tac_toe", file, *engines)
    values = {name: metric["value"] for name, metric in done.report["metrics"].items()}
    assert (values["mistake_rate"], values["mistake_rate_baseline"]) == (0.25, 1)
    assert values["mistake_rate_advantage"] == 0.75
    assert done.report["metrics"]["mistake_rate"]["n"] == 3
    assert ["a", "2", "1", "2"] in [line.split() for line in done.out.splitlines()]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"history": [4]}, 'an object with "best"'),
        ({"history": [4], "best": []}, '"best" must list'),
        ({"history": [4], "best": [4]}, "4 is not a legal"),
        ({"history": [0, 3, 1, 4, 2], "best": [5]}, "the game is over"),
    ],
)
def test_a_wrong_line_of_best_moves_is_named(cli, entry, reason):
    file = write_lines("solved.jsonl", {"history": [], "best": [4]}, entry)
    done = cli("arena", "arena=moves", "game=tic_tac_toe", file, *program("candidate", "2"))
    assert done.status == 2 and f"line 2: {reason}" in done.err


def test_a_cube_decision_is_charged_the_doublers_error_and_the_takers(cli):
    """The program plays 8/5 6/5, and always doubles and takes."""
    rolled, cube = "4HPwATDgc/ABMA:cIkFAAAAAAAA", "4HPFATCMZ/ABMA:cAngAEAAEAAE"
    moves = [{"move": "24/23 13/10", "equity": 0.03}, {"move": "6/5 8/5", "equity": 0.01}]
    file = write_lines(
        "match.jsonl",
        {"match": 0, "kind": "move", "id": rolled, "moves": moves},
        {"match": 0, "id": cube, "no_double": 0.3, "double_take": 0.2, "double_pass": 1},
        {"match": 1, "id": cube, "no_double": 0.9, "double_take": 1.3, "double_pass": 1},
        {"match": 2, "id": cube, "no_double": 1.1, "double_take": 1.4, "double_pass": 1},
    )
    rolled, cube = (BACKGAMMON.dump(BACKGAMMON.parse(written)) for written in (rolled, cube))
    choice = f"{{'{rolled}': '8/5 6/5', '{cube}': 'double'}}.get(position, 'take')"
    done = cli("arena", "arena=moves", file, *program("candidate", choice))
    assert done.status == 0, done.err
    metrics = done.report["metrics"]
    assert metrics["move_error"]["value"] == pytest.approx(20)
    assert metrics["cube_error"]["value"] == pytest.approx((100 + 300 + (100 + 400)) / 3)
    assert metrics["error"]["value"] == pytest.approx(920 / 4)


def test_the_reference_match_decisions_are_read_whole(reference_data):
    matches = read_decisions(reference_data / "backgammon/match_decisions.jsonl.gz")
    assert (len(matches), sum(map(len, matches))) == (597, 6000)


def test_a_run_resumes_from_records_without_kinds_or_each_moves_time(fixtures, tmp_path):
    arena = MovesArena(candidate=BgNet(backend="cpu"), file=fixtures / "backgammon_decisions.jsonl")
    answer = {"move": "8/5 6/5", "loss": 0.3, "unlisted": False}
    decision = {"position": "4HPwATDgc/ABMA 31", "equities": {}, "best": "24/23 13/10"}
    counts = {"moves": 2, "nodes": 9, "cpu_seconds": 6, "overruns": 0, "clock": "cpu"}
    old = {"decisions": [decision | {"candidate": answer}] * 2, "engines": {"candidate": counts}}
    records.append(tmp_path / "records.jsonl", records.stamp(0, old))
    metrics = arena.run(Run(0, tmp_path)).metrics
    assert metrics["pr"].value == pytest.approx(500 * (0.3 + 0.3 + 0.02) / 3)
    assert metrics["ms_per_move"].value == pytest.approx(2000, rel=0.05)


@needs_extra
def test_gnubg_is_refused_for_decisions_with_a_cube(cli):
    cube = {"id": "4HPFATCMZ/ABMA:cAngAEAAEAAE", "no_double": 0, "double_take": 0, "double_pass": 1}
    file = write_lines("match.jsonl", {"match": 0, **cube})
    done = cli("arena", "arena=moves", file, "engine@candidate=gnubg")
    assert done.status == 2 and "gnubg has no cube" in done.err
