"""Every command and Python example in the docs, in the order of its page and in one folder a page.

A command's settings are checked as they are written, and it then runs at toy size, unless one that
differs only in its numbers has run. Files that a page leaves to the reader get stand-ins.
"""

import gzip
import io
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from plyground.commands import launch, objects
from plyground.engines.inference.net_engine import SHIPPED
from plyground.runs.glossary import meaning
from plyground.runs.result import Result

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests/fixtures"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = r"(?:python (?:train|arena|gendata|analyze|tune|serve)\.py|plyground [a-z]+)"
EXAMPLE = re.compile(
    rf"^    (?P<line>{PROGRAM}.*)|`(?P<inline>{PROGRAM} [^`]*=[^`]*)`"
    r"|^```python\n(?P<python>(?s:.*?))^```",
    re.MULTILINE,
)
A_PATTERN = re.compile(r"\b(NAME|KNOB)\b|[ =]…( |$)")
# These need a GPU, another program or a plugin, and have their own tests. Their keys are checked.
ONLY_COMPOSED = re.compile(r"triton|device|cuda|epbot|dask|_ref=|gtp|uci|ugi|hydra/")
TOY = {"pairs": 1, "confirm_pairs": 1, "games": 3, "boards": 2, "nodes": 20, "time_ms": 1}
TOY |= {"max_epochs": 1, "iterations": 1, "generations": 1, "max_moves": 6, "length": 1}
TOY |= {"ply": 1, "judge_ply": 0, "layouts": 1, "candidates": 2, "truncate": 1}
TOY |= {"judge_factor": 2, "worst": 0, "work": 1}
MATCH = """ 1 point match

 Game 1
 Ann : 0                        Bob : 0
  1) 31: 8/5 6/5                 42: 8/4 6/4
      Wins 1 point
"""
PLAYED = {"deal": "N:AQ2.K53.J97.KQ42 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 -", "play": "CT CA C3"}
PLAYED |= {"dealer": "N", "vulnerability": "None", "auction": "1NT AP", "tricks": 8}
STAND_INS = {
    r"\.mat$": MATCH,
    r"\.pbn$": (ROOT / "examples/boards.pbn").read_text(),
    r"\.txt$": "4HPwATDgc/ABMA 31",
    r"\.csv$": "game,a,eval\n" + "".join(f"{n},{n % 5},{n % 3}\n" for n in range(40)),
    r"^openings": " ".join((ROOT / "examples/azul.json").read_text().split()),
    r"^solved": '{"position": {"history": [3]}, "best": [3]}',
    r"^played": json.dumps(PLAYED),
    r"\.jsonl|^FILE$": (FIXTURES / "backgammon_decisions.jsonl").read_text(),
}
WRITTEN = ("out", "to", "annotated", "anki", "xgids", "library", "ledger")
NAMES = {}
"""What the Python examples of each page have defined so far."""


def examples():
    for page in PAGES:
        for found in EXAMPLE.finditer(page.read_text().replace("\\\n", " ")):
            if code := found["python"]:
                if "import " in code and "..." not in code:  # the others are excerpts
                    yield pytest.param(page, None, code, id=f"{page.name}: python")
            elif not A_PATTERN.search(line := " ".join(found[found.lastgroup].split())):
                yield pytest.param(page, line, None, id=f"{page.name}: {line}")


@pytest.fixture(scope="module")
def done():
    """The commands that have run, without their numbers."""
    return set()


@pytest.fixture
def folder(cli, page, tmp_path_factory, monkeypatch):
    """The page's folder, with the files that it tells the reader to write."""
    folder = tmp_path_factory.getbasetemp() / "docs" / page.stem
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / "examples").symlink_to(ROOT / "examples")
        shutil.copy(FIXTURES / "my_package.py", folder)
        for name, content in re.findall(
            r"`([\w/]+\.yaml)`(?s:.{,200}?)```yaml\n([^`]*)", page.read_text()
        ):
            write(folder / name, content)
    monkeypatch.chdir(folder)
    for path in (folder, folder / "my_game", ROOT / "examples", ROOT / "examples/own_game"):
        monkeypatch.syspath_prepend(path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    monkeypatch.setattr(sys, "stdout", sys.stdout)  # serving the protocol swaps it
    yield folder
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def with_stand_ins(word, line):
    """The word to run, once the files that it names exist."""
    key, _, value = word.partition("=")
    path = Path(value.strip('[]"'))
    if key.endswith("command"):
        game = re.search(r"game=(\S+)", line)
        engine = f"engine=random,game={game[1]}" if game else "engine=azul_random"
        return f"{key}=[{sys.executable},-m,plyground,analyze,{engine},position=-]"
    if module := re.match(r"(my_\w+)\.[A-Z]|\[(\w+)\.py\]", value):
        if Path("example.py").exists() and module[1] not in ("my_package", "my_game"):
            shutil.copy("example.py", f"{module[1] or module[2]}.py")
    elif key in WRITTEN or (os.path.exists(path) and value != "NET"):  # noqa: PTH110
        pass
    elif value == "NET" or path.suffix == ".safetensors" or key == "nets":
        game = "backgammon" if re.search("backgammon|bg_|money|=moves", line) else "azul"
        path = path / "checkpoints/epoch-001.safetensors" if key == "nets" else path
        path.parent.mkdir(parents=True, exist_ok=True)
        game = "bridge_cards" if "cards" in line else "bridge" if "bridge" in line else game
        shipped = SHIPPED / f"{game}.safetensors"
        trained = Path().glob("outputs/*-train/net.safetensors") if value == "NET" else ()
        shutil.copy(max(trained, default=shipped), path)
    elif key == "match" and value.endswith("/"):
        write(path / "one.mat", MATCH)
    elif text := next((text for name, text in STAND_INS.items() if re.search(name, value)), None):
        write(path, text)
    return word.replace("My Name", "Ann")


def toy_sized(settings):
    if not isinstance(settings, dict):
        return settings
    toy = TOY | {"games": 36} if "truncate" in settings else TOY  # the least for a rollout
    return {
        key: min(value, toy[key]) if key in toy and type(value) is int else toy_sized(value)
        for key, value in settings.items()
    }


def checked_and_made_small(command, config):
    settings = objects.settings_of(command, config)
    objects.job_of(settings)
    return toy_sized(settings)


@pytest.mark.parametrize(("page", "line", "code"), list(examples()))
def test_an_example_runs(cli, folder, done, monkeypatch, capsys, page, line, code):
    if code:
        Path("example.py").write_text(code)  # a later command may name it as the reader's file
        exec(code, NAMES.setdefault(page, {"__name__": "example"}))
        assert page.name != "api.md" or "n=10" in capsys.readouterr().out
        return
    _, program, *words = shlex.split(re.sub(r"=my_net\b", "=azul_net", line), comments=True)
    command = program.removesuffix(".py")
    if ONLY_COMPOSED.search(line):
        words = [re.sub(r"=(range\()?(\d+),.*", r"=\2", word) for word in words if word != "-m"]
        shown = cli(command, *words, "--cfg", "job")
        assert (shown.status, "_target_" in shown.out) == (0, True), shown.err
        return
    words = [with_stand_ins(word, line) for word in words]
    shape = (command, *sorted(re.sub(r"=[\d.]+$", "", word) for word in words))
    is_repeat = shape in done and "out=" not in line and "=NET" not in page.read_text()
    done.add(shape)
    monkeypatch.setattr("plyground.commands.serve.run_server", lambda *_: None)
    monkeypatch.setattr(launch, "settings_of", checked_and_made_small)
    if is_repeat:
        monkeypatch.setattr(launch, "run_job", lambda *_: Result("checked", {}))
    seed = ["seed=1"] if command == "train" and "seed=" not in line else []
    ran = cli(command, *seed, *(word for word in words if not word.startswith("workers=")))
    assert ran.status == 0, ran.err
    if ran.report:
        assert [name for name in ran.report["metrics"] if not meaning(name)] == []
