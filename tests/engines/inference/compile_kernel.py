"""Compiles the kernel for GPUs that are not there. A program, as the tests run the interpreter.

Reads a pickled list of (shape, blocks, compute capability) and prints a JSON line for each.
"""

import json
import pickle
import re
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

from plyground.engines.inference.triton.kernel import forward


def compiled(shape, blocks, capability, count):
    """Goes through Triton's own dispatch, so that arguments are specialised as in a launch."""
    driver = SimpleNamespace(
        get_current_device=lambda: capability,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    triton.runtime.driver.set_active(driver)
    weights, biases = (
        (triton.MockTensor(dtype),) * len(shape.WIDTHS) for dtype in (tl.float16, tl.float32)
    )
    rows, out = triton.MockTensor(tl.uint8), triton.MockTensor(tl.float32)
    arguments = rows, out, count, weights, biases, 1.0, shape, blocks.rows, blocks.resident
    options = {"num_warps": blocks.warps, "num_stages": blocks.stages, "enable_fp_fusion": True}
    return forward.warmup(*arguments, grid=(1,), **options)


def stack_bytes(kernel):
    with tempfile.NamedTemporaryFile() as cubin:
        cubin.write(kernel.asm["cubin"])
        cubin.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", cubin.name]
        return int(re.search(r"STACK:(\d+)", subprocess.check_output(command, text=True))[1])


for case in pickle.load(sys.stdin.buffer):
    kernel = compiled(*case, count=0)
    facts = {
        "shared": kernel.metadata.shared,
        "stack": stack_bytes(kernel),
        "recompiled": any(compiled(*case, n) is not kernel for n in (1, 17, 2**22)),
        "ptx": kernel.asm["ptx"],
    }
    print(json.dumps(facts))
