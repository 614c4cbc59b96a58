import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

MATCH = ("arena", "engine@candidate=azul_random", "engine@baseline=azul_random", "pairs=2")
PROGRAM = """
import json, sys
for line in sys.stdin:
    factories = json.loads(line)["position"]["factories"]
    move = next(f"F{n} {tiles[0]}->floor" for n, tiles in enumerate(factories, 1) if tiles)
    print(json.dumps({"moves": [{"move": move}]}), flush=True)
"""


def test_a_sweep_ends_with_a_table_in_hydras_sweep_folder(cli):
    ran = cli(*MATCH, "max_moves=5,500", "hydra.sweep.dir=swept", "-m")
    *_, first, second = (line.split() for line in ran.out.splitlines())
    assert (first[:2], second[:2]) == (["5", "elo"], ["500", "elo"])
    assert "Sweep of arena over max_moves" in Path("swept/sweep.html").read_text()
    assert json.loads(Path("swept/1/report.json").read_text())["config"]["max_moves"] == 500
    listed = cli("ledger").out
    assert "pairs=2 max_moves=500" in listed
    assert "swept/1" in listed


def test_a_folder_has_one_name(cli):
    assert cli(*MATCH, "hydra.run.dir=mine").status == 0
    assert Path("mine/report.html").exists()
    ran = cli(*MATCH, "out=one", "hydra.sweep.dir=other", "-m")
    assert (ran.status, "both name the folder" in ran.err) == (2, True)


def test_a_key_that_a_users_config_leaves_out_is_added_with_a_plus(cli):
    Path("mine/engine").mkdir(parents=True)
    Path("mine/engine/bare.yaml").write_text("_target_: plyground.engines.azul.engines.AzulClassic")
    words = ("--config-dir", "mine", "+engine.depth=1", "engine=bare")
    assert cli("analyze", *words).report["config"]["engine"]["depth"] == 1
    assert "there is no setting engine.deep" in cli("analyze", *words, "engine.deep=1").err


def test_optuna_draws_its_trials_from_large_ranges(cli, monkeypatch):
    built = []
    monkeypatch.setattr("plyground.commands.sweep.job_of", built.append)
    optuna = ("hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "hydra.sweeper.n_jobs=1")
    ran = cli(*MATCH, "nodes=range(1,100)", "max_moves=range(1,100)", *optuna, "out=s", "-m")
    assert (ran.status, len(built)) == (0, 2)
    assert [line.split()[2] for line in ran.out.splitlines()[-2:]] == ["elo", "elo"]
    assert Path("s/optimization_results.yaml").exists()


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launchers_sweep_has_one_seed_and_a_table(cli, launcher):
    # In its own process, because importing submitit closes every logging handler's stream.
    words = (*MATCH, "max_moves=1,2", f"hydra/launcher={launcher}", "workers=1", "logger=csv", "-m")
    out = subprocess.check_output([sys.executable, "-m", "plyground", *words], text=True)
    assert [line.split()[:2] for line in out.splitlines()[-2:]] == [["1", "elo"], ["2", "elo"]]
    reports = [json.loads(path.read_text()) for path in Path().glob("outputs/*/?/report.json")]
    assert (len(reports), len({report["seed"] for report in reports})) == (2, 1)


@pytest.mark.parametrize(
    ("words", "folder"),
    [("hydra.run.dir=rel", "rel"), ("out=rel", "rel"), ("hydra.sweep.dir=rel -m", "rel/0")],
)
def test_chdir_enters_the_runs_own_folder(cli, words, folder):
    assert cli(*MATCH, "hydra.job.chdir=true", *words.split()).status == 0
    assert [str(path.parent) for path in Path().rglob("report.json")] == [folder]
    assert [str(path) for path in Path().rglob("ledger.jsonl")] == ["outputs/ledger.jsonl"]


def test_ctrl_c_in_a_sweep_gives_the_line_that_resumes_it(cli, monkeypatch):
    def stop_the_second(path, entry, result):
        if entry["sweep"]["number"] == 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("plyground.runs.ledger.append", stop_the_second)
        stopped = cli(*MATCH, "max_moves=1,2,3", "-m")
    assert (stopped.status, stopped.out.splitlines()[-1].split()) == (130, ["2", "stopped"])
    _, *words = shlex.split(re.search("To carry on: (.*)", stopped.err)[1])
    assert cli(*words).status == 0
    (sweep,) = Path("outputs").glob("*/")
    manifests = [json.loads((sweep / f"{n}/run.json").read_text()) for n in range(3)]
    assert {(m["seed"], m["state"]) for m in manifests} == {(manifests[0]["seed"], "finished")}


@pytest.fixture
def against_a_program(cli):
    """The words for a short match against a program that takes the first tile that it sees."""
    Path("engine.py").write_text(PROGRAM)
    command = f"baseline.command=[{sys.executable},-S,engine.py]"
    return (*MATCH[:2], "engine@baseline=external", command, "pairs=1", "max_moves=2")


@pytest.mark.parametrize("label", ["1.10", r"a\${b}"])
def test_a_label_stays_as_typed(cli, against_a_program, label):
    report = cli(*against_a_program, f"baseline.label={label}").report
    assert report["engines"]["baseline"]["name"] == label.replace("\\", "")


def test_a_swept_label_stays_as_typed(cli, against_a_program):
    swept = cli(*against_a_program, "baseline.label=1.9,1.10", "out=swept", "-m")
    assert swept.out.splitlines()[-1].split()[0] == "1.10"
    report = json.loads(Path("swept/1/report.json").read_text())
    assert report["engines"]["baseline"]["name"] == "1.10"


def test_a_class_that_cannot_be_imported_is_named(cli):
    ran = cli(*MATCH, "candidate._target_=no_such.Engine")
    assert (ran.status, "candidate._target_: cannot import no_such.Engine" in ran.err) == (2, True)


def test_any_lightning_logger_tracks_a_match(cli):
    assert cli(*MATCH, "logger=tensorboard", "out=board").status == 0
    (events,) = Path("board/tensorboard").glob("events.*")
    assert b"pairs/elo" in events.read_bytes()
    theirs = ("logger._target_=lightning.pytorch.loggers.CSVLogger", "+logger.save_dir=logs")
    assert cli(*MATCH, *theirs).status == 0
    assert "final/elo" in next(Path("logs").rglob("metrics.csv")).read_text()


def test_a_failed_run_ends_with_our_message_alone_and_a_sweep_goes_on(cli):
    dead = (*MATCH[:2], "engine@baseline=external", "baseline.command=[false]")
    ran = cli(*dead, "pairs=2")
    assert (ran.status, "Error executing job" in ran.err) == (1, False)
    swept = cli(*dead, "pairs=2,3", "-m")
    assert swept.status == 1
    assert [line.split() for line in swept.out.splitlines()[-2:]] == [
        ["2", "failed"],
        ["3", "failed"],
    ]


OWN_ARENA = """
from collections.abc import Sequence
from pathlib import Path

from plyground.runs.result import Metric, Result
from plyground.runs.run import Job

class Plain(Job):
    extendable = ("pairs",)

    def __init__(self, pairs: int, file: Path, sizes: tuple[int, ...], more: Sequence[Path] = ()):
        self.pairs, self.shown = pairs, repr((file.name, sizes, [path.name for path in more]))

    def run(self, run):
        (run.folder / "work").touch()
        return Result(self.shown, {"pairs": Metric(self.pairs)})
"""


def test_a_users_own_arena_gets_the_types_of_its_hints(cli, tmp_path, monkeypatch):
    Path("plain_arena.py").write_text(OWN_ARENA)
    monkeypatch.syspath_prepend(tmp_path)
    Path("mine/arena").mkdir(parents=True)
    Path("mine/arena/plain.yaml").write_text(
        "# @package _global_\n{_target_: plain_arena.Plain, pairs: 1, file: a/b, sizes: [1, 2]}"
    )
    words = ("arena", "--config-dir", "mine", "arena=plain", "+more=[c/d]", "out=run")
    assert cli(*words).report["title"] == "('b', (1, 2), ['d'])"
    assert cli(*words, "pairs=2").report["extended"]
    assert "sizes[0]=x is not a whole number" in cli(*words, "sizes=[x]").err
