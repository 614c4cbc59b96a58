"""How much of 2-ply's error `bg_expert` removes, judged by long rollouts of fresh decisions.

Each decision is cubeless and from a game of its own. The judge plays to the end, on other dice than
the expert's. Its own noise adds to both errors, and not to their difference.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from support.script import run_script

from plyground.arenas.stats.intervals import mean
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.expert import BgExpert
from plyground.engines.backgammon.game import BACKGAMMON, Position
from plyground.engines.backgammon.rollout import BgRollout
from plyground.engines.backgammon.rules.board import BAR
from plyground.engines.interface import Budget

CANDIDATES, MARGIN = 4, 0.03


def decisions() -> Iterator[Position]:
    """One turn with contact and a choice from each game of 0-ply self-play."""
    player = BgNet(ply=0, backend="cpu").start()
    for seed in count():
        position, turns = BACKGAMMON.initial(), []
        while not position.is_over:
            position = BACKGAMMON.chance(position, seed, len(turns))
            turns.append(position)
            position = BACKGAMMON.play(position, player.analyze(position, Budget()).choices[0].move)
        open_turns = [t for t in turns if has_contact(t) and len(BACKGAMMON.moves(t)) > 1]
        yield open_turns[np.random.default_rng(seed).integers(len(open_turns))]


def has_contact(position: Position) -> bool:
    return sum(np.flatnonzero(side).max() for side in position.board) > BAR


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=250)
    parser.add_argument("--games", type=int, default=1296, help="of the judge, for each move")
    options = parser.parse_args()
    searcher, expert = BgNet(ply=2, backend="cpu").start(), BgExpert().start()
    judge = BgRollout(games=options.games, stop_z=3, backend="cpu").start()
    errors, seconds = np.zeros((options.decisions, 2)), 0.0
    for index, position in enumerate(islice(decisions(), options.decisions)):
        expert.new_game(2 * index)
        judge.new_game(2 * index + 1)
        listed, began = (
            searcher.analyze(position, Budget(), CANDIDATES).choices,
            time.process_time(),
        )
        picks = listed[0], expert.analyze(position, Budget()).choices[0]
        seconds += time.process_time() - began
        close = [one for one in listed if listed[0].value - one.value <= MARGIN]
        if len(moves := {one.move: one for one in (*close, *picks)}) > 1:
            rolled = judge.roll_out(position, [*moves.values()], Budget()).analysis(0).choices
            values = {one.move: one.value for one in rolled}
            errors[index] = [max(values.values()) - values[pick.move] for pick in picks]
    rows = {"2-ply": errors[:, 0], "bg_expert": errors[:, 1], "gain": errors[:, 0] - errors[:, 1]}
    for name, lost in rows.items():
        print("{:<10} PR {} ({})".format(name, *mean(500 * lost).cells()))
    print(f"bg_expert takes {seconds / options.decisions:.2f} s a decision")


if __name__ == "__main__":
    run_script(main)
