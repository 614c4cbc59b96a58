"""The kernel on every model in conf/: what it computes, and what it compiles to."""

import os
import re
from importlib import resources

import numpy as np
import pytest
from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

import plyground.commands.composing  # noqa: F401 (registers the configs' resolver)
from plyground.commands.objects import instantiate
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.inference.backends import has_nvidia_gpu
from plyground.engines.inference.triton.layout import UnfitError, candidates, shape_of

TritonEvaluator = pytest.importorskip("plyground.engines.inference.triton.backend").TritonEvaluator
assembler = pytest.importorskip("plyground.engines.inference.triton.assembler")
MODELS = sorted(
    file.name.removesuffix(".yaml")
    for file in (resources.files("plyground.conf") / "model").iterdir()
    if file.name.endswith(".yaml")
)
SHARED_BYTES = {80: 163 * 2**10, 90: 227 * 2**10}  # the most that a program may have


@pytest.fixture(scope="module", params=MODELS)
def network(request, random_network):
    with initialize_config_module("plyground.conf", version_base="1.3"):
        config = compose("train", [f"model={request.param}", "game=connect_four"])
    model = instantiate(OmegaConf.to_container(config.model, resolve=True))
    if model.architecture is not None:
        pytest.skip("torch runs a module")
    made = random_network(model.feature_set, model.hidden, getattr(model, "head", "scalar"))
    try:
        shape_of(made)
    except UnfitError as error:
        pytest.skip(f"torch runs it: {error}")
    return made


def test_it_matches_float64(network):
    rng, limits = np.random.default_rng(0), np.minimum(network.limits, 60)
    rows = rng.integers(0, limits, (131, len(limits)), np.uint8, endpoint=True)
    blocks = candidates(shape_of(network), SHARED_BYTES[80])[0]
    evaluator = TritonEvaluator(network, blocks=None if has_nvidia_gpu() else blocks)
    wanted = network.reference(rows)
    assert np.linalg.norm(evaluator(rows) - wanted) < 3e-3 * np.linalg.norm(wanted)


def launch_of(shape, blocks, gpu):
    weights, biases = ((np.dtype(kind),) * len(shape.WIDTHS) for kind in ("f2", "f4"))
    tensors = np.dtype("u1"), np.dtype("f4"), 0, weights, biases
    options = {"num_warps": blocks.warps, "num_stages": blocks.stages, "enable_fp_fusion": True}
    arguments = *tensors, 1.0, shape, blocks.rows, blocks.resident
    return "plyground.engines.inference.triton.kernel", "forward", arguments, options, gpu


@pytest.fixture
def compiled(compile_for_gpus):
    return lambda cases: zip(cases, compile_for_gpus([launch_of(*c) for c in cases]), strict=True)


def check_machine_code(shape, compiled, spilled_bytes, in_full):
    """Unless `in_full`, only the H100's first choice: each case takes seconds."""
    cases = [(shape, b, gpu) for gpu, room in SHARED_BYTES.items() for b in candidates(shape, room)]
    assert {gpu for *_, gpu in cases} == set(SHARED_BYTES)
    if not (in_full or os.environ.get("PLYGROUND_EVERY_KERNEL")):
        cases = [case for case in cases if case[2] == 90][:1]
    for (_, blocks, gpu), kernel in compiled(cases):
        case, is_safe = f"{blocks} on sm_{gpu}", blocks.resident or not assembler.has_faulty_wgmma()
        uses_wgmma = gpu == 90 and blocks.rows >= 64 and is_safe
        assert ("wgmma.mma_async" in kernel["ptx"]) == uses_wgmma, case
        assert uses_wgmma or "mma.sync.aligned.m16n8k16" in kernel["ptx"], case
        assert kernel["shared"] <= SHARED_BYTES[gpu], case
        assert kernel["stack"] <= spilled_bytes, f"{case} spills registers"
        assert not kernel["recompiled"], case
        if blocks.stages > 1:
            wide_copy = rf"cp\.async\.c[ag]\.shared\.global .*, {shape.ALIGN:#x}\b"
            assert re.search(wide_copy, kernel["ptx"]), case


def test_the_large_backgammon_network_compiles_to_large_tiles(random_network, compiled):
    shape = shape_of(random_network(HANDMADE, (512, 256, 128), "outcomes"))
    assert candidates(shape, SHARED_BYTES[90])[0].rows == 128
    check_machine_code(shape, compiled, 0 if assembler.has_faulty_wgmma() else 64, in_full=True)


def test_it_compiles_to_matrix_instructions_and_fits(network, compiled):
    check_machine_code(shape_of(network), compiled, 256, in_full=network.hidden == (32, 16))
