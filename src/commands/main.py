"""`plyground COMMAND …`, and what the scripts at the root call."""

import atexit
import gc
import os
import sys

from .. import __version__
from ..errors import UserError, nearest
from ..runs.console import show_logs
from .exit_status import exit_on_error

COMMANDS = {
    "new": "write a package with a small game of your own, to edit",
    "train": "train a network, and play it against a baseline",
    "arena": "measure one engine against another",
    "gendata": "play games and write them as training shards",
    "analyze": "show a position's best moves, or serve the line protocol",
    "tune": "tune an engine's numbers by self-play",
    "export": "write a network as an ONNX model or a C header",
    "serve": "play, analyse and watch runs in a browser",
    "ledger": "list earlier runs",
}


def main(command: str | None = None) -> None:
    """Run a command on the process's arguments."""
    with exit_on_error():
        _dispatch(*([command] if command else []), *sys.argv[1:])


def _skip_last_collections() -> None:
    if "triton" not in sys.modules:  # it would report its objects as leaked
        gc.freeze()


def _dispatch(command: str = "--help", *arguments: str) -> None:
    if command in ("--help", "-h"):
        lines = "".join(f"\n  {name:9}{purpose}" for name, purpose in COMMANDS.items())
        print(f"usage: plyground COMMAND [key=value ...]\n{lines}\n\nEach has its own --help.")
        return
    if command == "--version":
        print(f"plyground {__version__}")
        return
    if command not in COMMANDS:
        raise UserError(f"there is no command {command}; {nearest(command, COMMANDS)}")
    show_logs()
    gc.set_threshold(500_000)  # the default scans the imports for garbage again and again
    if command == "analyze":  # a short answer is nearly all start and exit
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin
        atexit.register(_skip_last_collections)
    if command == "ledger":
        from .ledger import list_ledger

        list_ledger(list(arguments))
    elif command == "export":
        from .export import export

        export(list(arguments))
    elif command == "new":
        from .new import new

        new(list(arguments))
    elif command == "serve":
        from .serve import serve

        serve(list(arguments))
    else:
        from .launch import launch

        launch(command, list(arguments))
