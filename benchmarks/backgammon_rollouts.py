"""Rollouts by bg_rollout and by the GNU Backgammon program, on one core: games a CPU second.

Both play 0-ply moves and cube decisions to the end of the game, with luck subtracted and the first
rolls stratified, from the opening position with a centred cube and without one. The deviation
is that of one of our games, less its luck.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plyground.engines.backgammon.game import Position, Stakes
from plyground.engines.backgammon.gnubg_cli import find_gnubg
from plyground.engines.backgammon.rollout import BgRollout
from plyground.engines.backgammon.rules.board import START
from plyground.engines.interface import Budget

GNUBG_SETUP = """
set player 0 human
set player 1 human
set automatic roll off
set threads 1
set jacoby off
new game
set matchid cAkAAAAAAAAE
set rollout chequerplay plies 0
set rollout cubedecision plies 0
set rollout truncation enable off
set rollout varredn on
set rollout quasirandom on
set rollout initial off
"""


def ours(games: int, cubeful: bool) -> tuple[float, float]:
    """The seconds, and the standard error of the equity."""
    player = BgRollout(games=games, stop_z=None, cubeful=cubeful, backend="cpu").start()
    position = Position(START.tobytes(), stakes=Stakes(), rolling=True)
    began = time.thread_time()
    (choice,) = player.analyze(position, Budget()).choices
    return time.thread_time() - began, choice.standard_error or 0.0


def run_gnubg(program: Path, commands: str) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        words = [str(program), "--tty", "--quiet", "--no-rc", "--prefsdir", folder]
        shown = subprocess.run(words, input=commands, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, shown.stdout


def theirs(program: Path, games: int, cubeful: bool) -> float:
    """GNU Backgammon's seconds, less those that it takes to start."""
    setup = GNUBG_SETUP + f"set rollout trials {games}\n"
    setup += f"set rollout cubeful {'on' if cubeful else 'off'}\n"
    start_up, _ = run_gnubg(program, setup)
    seconds, shown = run_gnubg(program, setup + "rollout\n")
    if "Rollout done" not in shown:
        sys.exit(f"GNU Backgammon did not roll out:\n{shown}")
    return seconds - start_up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a third of the work")
    games = 72 if parser.parse_args().quick else 216
    if not (program := find_gnubg()):
        sys.exit("this benchmark needs GNU Backgammon, which Debian and conda-forge call gnubg")
    print(f"{'games a second':<16}{'bg_rollout':>12}{'GNUBG':>8}{'speed-up':>10}{'deviation':>11}")
    for label, cubeful in (("cubeless", False), ("cubeful", True)):
        (seconds, error), other = ours(games, cubeful), theirs(program, games, cubeful)
        print(
            f"{label:<16}{games / seconds:>12.1f}{games / other:>8.1f}"
            f"{other / seconds:>9.1f}×{error * games**0.5:>11.3f}"
        )


if __name__ == "__main__":
    main()
