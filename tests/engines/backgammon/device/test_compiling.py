"""Every kernel compiles for the A100 and the H100, with the arguments that it is launched with."""

from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pytest
import torch

from plyground.engines.backgammon.device import kernels, moves, network, ranking, runtime
from plyground.engines.backgammon.device.boards import starting_boards
from plyground.engines.backgammon.device.search import DeviceSearch
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import BOARD_ONLY, HANDMADE
from plyground.engines.backgammon.search.picker import Shortlist
from plyground.engines.inference.triton.assembler import has_faulty_wgmma

SHARED_BYTES = 99 * 2**10  # the most that the smallest GPUs give a program


def without_data(argument):
    if isinstance(argument, tuple):
        return tuple(map(without_data, argument))
    if isinstance(argument, torch.Tensor):
        return np.dtype(str(argument.dtype).removeprefix("torch."))
    return argument


@pytest.fixture
def launches(monkeypatch):
    """Records the launches that compile differently: (module, kernel, arguments, options)."""
    recorded = {}

    def launch(kernel, block, *arguments):
        described = *without_data(arguments), block.items
        key = repr((kernel.fn.__name__, [one for one in described if type(one) is not int], block))
        recorded[key] = kernel.fn.__module__, kernel.fn.__name__, described, block.options
        runtime.launch(kernel, block, *arguments)

    for module in (moves, network, ranking):
        monkeypatch.setattr(module, "launch", launch)
    return recorded.values()


def test_every_kernel_compiles_without_spills(launches, random_network, compile_for_gpus):
    large = random_network(HANDMADE, (512, 256, 128), "outcomes")
    picker = random_network(BOARD_ONLY, (128, 32), "outcomes"), Shortlist(2, 0.1)
    boards, roll = starting_boards(1), runtime.send(np.array([[3, 1]], np.uint8))
    DeviceSearch(large, picker=picker).moves(boards, roll, prune=True)
    shipped = BgNet(backend="cpu")
    released = random_network(HANDMADE, (256, 96, 32), "outcomes")
    for other in filter(None, (released, shipped.network, shipped.picker_network)):
        network.OneKernel(other).outputs(boards)
    network.encode(boards, HANDMADE)

    modules = [
        import_module(f"{kernels.__name__}.{m.name}") for m in iter_modules(kernels.__path__)
    ]
    kind = type(network.evaluate_boards)
    known = {f for m in modules for f in vars(m).values() if isinstance(f, kind)}
    wanted = {one.fn.__name__ for one in known if one.arg_names[:1] == ["count"]}
    assert {name for _, name, *_ in launches} == wanted

    cases, spills = [(*launch, gpu) for launch in launches for gpu in (80, 90)], []
    for (_, name, arguments, _, gpu), code in zip(cases, compile_for_gpus(cases), strict=True):
        case = f"{name}{arguments[-3:]} on sm_{gpu}"
        spills += [f"{case} spills {code['stack']} bytes"] * (code["stack"] > 0)
        assert code["shared"] <= SHARED_BYTES and not code["recompiled"], case
        if name == "evaluate_boards":
            uses_wgmma = gpu == 90 and arguments[-1] >= 64 and not has_faulty_wgmma()
            assert ("wgmma.mma_async" in code["ptx"]) == uses_wgmma, case
            assert uses_wgmma or "mma.sync" in code["ptx"], case
    assert not spills
