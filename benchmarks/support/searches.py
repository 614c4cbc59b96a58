"""The part of `inference.py` that times whole searches, in worker processes as an arena does."""

import itertools
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from plyground.engines.interface import Budget, Engine, Game

Start = Callable[[int], Callable[[], int]]
"""From a worker's number, the function that does one batch and gives its size."""


def random_play(game: Game, count: int, seed: int = 0) -> list:
    """So many positions, each with a move to make, from games of random moves."""
    rng, positions = np.random.default_rng(seed), []
    while len(positions) < count:
        position, luck, turn = game.initial(), int(rng.integers(2**31)), 0
        while game.outcome(position) is None and turn < 60:  # random games go on for too long
            positions.append(game.chance(position, luck, turn))
            moves = game.moves(positions[-1])
            position, turn = game.play(positions[-1], moves[rng.integers(len(moves))]), turn + 1
    return positions[:count]


def start_searches(engine: Engine, worker: int) -> Callable[[], int]:
    size, player = max(engine.batch_size, 60), engine.start()
    # Enough that a search has left every cache before it comes round again.
    batches = itertools.cycle([random_play(engine.game, size, 4 * worker + n) for n in range(4)])

    def search() -> int:
        player.new_game(worker)
        return len(player.analyze_many(next(batches), Budget()))

    return search


def _units_a_second(start: Start, worker: int, seconds: float, barrier) -> float:
    try:
        work = start(worker)
        work()  # compiles what is left to compile
    finally:  # the others must not wait for ever on one that failed
        barrier.wait()
    began, units, spent = time.perf_counter(), 0, 0.0
    while spent < seconds:
        units += work()
        spent = time.perf_counter() - began
    return units / spent


def rate(start: Start, workers: int, seconds: float) -> float:
    """Units a second of wall time, with all workers at work together."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(workers, context) as pool:
        barrier = manager.Barrier(workers)
        jobs = [pool.submit(_units_a_second, start, i, seconds, barrier) for i in range(workers)]
        return sum(job.result() for job in jobs)


def shortfall(engine: Engine, backend: str, count: int) -> float:
    """The most that `backend`'s best value differs from the CPU path's, in the game's points."""
    positions = random_play(engine.game, 60 * count)[::61]
    found, wanted = (
        [a.choices[0].value for a in one.start().analyze_many(positions, Budget())]
        for one in (replace(engine, backend=backend), engine)
    )
    return float(np.abs(np.subtract(found, wanted)).max())
