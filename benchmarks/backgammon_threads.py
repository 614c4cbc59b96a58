"""What `engine.threads` gains in backgammon: the wall time of the same 3-ply searches."""

import time

import joblib
from backgammon import decisions, self_play

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.interface import Budget

POSITIONS = 40


def main() -> None:
    cores = max(2, joblib.cpu_count())
    players = {n: BgNet(ply=3, backend="cpu", threads=n).start() for n in (1, cores)}
    first, *positions = decisions(self_play(20), POSITIONS + 1)
    seconds = dict.fromkeys(players, 0.0)
    players[cores].analyze(first, Budget())  # sets up the other threads' networks
    for position in positions:
        for threads, player in players.items():
            began = time.perf_counter()
            player.analyze(position, Budget())
            seconds[threads] += time.perf_counter() - began
    for threads, total in seconds.items():
        each, gain = 1000 * total / POSITIONS, seconds[1] / total
        print(f"threads={threads}: {each:.0f} ms a move at 3-ply, {gain:.2f}×")


if __name__ == "__main__":
    main()
