"""Serves an engine with the code of a checkout: `python host.py ROOT ORDER`.

The checkout may be of Plyground itself. So this imports none of it before the checkout's packages
are in place, and then uses only public names.
"""

import dataclasses
import json
import os
import pickle
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any, TextIO


class _Finder:
    """Finds the repository's packages in the checkout, however they were installed."""

    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


class _Reader(pickle.Unpickler):
    root: Path

    def persistent_load(self, place: str) -> Path:
        return self.root / place


def plain_settings(settings: Any, prefix: str = "") -> dict[str, str]:
    """The numbers and words in a tree of dataclasses, by dotted key."""
    found = {}
    for field in dataclasses.fields(settings) if dataclasses.is_dataclass(settings) else ():
        if isinstance(value := getattr(settings, field.name, None), int | float | str | None):
            found[prefix + field.name] = str(value)
        elif not isinstance(value, type):
            found |= plain_settings(value, f"{prefix}{field.name}.")
    return found


def _use_checkout(root: Path, order: dict[str, Any]) -> None:
    sys.path[:] = [*(str(root / place) for place in order["path"]), *sys.path]
    files = {name: root / place for name, place in order["modules"].items()}
    sys.meta_path.insert(0, _Finder({name: file for name, file in files.items() if file.exists()}))


def _refuse_working_tree(repository: Path) -> None:
    for name, module in list(sys.modules.items()):
        file = Path(vars(module).get("__file__") or "/") if module else Path("/")
        is_installed = any(map(file.is_relative_to, (sys.prefix, sys.base_prefix)))
        if name != "__main__" and file.is_relative_to(repository) and not is_installed:
            sys.exit(f"this revision has no {name}, and must not use the working tree's {file}")


def _serve(engine: Any, player: Any, answers: TextIO) -> None:
    from plyground.engines.interface import Budget

    about = {"clock": player.clock, "settings": plain_settings(engine)}
    for request in map(json.loads, sys.stdin):
        if request.get("new_game"):
            player.new_game(request["seed"])
        position = engine.game.parse(request["position"])
        budget = Budget(request.get("nodes"), request.get("time_ms"))
        began = player.seconds()
        (analysis,) = player.analyze_many([position], budget)
        answer = {"seconds": player.seconds() - began, "nodes": int(analysis.nodes), **about}
        answer["moves"] = [{"move": choice.move} for choice in analysis.choices[:1]]
        print(json.dumps(answer), file=answers, flush=True)
        about = {}


def main(root: Path, order_file: Path) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the engine prints is no answer
    with order_file.open("rb") as file:
        _use_checkout(root, order := pickle.load(file))
        reader = _Reader(file)
        reader.root = root
        engine = reader.load()
    engine.check_ready()
    player = engine.start()
    player.new_game(0)
    _refuse_working_tree(Path(order["repository"]))
    _serve(engine, player, answers)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
