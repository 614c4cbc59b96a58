"""What `engine.threads` gains at equal wall time, in Azul and a compiled game. It takes 35 s."""

import random
import time
from dataclasses import replace
from typing import Any

import joblib
import numpy as np

from plyground.engines.azul.engines import AzulNet
from plyground.engines.connect_four.engine import ConnectFourNet
from plyground.engines.interface import Budget, Game, Player
from plyground.engines.search.alpha_beta_engine import AlphaBetaEngine

POSITIONS, TIME_MS = 200, 20


def opening(game: Game[Any], seed: int, moves: int) -> Any:
    """A position that no search here solves, so that depths compare."""
    rng, position = random.Random(seed), game.chance(game.initial(), seed, 0)
    for _ in range(moves):
        position = game.play(position, rng.choice(game.moves(position)))
    return position


def timed_search(player: Player[Any], position: Any, time_ms: float) -> tuple[float, ...]:
    """The depth that was finished, the nodes, and the wall time in milliseconds."""
    player.new_game(0)
    began = time.perf_counter()
    found = player.analyze(position, Budget(time_ms=time_ms))
    return found.depth or 0, found.nodes, 1000 * (time.perf_counter() - began)


def compare(engine: AlphaBetaEngine[Any], moves: int) -> None:
    cores = max(2, joblib.cpu_count())
    one, many = engine.start(), replace(engine, threads=cores).start()
    arms = {
        "1 thread": (one, TIME_MS),
        f"{cores} threads": (many, TIME_MS),
        "1 thread, twice as long": (one, 2 * TIME_MS),
    }
    positions = [opening(engine.game, seed, moves) for seed in range(POSITIONS)]
    found = np.array([[timed_search(p, at, ms) for p, ms in arms.values()] for at in positions])
    many.close()
    print(f"{engine.name}, {POSITIONS} positions at {TIME_MS} ms; gains have 95% intervals")
    for index, arm in enumerate(arms):
        depth, nodes, wall_ms = found[:, index].mean(axis=0)
        gains = found[:, index, 0] - found[:, 0, 0]
        error = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
        gain = f" ({gains.mean():+.2f} ± {error:.2f})" if index else ""
        print(
            f"  {arm}: {wall_ms:.1f} ms of wall time, {nodes:,.0f} nodes, depth {depth:.2f}{gain}"
        )


def main() -> None:
    compare(AzulNet(backend="cpu"), moves=1)
    compare(ConnectFourNet(backend="cpu"), moves=4)


if __name__ == "__main__":
    main()
