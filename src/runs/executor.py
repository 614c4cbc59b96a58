"""Numbered units of work, done on any number of workers and handed back in order."""

import logging
import os
import queue
import time
import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import cloudpickle

from ..errors import RunError
from ..settings import Settings, checked
from . import worker
from .console import log
from .versions import code_version

T = TypeVar("T")
Setup: TypeAlias = Callable[[], Callable[[range], list[T]]]
"""Picklable. Called once in each worker, it gives the function from indices to their results."""

MAX_WORKERS = 1024
_CHUNK_SECONDS = 0.25  # long enough to hide the messages, short enough to stop soon
_CHUNKS_A_WORKER = 3
_RESTARTS = 3  # in a row, with no result between them
_ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


class Pool(Settings, ABC):
    """Where the workers are: the settings of the `executor` config group."""

    @abstractmethod
    def open(self, workers: int | None) -> tuple[futures.Executor, int]:
        """Somewhere to submit work, and how many workers it has."""

    def share(self, executor: Any, content: bytes) -> Any:
        """What to submit in place of an argument that many chunks have."""
        return content

    @abstractmethod
    def close(self, executor: Any) -> None:
        """Stop at once, dropping any work under way."""


@checked
class LocalPool(Pool):
    """Spawned processes on this machine."""

    def open(self, workers: int | None) -> tuple[futures.Executor, int]:
        from joblib.externals import loky  # slow to import, and analysis needs no workers

        workers = workers or loky.cpu_count()
        arguments = os.getpid(), log.isEnabledFor(logging.INFO)
        start = {"initializer": worker.initialise, "initargs": arguments}
        return loky.ProcessPoolExecutor(workers, env=_ONE_THREAD, **start), workers

    def close(self, executor: Any) -> None:
        # loky forgets the work but not its queued ids, and then prints a KeyError for one.
        with suppress(queue.Empty):
            while True:
                executor._work_ids.get_nowait()
        executor.shutdown(kill_workers=True)


class Executor:
    """Starts its workers at the first `map` and keeps them until `close`."""

    def __init__(
        self,
        workers: int | None = None,
        pool: Pool | None = None,
        low_priority: bool = False,
        users_files: Sequence[Path] = (),
    ) -> None:
        self.pool, self._workers, self._low_priority = pool or LocalPool(), workers, low_priority
        self.local = isinstance(self.pool, LocalPool)
        self._users_files = users_files
        self.code = code_version(users_files)
        self._open: tuple[futures.Executor, int] | None = None

    @cached_property
    def workers(self) -> int | None:
        """None is all that a cluster has."""
        if self._workers or not self.local:
            return self._workers
        from joblib import cpu_count

        return cpu_count()

    def map(
        self, setup: Setup[T], indices: range, *, batch: int = 1, isolate: bool = False
    ) -> Generator[T, None, None]:
        """The result of each index, in order. Each must depend on its index alone.

        The function gets a multiple of `batch` indices at a time, but for the last few. One local
        worker means this process, unless `isolate` or low priority asks for a separate one.
        """
        if not indices:
            return
        if self.local and self.workers == 1 and not (isolate or self._low_priority):
            work, size = setup(), batch
            while indices:
                chunk, indices, began = indices[:size], indices[size:], time.perf_counter()
                results = work(chunk)
                size = _next_size(len(chunk), time.perf_counter() - began, batch)
                yield from results
            return
        files = self._users_files if self.local else ()  # a cluster has other paths
        code = self.code if files else self.code.partition("+")[0]
        order = worker.Order(uuid.uuid4().hex, code, files, self._low_priority)
        pickled = cloudpickle.dumps(setup)
        done = failures = 0
        while done < len(indices):
            try:
                for result in self._spread(order, pickled, indices[done:], batch):
                    done, failures = done + 1, 0
                    yield result
            except futures.BrokenExecutor:
                self.close()
                failures += 1
                if failures > _RESTARTS:
                    raise RunError(f"workers keep dying at or near unit {indices[done]}") from None
                log.warning("a worker died; its work is being done again")

    def _spread(
        self, order: worker.Order, setup: bytes, todo: range, batch: int
    ) -> Generator[Any, None, None]:
        executor, workers = self._open = self._open or self.pool.open(self.workers)
        pending: deque[futures.Future[tuple[list[Any], float]]] = deque()
        size, shared = batch, self.pool.share(executor, setup)
        try:
            while todo or pending:
                while todo and len(pending) < _CHUNKS_A_WORKER * workers:
                    share = max(1, len(todo) // (2 * workers * batch)) * batch  # all end together
                    chunk = todo[: min(size, share)]
                    pending.append(executor.submit(worker.run_chunk, order, shared, chunk))
                    todo = todo[len(chunk) :]
                results, seconds = pending[0].result()
                pending.popleft()
                size = _next_size(len(results), seconds, batch)
                yield from results
        finally:
            if pending:  # the caller has enough, and the rest must not compete with what follows
                self.close()

    def close(self) -> None:
        if self._open:
            (executor, _), self._open = self._open, None
            self.pool.close(executor)

    def __enter__(self) -> "Executor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _next_size(units: int, seconds: float, batch: int) -> int:
    wanted = units * min(4, _CHUNK_SECONDS / max(seconds, 1e-9))
    return max(1, round(wanted / batch)) * batch
