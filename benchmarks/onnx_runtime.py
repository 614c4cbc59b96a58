"""The CPU back end beside ONNX Runtime, on the shipped backgammon network and one thread.

Each takes batches of 256 rows from self-play: in the order in which a search meets them, with
siblings together, and shuffled. ONNX Runtime gets the exported network in float32, and as its own
tools quantise it to int8. The error is the mean one in points, against the same file in float64.
"""

import argparse
import logging
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from llvmlite import binding
from onnxruntime import quantization
from support.cpu_time import nanoseconds_each
from support.script import run_script

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import encode
from plyground.engines.backgammon.sources import best_results
from plyground.engines.backgammon.training_games import sibling_groups
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.inference.cpu.processor import instructions
from plyground.engines.inference.export.onnx_model import onnx_model
from plyground.engines.inference.network import Network

BATCH, BATCHES = 256, 40
Evaluate = Callable[[np.ndarray], np.ndarray]


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, rows: np.ndarray) -> None:
        self._feeds = iter([{"features": rows}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def session_of(path: Path) -> Evaluate:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda rows: session.run(None, {"features": rows})[0]


def sessions(network: Network, rows: np.ndarray) -> dict[str, Evaluate]:
    logging.disable(logging.WARNING)  # its tools give general advice on every call
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, name) for name in ("float32", "int8, dynamic", "int8, static")}
        plain, dynamic, static = paths.values()
        plain.write_bytes(onnx_model(network))
        quantization.quantize_dynamic(plain, dynamic, per_channel=True)
        quantization.quantize_static(
            plain,
            static,
            Calibration(rows),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Gemm", "Clip"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
        )
        return {f"ONNX Runtime, {name}": session_of(path) for name, path in paths.items()}


def evaluate_all(evaluate: Evaluate, rows: np.ndarray) -> int:
    for batch in np.split(rows, BATCHES):
        evaluate(batch)
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--net", type=Path, help="a network file (default: the shipped one)")
    search = BgNet(net=parser.parse_args().net, backend="cpu").start().search
    groups = np.concatenate(sibling_groups(range(100), partial(best_results, search), 4, 0.1))
    rows = encode(groups).reshape(-1, len(search.evaluator.network.limits))[: BATCH * BATCHES]
    network, shuffled = search.evaluator.network, np.random.default_rng(0).permutation(rows)
    entrants = {"backend=cpu, int8": search.evaluator} if network.int8 else {}
    entrants["backend=cpu, int16"] = CpuEvaluator(replace(network, int8=False))
    entrants |= sessions(network, shuffled[:2000])
    print(f"{binding.get_host_cpu_name()}; we use {instructions()}")
    print(f"ONNX Runtime {onnxruntime.__version__}; µs a row, and as a multiple of the first")
    print(f"{'':<30}{'siblings':>16}{'shuffled':>16}{'error':>10}")
    times = [
        nanoseconds_each(*(partial(evaluate_all, each, order) for each in entrants.values()))
        for order in (rows, shuffled)
    ]
    truth = network.reference(rows)[:, 0]
    for index, (name, evaluate) in enumerate(entrants.items()):
        cells = [f"{ns[index] / 1000:9.2f} {ns[index] / ns[0]:5.2f}×" for ns in times]
        print(f"{name:<30}{''.join(cells)}{np.abs(evaluate(rows)[:, 0] - truth).mean():10.5f}")


if __name__ == "__main__":
    run_script(main)
