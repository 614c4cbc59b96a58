import logging
import os
import pickle
import subprocess
import sys

import pytest
import torch

from plyground.engines.inference import backends
from plyground.engines.inference.backends import choose_backend
from plyground.engines.inference.features import FeatureSet
from plyground.errors import RunError, UserError

FEATURES = FeatureSet("toy", "toy", ("a", "b"), (1, 1), (1, 1))


@pytest.fixture
def network(random_network):
    return random_network(FEATURES, (8,))


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have a GPU of some compute capability, or none."""
    pytest.importorskip("triton")  # before the variable goes: other tests need the interpreter
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setenv("CC", sys.executable)

    def pretend(capability, cuda_build=True):
        monkeypatch.setattr(backends, "has_nvidia_gpu", lambda: capability is not None)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda_build)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)

    return pretend


@pytest.mark.parametrize(
    ("capability", "cuda_build", "chosen"),
    [
        (None, True, "cpu"),
        ((9, 0), False, "cpu"),
        ((7, 5), True, "torch"),
        ((8, 0), True, "triton"),
    ],
)
def test_auto_takes_the_fastest_path(machine, network, capability, cuda_build, chosen):
    machine(capability, cuda_build)
    assert choose_backend(network) == chosen


def test_auto_never_takes_the_interpreter(machine, network, monkeypatch):
    machine((9, 0))
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    assert choose_backend(network) == "torch"


def test_a_network_too_large_for_the_kernel_falls_back_or_says_so(machine, random_network, caplog):
    machine((9, 0))
    network = random_network(FEATURES, (64, 300))
    with caplog.at_level(logging.INFO, logger="plyground"):
        assert choose_backend(network) == "torch"
    assert "chose torch: hidden layers 64x300 are too large" in caplog.text
    with pytest.raises(UserError, match=r"64x300 are too large.*backend=torch"):
        choose_backend(network, "triton")


def test_triton_says_what_is_missing(machine, network, monkeypatch):
    machine(None)
    with pytest.raises(UserError, match=r"no NVIDIA GPU.*TRITON_INTERPRET=1"):
        choose_backend(network, "triton")
    machine((9, 0), cuda_build=False)
    with pytest.raises(UserError, match="install a CUDA build"):
        choose_backend(network, "triton")
    monkeypatch.setitem(sys.modules, "triton", None)
    with pytest.raises(UserError, match="triton package is not installed"):
        choose_backend(network, "triton")


def test_missing_headers_are_named_before_anything_starts(machine, network, monkeypatch, tmp_path):
    machine((9, 0))
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    with pytest.raises(UserError, match=r"Python\.h.*python3-dev"):
        choose_backend(network, "triton")
    assert choose_backend(network) == "torch"


def test_a_misspelt_backend_gets_the_nearest(network):
    with pytest.raises(UserError, match="did you mean triton"):
        choose_backend(network, "tritn")


def test_without_a_gpu_auto_imports_no_torch_and_torch_needs_no_triton(network):
    program = """if True:
        import logging, pickle, sys
        sys.modules["triton"] = None
        logging.basicConfig(level="INFO", stream=sys.stdout, format="%(message)s")
        from plyground.engines.inference.backends import open_evaluator
        network = pickle.load(sys.stdin.buffer)
        print(open_evaluator(network).name, "torch" in sys.modules)
        print(open_evaluator(network, "torch").name)
    """
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        input=pickle.dumps(network),
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    assert printed.decode().splitlines() == [
        "backend=auto chose cpu: no NVIDIA GPU was found",
        "cpu False",
        "torch",
    ]


def test_auto_falls_back_to_torch_if_the_kernel_does_not_start(network, monkeypatch):
    def fail(network):
        raise OSError("no linker")

    monkeypatch.setattr(backends, "choose_backend", lambda network, backend: "triton")
    monkeypatch.setattr("plyground.engines.inference.triton.backend.TritonEvaluator", fail)
    assert backends.open_evaluator(network).name == "torch"
    with pytest.raises(RunError, match=r"did not start \(OSError: no linker\)"):
        backends.open_evaluator(network, "triton")
