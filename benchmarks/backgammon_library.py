"""The time to review 7-point matches at 2-ply, and to add one to a library of 1,000.

The matches are played by bg_net at 0-ply with noise on its values, which gives a club player's PR.
The large library holds copies of their reviews.
"""

import argparse
import itertools
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BackgammonMatch, Position, Stakes
from plyground.engines.backgammon.matches.mat_writer import mat_lines
from plyground.engines.interface import Budget, Player
from plyground.runs.executor import Executor
from plyground.runs.run import Run
from plyground.workflows import library as shelf
from plyground.workflows.backgammon.files import read_match
from plyground.workflows.backgammon.review import MatchReview

NOISE, LARGE = 0.06, 1000


def played(player: Player[Position], seed: int) -> str:
    rules, rng, moves = BackgammonMatch(Stakes(length=7)), random.Random(seed), []
    position = rules.initial()
    while not rules.outcome(position):
        position = rules.chance(position, seed, 0)
        choices = player.analyze(position, Budget(), top=4).choices
        move = max(choices, key=lambda one: rng.gauss(one.value or 0, NOISE)).move
        moves.append((position, move))
        position = rules.play(position, move)
    games = [list(game) for _, game in itertools.groupby(moves, lambda pair: pair[0].game)]
    return "\n".join([*mat_lines(["Ann", "Bob"], games), ""])


def cpu_seconds() -> float:
    """With those of the workers that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), cpu_seconds()
    yield
    print(f"{label:<44}{time.perf_counter() - wall:>8.1f} s{cpu_seconds() - cpu:>8.1f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--workers", type=int, help="every core unless given")
    options, player = parser.parse_args(), BgNet(backend="cpu").start()
    with tempfile.TemporaryDirectory() as name:
        folder, library = Path(name, "matches"), shelf.Library(Path(name, "library.sqlite"))
        folder.mkdir()
        for seed in range(options.matches):
            (folder / f"{seed}.mat").write_text(played(player, seed))
        job = MatchReview(engine=BgNet(ply=2), match=folder, player="Ann", library=library.path)
        with timed(f"{options.matches} matches"), Executor(options.workers) as executor:
            pr = job.run(Run(0, executor=executor)).metrics["pr"].value
        with timed("the same again"):
            job.run(Run(0))
        reviews = [library.review(summary.key) for summary in library.summaries()]
        print(f"{sum(one.moves for one in reviews) / len(reviews):.0f} turns a match, PR {pr:.1f}")
        for number, review in zip(range(len(reviews), LARGE), itertools.cycle(reviews)):
            library.add(review.model_copy(update={"key": str(number)}), course=f"copy {number}.")
        new = [("new.mat", played(player, options.matches).encode())]
        with timed(f"one more in {LARGE:,}, with a player's figures"):
            list(shelf.add_files(library, new, read_match, job.judge))
            shelf.study(library, "backgammon", ["Ann"])
            shelf.problems(library, "backgammon", ["Ann"])


if __name__ == "__main__":
    main()
