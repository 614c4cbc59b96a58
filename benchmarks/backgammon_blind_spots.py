"""bg_net where networks tend to be blind: with a full prime in the outfield, and in back games.

The prime stands on six points from LOW, with three spares behind it. One checker of the other side
is on the bar, and the other fourteen are on its ace and deuce points. Both sides play at 2-ply.
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np
from support.script import run_script

from plyground.arenas.stats.intervals import rate
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.formats.ids import board_from_id
from plyground.engines.backgammon.game import BACKGAMMON, Position
from plyground.engines.backgammon.gnubg_cli import GnubgCli
from plyground.engines.backgammon.rules.board import BAR, make_board
from plyground.engines.files.json_lines import json_value, read_lines
from plyground.engines.interface import Budget, Player

LOWS = (4, 8, 12, 14)


def prime(low: int) -> Position:
    mine = dict.fromkeys(range(low, low + 6), 2) | dict.fromkeys(range(low + 6, low + 9), 1)
    return Position(make_board(mine, {BAR: 1, 1: 7, 2: 7}).tobytes())


def first_player_wins(position: Position, players: list[Player[Position]], seed: int) -> bool:
    turn = 1  # past the opening roll, which cannot be a double
    while not (outcome := BACKGAMMON.outcome(position)):
        position = BACKGAMMON.chance(position, seed, turn)
        move, *others = BACKGAMMON.moves(position)
        if others:
            player = players[BACKGAMMON.to_move(position)]
            move = player.analyze_many([position], Budget())[0].choices[0].move
        position, turn = BACKGAMMON.play(position, move), turn + 1
    return outcome.score == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="for each prime")
    parser.add_argument("--back-games", type=Path, help="lines with a position_id and its equity")
    options = parser.parse_args()
    ours = BgNet(ply=2, backend="cpu").start()
    if options.back_games:
        lines = read_lines(options.back_games, json_value)
        boards = np.array([board_from_id(line["position_id"]) for line in lines])
        for ply in (0, 1):
            errors = ours.search.values(boards, ply)[:, 0] - [line["equity"] for line in lines]
            print(f"mean error in back games at {ply}-ply: {np.abs(errors).mean():.4f}")
    print("LOW   bg_net's value   its wins against GNU Backgammon")
    with closing(GnubgCli(ply=2).start()) as theirs:
        for low in LOWS:
            value = ours.analyze(prime(low), Budget()).details["chances"]["win"]
            seeds = range(low * options.games, (low + 1) * options.games)
            wins = [first_player_wins(prime(low), [ours, theirs], seed) for seed in seeds]
            found, interval, _ = rate(wins, [1] * len(wins)).cells()
            print(f"{low:>3}{value:>17.1%}   {found} ({interval})", flush=True)


if __name__ == "__main__":
    run_script(main)
