"""`executor=dask`: the workers of a Dask cluster. Work, networks and results travel as messages."""

from concurrent import futures
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from pydantic import PositiveFloat

from ..errors import RunError, UserError
from ..settings import checked
from .console import log
from .executor import Pool


@checked(kw_only=False)
class DaskPool(Pool):
    address: str
    """The scheduler's."""
    timeout_s: PositiveFloat = 30
    """How long to wait for the scheduler, and for its first worker."""

    def __post_init__(self) -> None:
        if not find_spec("distributed"):
            raise UserError("Dask is not installed; in a checkout: pip install '.[cluster]'")

    def open(self, workers: int | None) -> tuple[futures.Executor, int]:
        import distributed

        try:
            client = distributed.Client(self.address, timeout=self.timeout_s, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"executor.address: no Dask scheduler at {self.address} ({error})"
            ) from None
        try:
            client.wait_for_workers(1, timeout=self.timeout_s)
        except TimeoutError:
            client.close()
            raise RunError(f"the Dask scheduler at {self.address} has no workers") from None
        threads = client.nthreads()
        if max(threads.values()) > 1:
            log.warning("each Dask worker does one unit at a time: start them with --nthreads 1")
        return _Cluster(client), workers or len(threads)

    def share(self, executor: Any, content: bytes) -> Any:
        """Sent once, as a task: data from `scatter` would be lost with the worker that held it."""
        return executor.client.submit(bytes, content, pure=False)

    def close(self, executor: Any) -> None:
        executor.client.close()


class _Cluster(futures.Executor):
    def __init__(self, client: Any) -> None:
        self.client = client

    def submit(self, function: Any, /, *arguments: Any, **_: Any) -> Any:
        return _Promise(self.client.submit(function, *arguments, pure=False))


@dataclass
class _Promise:
    """Dask does a lost worker's tasks again by itself; this is for when it gives up."""

    future: Any

    def result(self) -> Any:
        import distributed

        try:
            return self.future.result()
        except distributed.KilledWorker as error:
            raise futures.BrokenExecutor from error
        except futures.CancelledError:
            raise RunError("the Dask scheduler went away; finished work is kept") from None
