"""gendata on one worker and on two, and with ten times the games, in wall time.

Workers are started and have loaded their code beforehand, which takes about a second.
"""

import tempfile
import time
import tracemalloc
from pathlib import Path

import psutil

from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.sources import AzulPositions
from plyground.runs.executor import Executor
from plyground.runs.run import Run


def seconds(executor: Executor, games: int, nodes: int) -> float:
    source = AzulPositions(games=games, engine=AzulClassic(), nodes=nodes)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        generate(source, Path(folder), Run(0, executor=executor))
        return time.perf_counter() - began


def workers_heap() -> int:
    """The largest resident memory of a worker, less what files back."""
    sizes = (child.memory_info() for child in psutil.Process().children())
    return max(size.rss - getattr(size, "shared", 0) for size in sizes)


def main() -> None:
    with Executor(1) as one, Executor(2) as two:
        for executor in (one, two):
            seconds(executor, 100, 5000)
        pairs = [[seconds(executor, 500, 5000) for executor in (one, two)] for _ in range(2)]
        alone, together = map(min, zip(*pairs, strict=True))
        print(
            f"Games a second at 5,000 nodes: one worker {500 / alone:.1f}, two {500 / together:.1f}"
        )
        print(f"  {alone / together:.2f}x (target: 1.8x)")

        print("Ten times the games, at 1,000 nodes on two workers")
        tracemalloc.start()
        for games in (500, 5000):
            tracemalloc.reset_peak()
            took, peak = seconds(two, games, 1000), tracemalloc.get_traced_memory()[1]
            heaps = f"peak heap {peak / 1e6:.1f} MB, a worker's {workers_heap() / 1e6:.0f} MB"
            print(f"  {games:5,} games: {took:5.1f} s, {heaps}")


if __name__ == "__main__":
    main()
