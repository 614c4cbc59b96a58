"""The part of `inference.py` that times backgammon's three paths: searches, and whole games.

A search is timed from arrays of boards and dice to arrays of moves and values, copies included.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.search.values import EQUITY
from plyground.engines.backgammon.sources import SelfPlay

from . import searches

TOLERANCE = 0.02  # points; a near-tie on a shortlist can move a value by more than rounding does
CHECKED_TURNS = 20
NETWORK_KERNELS = ("evaluate_boards", "write_rows", "forward")


class Path(NamedTuple):
    label: str
    backend: str
    search: str
    workers: int
    turns: int  # of one batch at 1-ply; a tenth as many at 2-ply
    games: int  # of one batch of self-play


def paths(workers: int, on_gpu: bool, interpreted: bool) -> list[Path]:
    cpu = Path("CPU", "cpu", "host", workers, 60, 125)
    if interpreted:
        return [cpu, Path("device search, interpreted", "cpu", "device", 1, 1, 1)]
    if not on_gpu:
        return [cpu]
    return [
        cpu,
        Path("host search, `triton`", "triton", "host", workers, 256, 2000),
        Path("device search", "triton", "device", 1, 16_384, 20_000),
    ]


def played_turns(net: str | None, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Boards from the engine's own games, with fresh dice, in no order."""
    play, seeds = (
        SelfPlay(games=1, net=net, backend="cpu", search="host").start(),
        itertools.count(),
    )
    boards = np.empty((0, 2, 32), np.uint8)
    while len(boards) < count:
        games = play(list(itertools.islice(seeds, 1 + (count - len(boards)) // 40)))
        boards = np.concatenate([boards, *(game["boards"][:, 0] for game in games)])
    rng = np.random.default_rng(0)
    return rng.permutation(boards)[:count], rng.integers(1, 7, (count, 2), np.uint8)


def best_values(player, boards: np.ndarray, dice: np.ndarray) -> np.ndarray:
    player.new_game(0)  # empties the host's cache, which has met these turns before
    moves = player.search.moves(boards, dice, player.ply, player.root, skip_forced=True)
    return moves.values[moves.starts(), EQUITY]


def start_searches(engine: BgNet, turns: tuple, size: int, worker: int) -> Callable[[], int]:
    player, rng = engine.start(), np.random.default_rng(worker)

    def search() -> int:
        picks = (rng.integers(len(turns[0])) + np.arange(size)) % len(turns[0])
        return len(best_values(player, turns[0][picks], turns[1][picks]))

    return search


def start_games(source: SelfPlay, size: int, worker: int) -> Callable[[], int]:
    """The device's rows stay there, as in training."""
    seeds = itertools.count(worker << 32)
    if source.search == "device":
        from plyground.engines.backgammon.device.training_games import td_rows

        play = partial(td_rows, search=source.engine.start_on_device().search, decay=0.5)
    else:
        play = source.start()

    def games() -> int:
        play(list(itertools.islice(seeds, size)))
        return size

    return games


def network_share(work: Callable[[], int]) -> float:
    """The share of `work`'s wall time that the GPU spends on features and networks."""
    work()
    began = time.perf_counter()
    work()
    seconds = time.perf_counter() - began  # timed apart, since the profiler slows the host
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        work()
    events = (event for event in profile.key_averages() if event.key in NETWORK_KERNELS)
    return sum(event.device_time_total for event in events) / 1e6 / seconds


def measure(net: str | None, chosen: list[Path], seconds: float, on_gpu: bool) -> Iterator[tuple]:
    """Rows of a table: job, path, workers, rate, ratio, worst gap, and the network's share."""
    turns = played_turns(net, max(2000, *(path.turns for path in chosen)))
    checked = [column[: CHECKED_TURNS if on_gpu else 2] for column in turns]
    for job in ("1-ply", "2-ply", "games"):
        baseline = wanted = None
        for path in chosen:
            settings, gap = {"net": net, "backend": path.backend, "search": path.search}, ""
            if job == "games":
                start = partial(start_games, SelfPlay(games=1, **settings), path.games)
            else:
                engine = BgNet(ply=int(job[0]), **settings)
                size = path.turns if engine.ply == 1 else max(1, path.turns // 10)
                start = partial(start_searches, engine, turns, size)
                found = best_values(engine.start(), *checked)
                wanted = found if wanted is None else wanted
                if not (worst := np.abs(found - wanted).max()) <= TOLERANCE:
                    raise SystemExit(f"{path.label} is {worst:.3f} points from the CPU path.")
                gap = f"{worst:.4f}"
            rate = searches.rate(start, path.workers, seconds)
            baseline = baseline or rate
            share = f"{network_share(start(0)):.0%}" if on_gpu and path.search == "device" else ""
            yield (
                f"Backgammon, {job}",
                path.label,
                path.workers,
                f"{rate:,.1f}",
                f"{rate / baseline:.2f}×",
                gap,
                share,
            )
