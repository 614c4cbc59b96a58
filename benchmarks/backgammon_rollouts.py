"""Rollouts by bg_rollout and by the GNU Backgammon program, on one core: games a CPU second.

Both play 0-ply moves and cube decisions to the end of the game, with luck subtracted and the first
rolls stratified, from the opening position with a centred cube and without one.
"""

import argparse
import re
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
set output digits 4
new game
set matchid cAgAAAAAAAAE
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


def theirs(program: Path, games: int, cubeful: bool) -> tuple[float, float]:
    """The same for GNU Backgammon, less the time that it takes to start."""
    setup = GNUBG_SETUP + f"set rollout trials {games}\n"
    setup += f"set rollout cubeful {'on' if cubeful else 'off'}\n"
    start_up, _ = run_gnubg(program, setup)
    seconds, shown = run_gnubg(program, setup + "rollout\n")
    errors = re.findall(rf"\[.* {'CF' if cubeful else 'CL'} +([0-9.]+)", shown)
    return seconds - start_up, float(errors[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a third of the work")
    games = 72 if parser.parse_args().quick else 216
    if not (program := find_gnubg()):
        sys.exit("this benchmark needs GNU Backgammon, which Debian and conda-forge call gnubg")
    print(f"{f'{games} games':<12}{'games a second':>30}{'':>10}{'standard error':>22}")
    print(f"{'':<12}{'bg_rollout':>18}{'GNUBG':>12}{'speed-up':>10}{'bg_rollout':>12}{'GNUBG':>10}")
    for label, cubeful in (("cubeless", False), ("cubeful", True)):
        (seconds, error), other = ours(games, cubeful), theirs(program, games, cubeful)
        print(
            f"{label:<12}{games / seconds:>18.1f}{games / other[0]:>12.1f}"
            f"{other[0] / seconds:>9.1f}×{error:>12.4f}{other[1]:>10.4f}"
        )


if __name__ == "__main__":
    main()
