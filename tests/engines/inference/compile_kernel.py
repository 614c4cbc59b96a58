"""Compiles kernels for GPUs that are not there. A program, as the tests run the interpreter.

Reads a pickled list of (module, kernel, arguments, options, compute capability) and prints a JSON
line for each. Among the arguments, a NumPy dtype stands for a tensor.
"""

import importlib
import json
import pickle
import re
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

from plyground.engines.inference.triton.assembler import safe_assembly


def with_mock_tensors(argument):
    if isinstance(argument, tuple):
        return tuple(map(with_mock_tensors, argument))
    if isinstance(argument, np.dtype):
        return triton.MockTensor(getattr(tl, argument.name))
    return argument


def compiled(kernel, arguments, options, capability):
    """Goes through Triton's own dispatch, so that arguments are specialised as in a launch."""
    driver = SimpleNamespace(
        get_current_device=lambda: capability,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    triton.runtime.driver.set_active(driver)
    resident = dict(zip(kernel.arg_names, arguments, strict=True)).get("RESIDENT")
    with safe_assembly(streams=not resident):
        return kernel.warmup(*with_mock_tensors(arguments), grid=(1,), **options)


def resources(code):
    with tempfile.NamedTemporaryFile() as cubin:
        cubin.write(code.asm["cubin"])
        cubin.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", cubin.name]
        usage = re.search(r"REG:(\d+) STACK:(\d+)", subprocess.check_output(command, text=True))
    return {"registers": int(usage[1]), "stack": int(usage[2]), "shared": code.metadata.shared}


for module, name, arguments, options, capability in pickle.load(sys.stdin.buffer):
    kernel = getattr(importlib.import_module(module), name)
    code, at = compiled(kernel, arguments, options, capability), kernel.arg_names.index("count")
    resized = [(*arguments[:at], count, *arguments[at + 1 :]) for count in (1, 17, 2**22)]
    recompiled = any(compiled(kernel, other, options, capability) is not code for other in resized)
    print(
        json.dumps({**resources(code), "recompiled": recompiled, "ptx": code.asm["ptx"]}),
        flush=True,
    )
