import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def compile_for_gpus():
    """Facts about the machine code of each launch, as `compile_kernel.py` describes them."""

    def compiled(launches):
        printed = subprocess.check_output(
            [sys.executable, Path(__file__).parent / "inference" / "compile_kernel.py"],
            input=pickle.dumps(launches),
            env=os.environ | {"TRITON_INTERPRET": "0"},
        )
        return [json.loads(line) for line in printed.splitlines()]

    return compiled
