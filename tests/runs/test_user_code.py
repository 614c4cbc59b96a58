import json
import sys
from importlib import import_module
from pathlib import Path

import pytest

from plyground.errors import RunError, UserError
from plyground.runs.executor import Executor

ENGINE = """
from plyground.engines.azul.engines import AzulRandom

class Mine(AzulRandom):
    def __init__(self, fails: str = ""):
        assert fails != "at once", "too soon"
        vars(self).update(fails=fails)

    def start(self):
        from shared.sizes import SIZE
        self.fails and SIZE / 0
        return super().start()
"""
MATCH = ("arena", "engine@candidate=azul_random", "engine@baseline=azul_random", "pairs=1")
MINE = (*MATCH, "candidate._target_=my_engine.Mine", "out=run")


@pytest.fixture(autouse=True)
def own_code(cli, tmp_path, monkeypatch):
    Path("my_engine.py").write_text(ENGINE)
    Path("shared").mkdir()
    Path("shared/sizes.py").write_text("SIZE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("my_engine", "shared", "shared.sizes"):
        sys.modules.pop(name, None)


def test_a_file_that_the_users_class_imports_is_part_of_the_run(cli):
    assert cli(*MINE).status == cli(*MINE).status == 0
    Path("shared/sizes.py").write_text("SIZE = 20")
    assert "your own code has changed" in cli(*MINE).err
    assert cli(*MINE, "allow_code_change=true").report["code_changed"]
    entries = Path("outputs/ledger.jsonl").read_text().splitlines()
    first, same, edited = (json.loads(line)["code"] for line in entries)
    assert first == same != edited


def test_so_is_a_file_that_a_convention_imports(cli):
    Path("mine.py").write_text(
        "from plyground.engines.bridge.convention import Convention, Rule, hcp\n"
        "from shared.sizes import SIZE\n"
        "CONVENTION = Convention()\n"
        "@CONVENTION.book.after('')\n"
        "def opening(p): yield Rule('3NT', hcp >= 30 + SIZE, 'rare', priority=9)\n"
    )
    words = (
        "arena",
        "arena=bidding",
        "candidate.convention_files=[mine.py]",
        "boards=1",
        "out=run",
    )
    assert cli(*words).status == 0
    Path("shared/sizes.py").write_text("SIZE = 2")
    assert "your own code has changed" in cli(*words).err


def test_a_worker_refuses_the_users_code_once_it_is_edited():
    with Executor(2, users_files=[Path("my_engine.py").absolute()]) as executor:
        with pytest.raises(UserError, match=r"my_engine\.py, line 11: ZeroDivisionError"):
            list(executor.map(import_module("my_engine").Mine("later").start, range(1)))
        Path("my_engine.py").write_text("")
        with pytest.raises(RunError, match="stopping rather than mixing versions"):
            list(executor.map(lambda: list, range(1)))


@pytest.mark.parametrize(
    ("fails", "message"),
    [
        ("at once", "my_engine.py, line 6: AssertionError: too soon"),
        ("later", "my_engine.py, line 11: ZeroDivisionError"),
    ],
)
def test_an_error_in_the_users_class_has_its_file_and_line(cli, fails, message):
    ran = cli(*MINE, f"+candidate.fails={fails}")
    assert (ran.status, message in ran.err, "Traceback" in ran.err) == (2, True, False)
    if fails == "later":
        manifest = json.loads(Path("run/run.json").read_text())
        assert (manifest["state"], message in manifest["error"]) == ("failed", True)
        assert "SIZE / 0" in Path("run/error.txt").read_text()


@pytest.mark.parametrize("line", ["import gone", "def broken(:", "1 / 0"])
def test_so_has_one_that_stops_its_import(cli, line):
    Path("my_engine.py").write_text(f"\n{line}")
    assert "my_engine.py, line 2: " in cli(*MINE).err
