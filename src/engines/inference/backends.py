"""The choice of a back end. Torch and Triton are imported only where they will be used."""

import ctypes
import functools
import importlib.util
import logging
import os
import shutil
import sysconfig
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from ...errors import RunError, UserError, nearest
from .cpu.backend import CpuEvaluator
from .cpu.quantise import quantise
from .evaluator import Evaluator
from .module_network import ModuleNetwork
from .network import Network
from .triton.layout import UnfitError, shape_of

Backend: TypeAlias = Literal["auto", "cpu", "torch", "triton"]

log = logging.getLogger(__name__)


@functools.cache
def has_nvidia_gpu() -> bool:
    """Whether the driver shows this process a GPU. Asking torch would take seconds."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0


def _why_no_gpu() -> str | None:
    if not has_nvidia_gpu():
        return "no NVIDIA GPU was found"
    import torch

    if not torch.cuda.is_available():
        return f"torch {torch.__version__} cannot use the GPU: install a CUDA build for its driver"
    return None


def _is_interpreting() -> bool:
    return os.environ.get("TRITON_INTERPRET", "").lower() in ("1", "true", "on", "yes", "y")


def _why_no_triton(network: Network) -> str | None:
    if importlib.util.find_spec("triton") is None:
        return "the triton package is not installed (pip install triton; it is for Linux only)"
    try:
        shape_of(network)
    except UnfitError as error:
        return f"{error}; backend=torch takes any network"
    if _is_interpreting():
        return None
    if reason := _why_no_gpu():
        return f"{reason}, and TRITON_INTERPRET=1 (the kernel on the CPU, slowly) is not set"
    import torch

    if torch.cuda.get_device_capability() < (8, 0):
        return "Triton needs a GPU of compute capability 8.0 or above"
    if not any(map(shutil.which, (os.environ.get("CC", "gcc"), "clang"))):
        return "Triton needs gcc or clang to build its launcher"
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        return "Triton needs Python.h to build its launcher: install Python's headers (python3-dev)"
    return None


@functools.cache
def log_choice(backend: Backend, reason: str) -> None:
    """Say what `auto` stands for, once in a process."""
    log.info("backend=auto chose %s: %s", backend, reason)


def choose_backend(network: Network, backend: Backend = "auto") -> Backend:
    """The back end that `backend` means on this machine; `UserError` if it cannot run."""
    if backend not in get_args(Backend):
        raise UserError(f"there is no backend {backend}; {nearest(backend, get_args(Backend))}")
    if isinstance(network, ModuleNetwork):
        if backend not in ("auto", "torch"):
            raise UserError(f"backend={backend} cannot run an architecture of your own; torch can")
        return "torch"
    if backend == "triton" and (reason := _why_no_triton(network)):
        raise UserError(f"backend=triton cannot run: {reason}")
    if backend != "auto":
        return backend
    if reason := _why_no_gpu():
        backend = "cpu"
    elif reason := "TRITON_INTERPRET is set" if _is_interpreting() else _why_no_triton(network):
        backend = "torch"
    else:
        backend, reason = "triton", "there is an NVIDIA GPU"
    log_choice(backend, reason)
    return backend


def check_exportable(network: Network) -> None:
    """Refuse weights that some position could make overflow in a back end that would run them."""
    if not isinstance(network, ModuleNetwork):
        quantise(network)


def open_evaluator(network: Network, backend: Backend = "auto") -> Evaluator:
    """An evaluator of `network`, compiled and ready."""
    chosen = choose_backend(network, backend)
    if chosen == "triton":
        try:
            from .triton.backend import TritonEvaluator

            return TritonEvaluator(network)
        except Exception as error:  # its compilers fail in many ways
            reason = f"the Triton kernel did not start ({type(error).__name__}: {error})"
            if backend != "auto":
                raise RunError(f"{reason}; backend=torch may") from error
            log.warning("backend=auto falls back to torch: %s", reason)
    if chosen != "cpu":
        from .torch_backend import TorchEvaluator

        return TorchEvaluator(network)
    return CpuEvaluator(network)
