"""`plyground new NAME`: a package with a copy of `game.py`, which is a small game to edit."""

import importlib.util
import keyword
import re
from importlib.resources import files
from pathlib import Path

from ...errors import UserError

_USAGE = "usage: plyground new NAME\n\nWrites the package NAME, such as my_game, in this folder."
_PYPROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "my_game"
version = "0.1"

[tool.setuptools]
packages = ["my_game"]
package-dir = { my_game = "." }
"""
_TEST = """\
from my_game.game import MyGame

from plyground.engines.conformance import check_game


def test_the_rules_agree_with_each_other():
    check_game(MyGame())
"""
_NEXT_STEPS = """\
Wrote my_game/game.py, with the rules of Breakthrough for you to replace. Next:

    pip install -e my_game
    python -m pytest my_game
    plyground train model=own_game game=my_game.game.MyGame
"""


def new(arguments: list[str]) -> None:
    """Write the package in the working folder, and say what to do with it."""
    if {"--help", "-h"} & {*arguments}:
        print(_USAGE)
        return
    if len(arguments) != 1:
        raise UserError("new takes one name, such as: plyground new my_game")
    name, folder = arguments[0], Path(arguments[0])
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or keyword.iskeyword(name):
        raise UserError(f"{name} cannot name a package; use lower-case words, such as my_game")
    if folder.exists():
        raise UserError(f"{name} already exists")
    if importlib.util.find_spec(name):
        raise UserError(f"{name} is the name of another Python module")
    names = {"my_game": name, "MyGame": name.title().replace("_", "")}
    game = files(__name__).joinpath("game.py").read_text()
    if keyword.iskeyword(names["MyGame"]) or re.search(rf"import .*\b{names['MyGame']}\b", game):
        raise UserError(f"the class cannot be called {names['MyGame']}; choose another name")

    def named(text: str) -> str:
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    texts = {
        "__init__.py": "",
        "game.py": game,
        "test_game.py": _TEST,
        "pyproject.toml": _PYPROJECT,
    }
    try:
        folder.mkdir()
        for file, text in texts.items():
            (folder / file).write_text(named(text))
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}") from None
    print(named(_NEXT_STEPS), end="")
