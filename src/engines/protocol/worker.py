"""An analyst that searches in a process of its own, so that any search can be cancelled."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from itertools import islice
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeAlias

import cloudpickle

from ...errors import RunError, UserError
from ..interface import Budget, Engine
from .analyst import Analyst, Cancelled, EngineAnalyst

Task: TypeAlias = Callable[..., Iterator[Any]]
"""A generator function whose first argument is the worker's own `EngineAnalyst`."""

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.6
"""How long a cancelled search may go on. Starting a new process would take longer than this."""


class WorkerAnalyst(EngineAnalyst):
    """Answers questions about the rules here, and searches in a worker, one search at a time.

    Compiled searches cannot be interrupted. So `cancel` ends the worker unless its search returns
    within a moment, and the next search starts a new one.
    """

    def __init__(self, engine: Engine[Any]) -> None:
        super().__init__(engine)
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._loaded = False

    @property
    def is_started(self) -> bool:
        """Whether a worker is running with its engine loaded."""
        return self._worker is not None and self._worker[0].is_alive() and self._loaded

    def new_game(self, seed: int) -> None:
        list(self.run(_new_game, seed))

    def answer(self, position: Any, budget: Budget, top: int) -> dict[str, Any]:
        (answer,) = self.run(_answer, position, budget, top)
        return answer

    def deepen(self, position: Any, top: int) -> Iterator[dict[str, Any]]:
        return self.run(EngineAnalyst.deepen, position, top)

    def run(self, task: Task, *arguments: Any) -> Iterator[Any]:
        """What `task(analyst, *arguments)` yields in the worker, which rests between items."""
        self._cancelled.clear()
        if not self.is_started:
            self._start()
        request: tuple[Task, Any] | None = task, arguments
        while items := self._ask(request):
            yield from items
            request = None

    def close(self) -> None:
        """End the worker."""
        worker, self._worker = self._worker, None
        if worker:
            worker[0].kill()
            worker[0].join()

    def _start(self) -> None:
        self.close()
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_work, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        self._worker, self._loaded = (process, ours), False
        # Loading is never cut short: a first use compiles, and the next would have to begin again.
        self._exchange(self.engine, cancellable=False)
        self._loaded = True

    def _ask(self, request: Any) -> list[Any]:
        if self._cancelled.is_set():
            raise Cancelled
        reply = self._exchange(request, cancellable=True)
        if self._cancelled.is_set():
            raise Cancelled
        return reply

    def _exchange(self, request: Any, cancellable: bool) -> list[Any]:
        if self._worker is None:
            raise Cancelled
        connection, deadline = self._worker[1], None
        try:
            connection.send_bytes(cloudpickle.dumps(request))
            while not connection.poll(_POLL_SECONDS):
                if cancellable and self._cancelled.is_set():
                    deadline = deadline or time.monotonic() + _GRACE_SECONDS
                    if time.monotonic() > deadline:
                        self.close()
                        raise Cancelled
            reply = connection.recv()
        except (EOFError, OSError):
            self.close()
            raise RunError(f"the process of {self.name} ended unexpectedly") from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def _new_game(analyst: Analyst, seed: int) -> Iterator[None]:
    analyst.new_game(seed)
    yield None


def _answer(analyst: Analyst, position: Any, budget: Budget, top: int) -> Iterator[dict[str, Any]]:
    yield analyst.answer(position, budget, top)


def _work(connection: Connection) -> None:
    """The worker. It is sent an engine, then tasks, and None for a task's next item.

    It answers with an error, or with a list of that item, which is empty at the task's end.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=_end_with_parent, daemon=True).start()
    items: Iterator[Any] = iter(())
    while True:
        try:
            request = connection.recv()
        except EOFError:
            return
        try:
            if isinstance(request, Engine):
                analyst = EngineAnalyst(request)
                analyst.new_game(0)
            elif request is not None:
                task, arguments = request
                items = task(analyst, *arguments)
            connection.send(list(islice(items, 1)))
        except (UserError, RunError) as error:
            connection.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
