"""The choice of a back end."""

from typing import Literal, TypeAlias

from .cpu import CpuEvaluator
from .evaluator import Evaluator
from .network import Network

Backend: TypeAlias = Literal["auto", "cpu"]


def open_evaluator(network: Network, backend: Backend = "auto") -> Evaluator:
    """An evaluator of `network`, compiled and ready."""
    return CpuEvaluator(network)
