"""What a batched search asks of a back end. Shapes: N rows, F features, K outputs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import numpy as np

from ...errors import UserError
from .network import Network


class Evaluator(ABC):
    """Evaluates rows of features with one network."""

    name: str
    clock: Literal["cpu", "wall"] = "cpu"
    """Wall time where the work is done on a GPU."""
    batch_rows: int = 4096
    """The rows that a search should gather for each `submit`."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def buffer(self, rows: int) -> np.ndarray:
        """Room for uint8 [rows, F] where `submit` reads it fastest: pinned memory for a GPU."""
        return np.empty((rows, len(self.network.limits)), np.uint8)

    @abstractmethod
    def submit(self, rows: np.ndarray) -> Callable[[], np.ndarray]:
        """Begin on uint8 [N, F]. Calling the result waits, and gives float32 [N, K].

        Leave `rows` alone until then, and fill a second buffer meanwhile.
        """

    def check(self, rows: np.ndarray) -> None:
        """Refuse rows that compiled code would misread."""
        features = len(self.network.limits)
        if rows.dtype != np.uint8 or rows.shape[1:] != (features,):
            raise UserError(f"rows must be uint8 [N, {features}], not {rows.dtype} {rows.shape}")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.submit(rows)()
