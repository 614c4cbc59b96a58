"""What runs in a worker process."""

import logging
import os
import pickle
import signal
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..errors import RunError
from ..user_code import located_errors
from .console import log, show_logs
from .versions import code_version

_LOW_PRIORITY = 15
_COMPILER_LOG = "plyground.engines.compiler.cache"
_state = SimpleNamespace(token=None, work=None)
# A cluster's worker may have several threads, but GNUBG, DDS and EPBot allow one a process.
_turn = threading.Lock()


class Order(NamedTuple):
    """Goes with every chunk, so that any worker can take any of them."""

    token: str
    code: str
    users_files: Sequence[Path]
    low_priority: bool


def initialise(parent: int, show_compiling: bool) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if show_compiling:
        show_logs()
        log.setLevel(logging.WARNING)
        logging.getLogger(_COMPILER_LOG).setLevel(logging.INFO)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def lower_priority() -> None:
    os.nice(max(0, _LOW_PRIORITY - os.nice(0)))


def run_chunk(order: Order, setup: bytes, indices: range) -> tuple[list[Any], float]:
    """The results of some units, and the seconds that they took once the work was set up."""
    with _turn, located_errors():
        if _state.token != order.token:
            _state.token = _state.work = None
            if order.low_priority:
                lower_priority()
            _check_code(order)
            _state.work = pickle.loads(setup)()
            _check_code(order)  # setting up imports more of it
            _state.token = order.token
        began = time.perf_counter()
        return _state.work(indices), time.perf_counter() - began


def _check_code(order: Order) -> None:
    if (found := code_version(order.users_files)) != order.code:
        raise RunError(
            f"a worker found code version {found}, but the run began with {order.code}; "
            "stopping rather than mixing versions"
        )
