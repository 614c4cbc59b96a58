"""`plyground COMMAND …`, and what the scripts at the root call."""

import os
import sys

from .. import __version__
from ..errors import RunError, UserError, nearest

COMMANDS = {
    "train": "train a network, and play it against a baseline",
    "arena": "measure one engine against another",
    "gendata": "play games and write them as training shards",
    "analyze": "show a position's best moves, or serve the line protocol",
    "tune": "tune an engine's numbers by self-play",
    "serve": "play, analyse and watch runs in a browser",
    "ledger": "list earlier runs",
}
_INTERRUPTED = 130


def main(command: str | None = None) -> None:
    """Run a command on the process's arguments. Exits 2 for wrong input and 1 for a failed run."""
    arguments = sys.argv[1:]
    try:
        _dispatch(*([command] if command else []), *arguments)
    except (UserError, RunError) as error:
        from ..runs.console import printable

        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # the reader has gone, and Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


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
    from ..runs.console import show_logs

    show_logs()
    if command == "ledger":
        from .ledger import list_ledger

        list_ledger(list(arguments))
    elif command == "serve":
        from .serve import serve

        serve(list(arguments))
    else:
        from .launch import launch

        launch(command, list(arguments))
