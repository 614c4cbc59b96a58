"""The processes of a distributed fit, started as `torchrun` would start them.

Left to itself, Lightning's DDP would run the whole command again in each.
"""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from typing import Any

from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import multiprocessing

from ..errors import RunError, UserError
from ..runs.console import log, show_logs
from ..runs.tracking import Tracker
from .checkpoint import Fitted


class _Relay(Tracker):
    """Sends figures to the command's process, which has the real tracker."""

    def __init__(self, messages: Any) -> None:
        self._messages = messages

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        self._messages.put((metrics, axis, step))


def in_ranks(work: Callable[[Tracker], Fitted], count: int, tracker: Tracker) -> Fitted:
    """Call `work` in each of `count` processes, and give rank 0's result."""
    messages, fitted = multiprocessing.get_context("spawn").SimpleQueue(), None
    port, verbose = LightningEnvironment().main_port, log.isEnabledFor(logging.INFO)
    copied = pickle.dumps(work)  # torch's own pickler would have all ranks share one set of weights
    ranks: Any = multiprocessing.spawn(_rank, (copied, port, messages, verbose), count, join=False)
    try:
        ended = False
        while not ended:
            try:
                ended = ranks.join(0.1)
            finally:  # a rank's own error says more than that it failed
                while not messages.empty():
                    match messages.get():
                        case Exception() as error:
                            raise error from None
                        case Fitted() as result:
                            fitted = result
                        case figures:
                            tracker.log(*figures)
    finally:
        for process in ranks.processes:
            process.kill()
    if fitted is None:  # an interrupted rank ends quietly
        raise KeyboardInterrupt
    return fitted


def _rank(rank: int, work: bytes, port: int, messages: Any, verbose: bool) -> None:
    os.environ.update(LOCAL_RANK=str(rank), MASTER_PORT=str(port))
    if verbose and rank == 0:
        show_logs()
    try:
        fitted = pickle.loads(work)(_Relay(messages) if rank == 0 else Tracker())
    except (UserError, RunError) as error:
        messages.put(error)
        sys.exit(1)
    if rank == 0:
        messages.put(fitted)
