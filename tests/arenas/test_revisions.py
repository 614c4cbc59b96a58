"""Two git revisions of an engine play each other."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plyground.engines.external import External
from plyground.engines.external.revision import AtRevision
from plyground.engines.interface import Budget

# Tic-tac-toe by a fixed order of squares, in which the centre and corners beat the edges.
STRONG, WEAK = "402681357", "135702684"
ENGINE = """
from dataclasses import dataclass
from pathlib import Path
from plyground.engines.interface import Analysis, Choice, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame

@dataclass(frozen=True)
class Squares(Engine, Player):
    order: str = "{order}"
    file: Path | None = None
    name, game = "squares", OpenSpielGame("tic_tac_toe")

    def start(self):
        print("a line that is no answer")
        return self

    def analyze(self, position, budget, top=1):
        order = self.file.read_text() if self.file else self.order
        return Analysis([Choice(min(self.game.moves(position), key=order.index))])
"""
PROGRAM = """#!{python} -S
import json, sys
for line in sys.stdin:
    taken = json.loads(line)["position"]["history"]
    move = next(square for square in "{order}" if int(square) not in taken)
    print(json.dumps(dict(moves=[dict(move=move)])), flush=True)
"""
OURS = ["--config-dir", "conf", "engine@candidate=squares", "engine@baseline=squares"]
EXTERNAL = ["game=tic_tac_toe", "engine@candidate=external", "engine@baseline=external"]
EXTERNAL += ["candidate.command=[./engine]", "baseline.command=[./engine]"]
REFS = ["candidate_ref=better", "baseline_ref=main", "pairs=1", "opening_moves=0"]
BUILD = "build=[install,source.py,engine]"


def git(*arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def commit(order):
    Path("squares.py").write_text(ENGINE.format(order=order))
    Path("source.py").write_text(PROGRAM.format(python=sys.executable, order=order))
    Path("order.txt").write_text(order)
    git("add", "-A")
    git("commit", "-qm", order)
    return git("rev-parse", "HEAD")


@pytest.fixture
def commits(cli, tmp_path, monkeypatch):
    """The working tree is main's."""
    (tmp_path / "project/conf/engine").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.syspath_prepend(Path.cwd())
    Path("conf/engine/squares.yaml").write_text("_target_: squares.Squares\nfile: null\n")
    git("init", "-qb", "main")
    baseline = commit(WEAK)
    git("switch", "-qc", "better")
    candidate = commit(STRONG)
    git("switch", "-q", "main")
    yield {"candidate": candidate, "baseline": baseline}
    sys.modules.pop("squares", None)


def play(cli, *words):
    options = [word for word in words if "=" not in word]
    done = cli("arena", *(word for word in words if "=" in word), "out=../run", *options)
    return done, Path("../run/report.json")


def files():
    paths = (path for path in Path().rglob("*") if "__pycache__" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_each_side_plays_its_commit_and_the_working_tree_is_left_alone(cli, commits):
    Path("squares.py").write_text(ENGINE.format(order="012345678"))
    before = files()
    report = json.loads(play(cli, *OURS, *REFS, "ledger=../ledger.jsonl")[1].read_text())
    assert files() == before
    assert report["metrics"]["score"]["value"] == 1
    assert {role: counts["commit"] for role, counts in report["engines"].items()} == commits
    assert all(commit in Path("../ledger.jsonl").read_text() for commit in commits.values())
    assert "not included in a revision: squares.py" in str(report)
    assert any(f"its own defaults: order={STRONG}" in warning for warning in report["warnings"])


def test_a_file_is_the_revisions_if_it_has_one_and_else_the_working_trees(cli, commits):
    Path("untracked.txt").write_text(STRONG)
    words = "candidate_ref=main", "baseline_ref=main", "pairs=1", "opening_moves=0"
    Path("order.txt").write_text(STRONG)
    _, report = play(cli, *OURS, *words, "candidate.file=untracked.txt", "baseline.file=order.txt")
    assert json.loads(report.read_text())["metrics"]["score"]["value"] == 1


def test_programs_are_built_and_a_run_does_not_resume_once_a_branch_has_moved(cli, commits):
    _, report = play(cli, *EXTERNAL, *REFS, BUILD)
    assert json.loads(report.read_text())["metrics"]["score"]["value"] == 1
    assert not Path("engine").exists()
    commit("012345678")
    done, _ = play(cli, *EXTERNAL, *REFS, BUILD)
    assert done.status == 2 and "baseline_ref" in done.err


def test_a_worker_needs_neither_the_repository_nor_the_first_checkout(commits, monkeypatch):
    program = External(command=(str(Path("engine").absolute()),), plays="tic_tac_toe")
    engine = AtRevision(program, "candidate_ref", "better", ("install", "source.py", "engine"))
    first, project = engine.checkout.root(), Path.cwd()
    sent = pickle.dumps(engine)
    monkeypatch.chdir(project.parent)
    shutil.rmtree(project)
    del engine
    assert not first.exists()
    engine = pickle.loads(sent)
    assert engine.start().analyze(engine.game.initial(), Budget()).choices[0].move == "4"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["candidate_ref=nowhere"], 2, "candidate_ref=nowhere is no revision here; git says"),
        ([BUILD], 2, "build has no effect without"),
        (["candidate_ref=main"], 1, "has no program ./engine; give the command that makes it"),
        (["candidate_ref=main", BUILD, "candidate.command=[engine]"], 1, "did you mean ./engine?"),
        (["candidate_ref=main", "candidate.command=[cat]"], 1, "cat lies outside the repository"),
        (["candidate_ref=main", "build=[cat,order.txt,lost]"], 1, f"exit status 1:\n  {WEAK}"),
    ],
)
def test_a_wrong_revision_or_build_gives_no_verdict(cli, commits, words, status, message):
    done, report = play(cli, *EXTERNAL, *words)
    assert (done.status, report.exists()) == (status, False) and message in done.err


def test_a_revision_never_borrows_a_module_from_the_working_tree(cli, commits, monkeypatch):
    Path("squares.py").write_text("import forgotten\n" + Path("squares.py").read_text())
    git("commit", "-qam", "Import a file that is not committed")
    Path("forgotten.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    done, report = play(cli, *OURS, "candidate_ref=main")
    assert done.status == 1 and "this revision has no forgotten" in done.err
    assert not report.exists()


def test_each_side_has_its_revisions_config_and_only_that_code_loads_it(cli, commits):
    """The working tree's class refuses every file, as it would a network of other features."""
    Path("conf/engine/mine.yaml").write_text("defaults: [squares]\n")
    git("add", "-A")
    git("commit", "-qm", "Add a config")
    Path("conf/engine/mine.yaml").write_text(f"defaults: [squares]\norder: '{STRONG}'\n")
    git("commit", "-qam", "Change only the config")
    with Path("squares.py").open("a") as source:
        source.write(
            "    from plyground.settings import loaded\n    net = loaded(lambda _: 1 / 0)\n"
        )
    engines = "--config-dir", "conf", "engine@candidate=mine", "engine@baseline=mine"
    words = "candidate_ref=HEAD", "baseline_ref=HEAD~1", "pairs=1", "opening_moves=0", "workers=2"
    report = json.loads(play(cli, *engines, *words)[1].read_text())
    assert report["metrics"]["score"]["value"] == 1
    assert Path("../run/config.yaml").read_text().count(STRONG) == 1
