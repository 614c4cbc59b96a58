"""Checks the back ends, times batches and whole searches, and prints the tables of docs/gpu.md.

It runs from a checkout, with only torch, triton, numpy, numba, pydantic and safetensors.
"""

import argparse
import itertools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np
import torch
from support import backgammon_searches, searches
from support.script import run_script

from plyground.engines.azul import features as azul
from plyground.engines.azul.engines import AzulNet
from plyground.engines.backgammon import features as backgammon
from plyground.engines.backgammon.game import BACKGAMMON, stacked
from plyground.engines.inference.backends import choose_backend, open_evaluator
from plyground.engines.inference.cpu.processor import instructions
from plyground.engines.inference.evaluator import Evaluator
from plyground.engines.inference.heads import NAMED
from plyground.engines.inference.network import Network
from plyground.engines.inference.torch_backend import TorchEvaluator
from plyground.errors import UserError

MODELS = {
    "azul_128x32": (azul.SCORED, (128, 32), "scalar"),
    "azul_64x16": (azul.SCORED, (64, 16), "scalar"),
    "azul_32x16": (azul.SCORED, (32, 16), "scalar"),
    "backgammon_256x96x32": (backgammon.HANDMADE, (256, 96, 32), "outcomes"),
    "backgammon_512x256x128": (backgammon.HANDMADE, (512, 256, 128), "outcomes"),
}
GPU_ROWS, CPU_ROWS = (2**8, 2**16, 2**22), (2**8, 2**12, 2**16)
SAMPLE_ROWS = 1021  # a prime, so that repeating the sample fills every place in a tile
TOLERANCE = 0.005
SEARCH_TOLERANCE = 0.1  # points
GPU_GAMES = 2048  # workers take turns on a GPU, so Azul's batches must be few and large
REPEATS = 7


def random_network(name: str) -> Network:
    features, hidden, head = MODELS[name]
    rng = np.random.default_rng(0)
    buckets = 1 if features.bucket is None else features.limits[features.bucket] + 1
    sizes = [len(features), *hidden, buckets * NAMED[head].width]
    weights = [rng.normal(0, (2 / i) ** 0.5, (o, i)) for i, o in itertools.pairwise(sizes)]
    weights[0] /= features.typical
    return Network(
        game=features.game,
        features=features.name,
        weights=tuple(w.astype(np.float32) for w in weights),
        biases=tuple(rng.normal(0, 0.3, o).astype(np.float32) for o in sizes[1:]),
        limits=np.array(features.limits, np.uint8),
        head=head,
        bucket=features.bucket,
    )


def sample_rows(name: str) -> np.ndarray:
    """Features of real positions: the CPU path's speed depends on how many are zero."""
    features = MODELS[name][0]
    if features.game == "azul":
        positions = searches.random_play(AzulNet.game, SAMPLE_ROWS)
        return np.concatenate([azul.encode(position, features) for position in positions])
    return backgammon.encode(stacked(searches.random_play(BACKGAMMON, SAMPLE_ROWS))[0])


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def begin_table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    show(*columns)
    print("|---" * len(columns) + "|")


def worst_error(evaluator: Evaluator, sample: np.ndarray, sizes: Sequence[int]) -> float:
    """The largest error of any output over batches of `sizes`, relative to the largest output."""
    wanted, errors = evaluator.network.reference(sample), []
    for size in sizes:
        picks = np.arange(size) % len(sample)
        if evaluator.name == "triton":
            out = torch.full((size, wanted.shape[1]), torch.nan, device=evaluator.device)
            evaluator.forward(torch.from_numpy(sample[picks]).to(evaluator.device), out)
            errors.append(np.abs(out.cpu().numpy() - wanted[picks]).max())
        errors.append(np.abs(evaluator(sample[picks]) - wanted[picks]).max())
    return float(np.max(errors) / np.abs(wanted).max())


def cpu_seconds(*calls: Callable[[], object]) -> list[float]:
    """The median CPU time of each call. They take turns, so that they meet the same noise."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(REPEATS):
        for call, found in zip(calls, times, strict=True):
            start, count = time.process_time(), 0
            while (spent := time.process_time() - start) < 0.02:
                call()
                count += 1
            found.append(spent / count)
    return [statistics.median(found) for found in times]


def gpu_seconds(calls: Sequence[Callable[[], object]]) -> float:
    """The median time of a call, launch included, when they follow each other without a pause."""

    def each(count: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda.synchronize()
        start.record()
        for call in itertools.islice(itertools.cycle(calls), count):
            call()
        end.record()
        end.synchronize()
        return start.elapsed_time(end) / 1000 / count

    each(len(calls) + 2)
    count = max(len(calls), math.ceil(0.02 / each(len(calls))))
    return statistics.median(each(count) for _ in range(REPEATS))


def graph_seconds(calls: Sequence[Callable[[], object]]) -> float:
    """The same from CUDA graphs. Each input has its own, so that none is copied into place."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            calls[0]()
    torch.cuda.synchronize()
    graphs, pool = [torch.cuda.CUDAGraph() for _ in calls], torch.cuda.graph_pool_handle()
    for graph, call in zip(graphs, calls, strict=True):
        with torch.cuda.graph(graph, pool=pool):
            call()
    return gpu_seconds([graph.replay for graph in graphs])


def ceilings() -> tuple[float, float]:
    """This GPU's bytes a second, read and written, and its float16 operations a second."""
    source = torch.randint(256, (2**29,), dtype=torch.uint8, device="cuda")
    matrix = torch.randn(8192, 8192, dtype=torch.float16, device="cuda")
    copy = gpu_seconds([partial(torch.empty_like(source).copy_, source)])
    return 2 * len(source) / copy, 2 * len(matrix) ** 3 / gpu_seconds([lambda: matrix @ matrix])


def time_on_gpu(name: str, kernel, sample: np.ndarray, sizes: Sequence[int], rates: tuple) -> None:
    network, device = kernel.network, kernel.device
    eager = TorchEvaluator(network, dtype=torch.float16).forward
    row_bytes = sample.shape[1] + 4 * network.outputs
    row_floor = max(row_bytes / rates[0], 2 * sum(w.size for w in network.weights) / rates[1])
    cache_bytes = torch.cuda.get_device_properties(device).L2_cache_size
    for size in sizes:
        sets = min(16, math.ceil(3 * cache_bytes / (size * row_bytes)))
        picks = torch.randint(len(sample), (sets, size), device=device)
        inputs = [torch.from_numpy(sample).to(device)[chosen] for chosen in picks]
        torch.compiler.reset()
        compiled = torch.compile(eager, dynamic=False, fullgraph=True)
        ours, theirs, fused = (
            [partial(forward, rows) for rows in inputs]
            for forward in (kernel.forward, eager, compiled)
        )
        times = gpu_seconds(ours), gpu_seconds(theirs), graph_seconds(ours), graph_seconds(fused)
        ratios = f"{times[1] / times[0]:.1f}×", f"{times[3] / times[2]:.1f}×"
        share = f"{size * row_floor / times[2]:.0%}"
        show(f"`{name}`", f"{size:,}", f"{1e6 * times[2]:,.1f}", *ratios, share)


def speed_ups_on_cpu(simd: Evaluator, sample: np.ndarray, sizes: Sequence[int]) -> Iterator[str]:
    eager = TorchEvaluator(simd.network, on_gpu=False)
    for size in sizes:
        rows = sample[np.arange(size) % len(sample)]
        ours, theirs = cpu_seconds(partial(simd, rows), partial(eager, rows))
        yield f"{theirs / ours:.1f}×"


def check_and_time_batches(args: argparse.Namespace, backends: list[str], on_gpu: bool) -> None:
    samples = {name: sample_rows(name) for name in args.models}
    opened = {n: {b: open_evaluator(random_network(n), b) for b in backends} for n in samples}
    sizes = [1, SAMPLE_ROWS, *([2**16 - 1, 2**20 + 1] if on_gpu else [])]
    timed = CPU_ROWS if on_gpu else args.rows or CPU_ROWS
    columns = [f"Error, `{b}`" for b in backends] + [f"`cpu` over torch, {n:,} rows" for n in timed]
    begin_table("Errors, and the CPU path", "Model", *columns)
    for name, sample in samples.items():
        errors = [worst_error(evaluator, sample, sizes) for evaluator in opened[name].values()]
        speed_ups = speed_ups_on_cpu(opened[name]["cpu"], sample, timed)
        show(f"`{name}`", *(f"{error:.1e}" for error in errors), *speed_ups)
        if not all(error <= TOLERANCE for error in errors):
            sys.exit(f"A back end's error is above {TOLERANCE}, so nothing more is timed.")
    if on_gpu:
        rates = ceilings()
        columns = "Model", "Rows", "Kernel, µs", "Over eager", "Over compiled"
        begin_table("Batches on the GPU", *columns, "Of the floor's rate")
        for name, sample in samples.items():
            time_on_gpu(name, opened[name]["triton"], sample, args.rows or GPU_ROWS, rates)
        print(f"\nThe floor is at {rates[0] / 1e9:,.0f} GB/s and {rates[1] / 1e12:.0f} TFLOP/s.")


def time_azul(args: argparse.Namespace, on_gpu: bool) -> None:
    alpha_beta = AzulNet(net=args.azul_net, backend="cpu", depth=3)
    alpha_beta.start()  # compiles once, rather than in every worker
    baseline = searches.rate(
        partial(searches.start_searches, alpha_beta), args.workers, args.seconds
    )
    show("Azul, 3 plies", "CPU", args.workers, f"{baseline:,.0f}", "1.00×", "", "")
    others = [("cpu", args.workers), ("torch", args.workers)]
    if on_gpu:
        others += [("triton", workers) for workers in sorted({1, args.workers})]
    for backend, workers in others:
        engine = replace(alpha_beta, batch=GPU_GAMES if on_gpu and backend != "cpu" else 256)
        gap = searches.shortfall(engine, backend, 20)
        if gap > SEARCH_TOLERANCE:
            sys.exit(f"Azul on {backend} is {gap:.3f} points from the CPU path.")
        start = partial(searches.start_searches, replace(engine, backend=backend))
        rate = searches.rate(start, workers, args.seconds)
        figures = f"{rate:,.0f}", f"{rate / baseline:.2f}×", f"{gap:.4f}", ""
        show("Azul, 3 plies", f"batched, `{backend}`", workers, *figures)


def time_backgammon(args: argparse.Namespace, on_gpu: bool, interpreted: bool) -> None:
    paths = backgammon_searches.paths(args.workers, on_gpu, interpreted)
    for row in backgammon_searches.measure(args.backgammon_net, paths, args.seconds, on_gpu):
        show(*row)


def main() -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["batches", "searches", "azul", "backgammon"])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--rows", nargs="+", type=int, help="the batch sizes to time")
    parser.add_argument("--workers", type=int, default=cores, help="for searches; default: all")
    parser.add_argument("--seconds", type=float, default=3, help="for each search (default: 3)")
    parser.add_argument("--azul-net", help="for searches; default: the shipped network")
    parser.add_argument("--backgammon-net", help="for searches; default: the shipped network")
    args = parser.parse_args()
    if min(args.workers, args.seconds, *args.rows or ()) <= 0:
        parser.error("--rows, --workers and --seconds must be above 0")
    os.environ["OMP_NUM_THREADS"] = "1"  # for the workers
    torch.set_num_threads(1)

    backends, network = ["cpu", "torch"], random_network(args.models[0])
    on_gpu = choose_backend(network) == "triton"
    print(f"torch {torch.__version__}, {cores} cores, {instructions()}")
    try:
        backends.append(choose_backend(network, "triton"))
        place = torch.cuda.get_device_name() if on_gpu else "its interpreter, so no GPU figures"
        print(f"Triton {version('triton')} on {place}")
    except UserError as error:
        print(f"No GPU figures. {error}")
    if args.only in (None, "batches"):
        check_and_time_batches(args, backends, on_gpu)
    if args.only != "batches":
        columns = "Search", "Path", "Workers", "A second", "Over the CPU"
        begin_table("Whole searches", *columns, "Worst gap, points", "In the network")
    if args.only in (None, "searches", "azul"):
        time_azul(args, on_gpu)
    if args.only in (None, "searches", "backgammon"):
        time_backgammon(args, on_gpu, interpreted="triton" in backends and not on_gpu)


if __name__ == "__main__":
    run_script(main)
