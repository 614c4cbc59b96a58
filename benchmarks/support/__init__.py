"""Parts of benchmarks. Importing one makes `plyground` this checkout, if it is not installed."""

import importlib.util
import sys
from pathlib import Path

if importlib.util.find_spec("plyground") is None:
    _init = Path(__file__).resolve().parents[2] / "src" / "__init__.py"
    _spec = importlib.util.spec_from_file_location("plyground", _init)
    sys.modules["plyground"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["plyground"])
