"""bg_net beside gnubg-nn, on one core: evaluations a second, and the time a move at each ply.

Both get the same boards from self-play, each once, so that neither answers from its cache. They
take turns on short stretches, so that a busy machine slows both alike. The last rows set bg_net's
cubeful search beside its cubeless one. gnubg-nn is not the GNU Backgammon program, which is faster.
With `--against`, it times 2-ply decisions beside a git revision and its own networks instead.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from support.script import run_script

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import encode
from plyground.engines.backgammon.game import Position, Stakes, stacked
from plyground.engines.backgammon.gnubg import GnubgSearch, library_boards
from plyground.engines.backgammon.rules.moves import legal_results
from plyground.engines.backgammon.sources import SelfPlay
from plyground.engines.external.revision import AtRevision
from plyground.engines.inference.cpu.processor import instructions
from plyground.engines.interface import Budget

STRETCHES = 20
BOARDS = 20_000
MOVES = {0: 4000, 1: 400, 2: 100}
STAKES = {"money": Stakes(), "5-away, 3-away": Stakes(length=7, score=(2, 4))}


def self_play(games: int) -> np.ndarray:
    """Distinct boards in a shuffled order. Bear-offs are left out: both engines look those up."""
    rows = SelfPlay(games=games, backend="cpu").start()(range(games))
    boards = np.unique(np.concatenate([game["boards"][:, 0] for game in rows]), axis=0)
    return np.random.default_rng(0).permutation(boards)


def seconds_each(*entrants: tuple[Callable[[Any], object], Sequence[Any]]) -> list[float]:
    """Each entrant's CPU time for one of its items. Its function takes a stretch of them."""
    totals = [0.0] * len(entrants)
    for stretch in range(STRETCHES):
        for number, (work, items) in enumerate(entrants):
            part = items[
                len(items) * stretch // STRETCHES : len(items) * (stretch + 1) // STRETCHES
            ]
            began = time.thread_time()
            work(part)
            totals[number] += (time.thread_time() - began) / len(items)
    return totals


def evaluations(engine: BgNet, library: Any, boards: np.ndarray) -> list[float]:
    evaluator = engine.start().search.evaluator
    evaluator(encode(boards[:1]))
    return seconds_each(
        (lambda part: evaluator(encode(part)), boards),
        (lambda part: [library.probabilities(board, 0) for board in part], library_boards(boards)),
    )


def moves(engine: BgNet, library: Any, positions: list[Position]) -> list[float]:
    """Ours includes writing the move's text; the library is called bare."""
    analyze = partial(engine.start().analyze, budget=Budget())
    boards, dice = stacked(positions)
    jobs = list(zip(library_boards(boards), *dice.T.tolist(), strict=True))
    return seconds_each(
        (lambda part: [analyze(position) for position in part], positions),
        (lambda part: [library.best_move(*job, n=engine.ply) for job in part], jobs),
    )


def with_cube(engine: BgNet, positions: list[Position]) -> list[float]:
    """Cubeless, and then at each of `STAKES`. Each has a player, and so a cache, of its own."""

    def entrant(stakes: Stakes | None) -> tuple[Callable[[Any], object], list[Position]]:
        analyze = partial(engine.start().analyze, budget=Budget())
        staked = [replace(position, stakes=stakes) for position in positions]
        return lambda part: [analyze(position) for position in part], staked

    return seconds_each(*map(entrant, [None, *STAKES.values()]))


def against_revision(engine: BgNet, ref: str, positions: list[Position]) -> None:
    """Each player times its own searches, so the other one's pipe costs it nothing."""
    players = engine.start(), AtRevision(BgNet(backend="cpu", ply=2), "--against", ref, ()).start()
    totals = np.zeros(2)
    for player in players:
        player.analyze(positions[-1], Budget())  # compiles what is left to compile
    for stretch in np.array_split(np.arange(len(positions) - 1), STRETCHES):
        for number, player in enumerate(players):
            began = player.seconds()
            for index in stretch:
                player.analyze(positions[index], Budget())
            totals[number] += player.seconds() - began
    players[1].close()
    ours, theirs = 1000 * totals / (len(positions) - 1)
    print(f"ms a move at 2-ply: {ours:.2f}, and {theirs:.2f} at {ref}: {ours / theirs:.2f} of it")


def decisions(boards: np.ndarray, count: int) -> list[Position]:
    """Boards with dice that give a choice."""
    dice = map(tuple, np.random.default_rng(count).integers(1, 7, (2 * count, 2)).tolist())
    rolled = [Position(board.tobytes(), roll) for board, roll in zip(boards, dice, strict=False)]
    return [one for one in rolled if len(legal_results(one.board, one.roll()).plays) > 1][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--net", type=Path, help="a network file (default: the shipped one)")
    parser.add_argument("--quick", action="store_true", help="a fifth of the work")
    parser.add_argument("--against", metavar="REF", help="a git revision of this repository")
    options = parser.parse_args()
    share = 5 if options.quick else 1
    engines = {ply: BgNet(net=options.net, backend="cpu", ply=ply) for ply in MOVES}
    boards = self_play(900 // share)
    print(f"bg_net uses {instructions()}")
    if options.against:
        return against_revision(engines[2], options.against, decisions(boards, 1000 // share))
    library = GnubgSearch().library

    print(f"{'backgammon, one core':<24}{'bg_net':>12}{'gnubg-nn':>12}{'speed-up':>10}")
    ours, theirs = evaluations(engines[0], library, boards[: BOARDS // share])
    print(
        f"{'evaluations a second':<24}{1 / ours:>12,.0f}{1 / theirs:>12,.0f}{theirs / ours:>9.1f}×"
    )
    unseen = boards[BOARDS // share :]
    for ply, count in MOVES.items():
        ours, theirs = moves(engines[ply], library, decisions(unseen, count // share))
        unseen, label = unseen[2 * count // share :], f"ms a move at {ply}-ply"
        print(f"{label:<24}{1000 * ours:>12.3f}{1000 * theirs:>12.3f}{theirs / ours:>9.1f}×")

    print(f"\n{'ms a move at 2-ply':<24}{'cubeful':>12}{'cubeless':>12}{'cost':>10}")
    cubeless, *cubeful = with_cube(engines[2], decisions(unseen, MOVES[2] // share))
    for label, ours in zip(STAKES, cubeful, strict=True):
        print(f"{label:<24}{1000 * ours:>12.3f}{1000 * cubeless:>12.3f}{ours / cubeless:>9.2f}×")


if __name__ == "__main__":
    run_script(main)
