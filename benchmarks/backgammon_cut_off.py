"""What cutting a rollout's games off gets wrong, and how often its intervals hold the truth.

Each decision is from a game of its own, played by bg_net for money or in a 7-point match. It is
rolled out twice on the same dice: cut off, and to the end. The mean of the games' differences is
the cut-off error plus noise, and the noise's variance is known from those same differences.
"""

import argparse
import random
from collections.abc import Sequence

import numpy as np

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import Backgammon, BackgammonMatch, Position, Stakes
from plyground.engines.backgammon.rollout import BgRollout
from plyground.engines.backgammon.rollout.decision import cut_off_error
from plyground.engines.interface import Budget, Choice, Player

CLOSE, GAMES, Z95 = 0.15, 216, 1.96


def close_decision(player: Player[Position], seed: int) -> tuple[Position, list[Choice]]:
    """With its two best moves. Every fourth is a cube decision, which has none."""
    rules = Backgammon(Stakes()) if seed % 3 == 0 else BackgammonMatch(Stakes(length=7))
    position, found = rules.initial(), []
    while not rules.outcome(position) or not found:
        position = rules.initial() if rules.outcome(position) else position
        position = rules.chance(position, seed, 0)
        best, *others = player.analyze(position, Budget(), top=2).choices
        is_close = others and not best.proven and best.value - others[0].value < CLOSE
        if is_close and bool(position.dice) == bool(seed % 4):
            found.append((position, [best, *others] if position.dice else []))
        position = rules.play(position, best.move)
        seed += 12 * 10**6 * bool(rules.outcome(position))  # new dice, and the same kind
    return random.Random(seed).choice(found)


def report(truncate: int, decisions: Sequence[Sequence[np.ndarray]]) -> None:
    """A decision has its candidates' equities [2, games] when cut off, and at the end."""
    values, gaps = [], []
    for cut, whole in decisions:
        missed = whole - cut
        values += [(missed[n], cut_off_error(truncate, cut[n])) for n in range(2)]
        gaps.append((missed[0] - missed[1], cut_off_error(truncate, *cut)))
    print(f"{'':<8}{'n':>5}{'error':>9}{'allowed':>9}{'noise':>9}{'held':>9}")
    for name, rows in (("values", values), ("gaps", gaps)):
        squares, noise, allowed = np.transpose(
            [(games.mean() ** 2, games.var(ddof=1) / GAMES, error**2) for games, error in rows]
        )
        sizes = np.sqrt([max(0, np.mean(squares - noise)), allowed.mean(), noise.mean()])
        held = np.mean(squares <= Z95**2 * (allowed + noise))
        print(f"{name:<8}{len(rows):>5}{''.join(f'{size:>9.4f}' for size in sizes)}{held:>9.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=60)
    parser.add_argument("--truncate", type=int, default=7)
    options, player, decisions = parser.parse_args(), BgNet(backend="cpu").start(), []
    rollers = [
        BgRollout(games=GAMES, truncate=truncate, stop_z=None, backend="cpu").start()
        for truncate in (options.truncate, None)
    ]
    for seed in range(options.decisions):
        decision = close_decision(player, seed)
        for roller in rollers:
            roller.new_game(seed)
        decisions.append([np.array(one.roll_out(*decision, Budget()).equities) for one in rollers])
    report(options.truncate, decisions)


if __name__ == "__main__":
    main()
