"""Lends worker processes to requests, and streams what they find as lines of JSON.

A search lasts as long as its request: when the browser drops that, the search is cancelled.
"""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from starlette.responses import StreamingResponse

from ..engines.protocol import Cancelled, WorkerAnalyst
from ..errors import RunError, UserError
from .catalogue import Entry

Message: TypeAlias = dict[str, Any]
Work: TypeAlias = Callable[[WorkerAnalyst], Iterator[Message]]

_WAIT_SECONDS = 1.0
"""How long a request waits for a busy worker that has its engine, before it starts another."""


@dataclass(eq=False)
class _Worker:
    identity: tuple[Any, ...]
    analyst: WorkerAnalyst
    request: threading.Event | None = None  # of the one it is lent to; set once that is dropped


class Workers:
    """At most `limit` processes, each with one engine loaded."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._workers: list[_Worker] = []  # the least recently used first
        self._changed = threading.Condition()

    def respond(self, entry: Entry, work: Work) -> StreamingResponse:
        """The messages of `work`, after `{"loading": true}` if the engine has yet to start."""
        return StreamingResponse(self._lines(entry, work), media_type="application/x-ndjson")

    def close(self) -> None:
        with self._changed:
            for worker in self._workers:
                worker.analyst.close()

    async def _lines(self, entry: Entry, work: Work) -> AsyncIterator[str]:
        loop, dropped = asyncio.get_running_loop(), threading.Event()
        messages: asyncio.Queue[Message | None] = asyncio.Queue()

        def send(message: Message | None) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(messages.put_nowait, message)

        threading.Thread(target=self._do, args=(entry, work, dropped, send), daemon=True).start()
        try:
            while (message := await messages.get()) is not None:
                yield json.dumps(message) + "\n"
        finally:
            with self._changed:
                dropped.set()
                for worker in self._workers:
                    if worker.request is dropped:
                        worker.analyst.cancel()

    def _do(
        self,
        entry: Entry,
        work: Work,
        dropped: threading.Event,
        send: Callable[[Message | None], None],
    ) -> None:
        worker = None
        try:
            with self._changed:
                if not any(other.analyst.is_started for other in self._having(entry)):
                    send({"loading": True})
                worker = self._borrow(entry, dropped)
            for message in work(worker.analyst):
                if dropped.is_set():
                    break
                send(message)
        except Cancelled:
            pass
        except (UserError, RunError) as error:
            send({"error": str(error)})
        except Exception as error:  # the page must not wait for ever
            logging.getLogger(__name__).exception("a search failed")
            send({"error": f"the search failed: {error!r}"})
        finally:
            if worker:
                with self._changed:
                    worker.request = None
                    self._changed.notify_all()
            send(None)

    def _having(self, entry: Entry) -> list[_Worker]:
        return [worker for worker in self._workers if worker.identity == entry.identity]

    def _borrow(self, entry: Entry, dropped: threading.Event) -> _Worker:
        patience = time.monotonic() + _WAIT_SECONDS
        while not dropped.is_set():
            if worker := self._available(entry, impatient=time.monotonic() > patience):
                worker.request = dropped
                self._workers = [*(other for other in self._workers if other != worker), worker]
                return worker
            self._changed.wait(0.1)
        raise Cancelled

    def _available(self, entry: Entry, impatient: bool) -> _Worker | None:
        """An idle worker that has this engine, or a new one if waiting would be slower."""
        same = self._having(entry)
        if idle := [worker for worker in same if worker.request is None]:
            return max(idle, key=lambda worker: worker.analyst.is_started)
        is_loading = not all(worker.analyst.is_started for worker in same)
        if same and (is_loading or not impatient):
            return None
        if len(self._workers) == self.limit:
            oldest = next((worker for worker in self._workers if worker.request is None), None)
            if oldest is None:
                return None
            oldest.analyst.close()
            self._workers.remove(oldest)
        return _Worker(entry.identity, WorkerAnalyst(entry.engine))
