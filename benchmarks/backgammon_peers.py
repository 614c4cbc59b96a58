"""PR against the time a move, for bg_net, GNU Backgammon, Sage and PureTD, as a table and a chart.

Each point is `arena=moves` on one core. The slow ones take only the file's first games, and the
table gives bg_net's PR at the same ply on those same games. A second run resumes in `--out`.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from support.script import run_script

from plyground.arenas.moves import MovesArena
from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.gnubg_cli import GnubgCli
from plyground.engines.backgammon.puretd import PureTd
from plyground.engines.backgammon.sage import Sage
from plyground.engines.interface import Engine
from plyground.runs.charts import write_svg
from plyground.runs.result import Chart, Metric, Result, Series
from plyground.runs.run import Run

OURS = "bg_net"
ENGINES: dict[str, Callable[..., Engine[Any]]] = {
    "GNU Backgammon": GnubgCli,
    "PureTD": partial(PureTd, net=os.environ.get("PLYGROUND_PURETD"), backend="cpu"),
    "Sage": Sage,
    OURS: partial(BgNet, backend="cpu"),
}
GAMES = {("GNU Backgammon", 2): 63, ("PureTD", 2): 15, ("Sage", 1): 30, ("Sage", 2): 10}
"""The points that take fewer games than the file has, unless `--whole` is given."""
PLIES = (0, 1, 2)


def measure(options: argparse.Namespace, name: str, ply: int, games: int | None) -> Result:
    arena = MovesArena(candidate=ENGINES[name](ply=ply), file=options.file, games=games)
    return arena.run(Run(seed=1, folder=options.out / f"{name}-{ply}"))


def with_interval(metric: Metric) -> str:
    value, interval, _ = metric.cells()
    return f"{value} ({interval})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", help="cubeless decisions, as for arena=moves")
    parser.add_argument("--out", type=Path, default=Path("outputs/backgammon_peers"))
    parser.add_argument("--whole", action="store_true", help="every game for every point")
    options = parser.parse_args()
    if options.file is None:
        print("skipped: it needs a file of decisions, and PLYGROUND_PURETD")
        return

    series = []
    print(f"{'':<16}{'ply':>4}{'decisions':>10}{'ms a move':>11}  {'PR':<28}{OURS} on the same")
    for name in ENGINES:
        points = []
        for ply in PLIES:
            games = None if options.whole else GAMES.get((name, ply))
            result = measure(options, name, ply, games)
            pr, ms = result.metrics["pr"], result.metrics["ms_per_move"].value
            ours = measure(options, OURS, ply, games).metrics["pr"]
            print(
                f"{name:<16}{ply:>4}{result.details['decisions']:>10}{ms:>11.2f}  "
                f"{with_interval(pr):<28}{with_interval(ours)}",
                flush=True,
            )
            points.append((ms, pr.value, *(pr.ci95 or (pr.value, pr.value))))
        series.append(Series(name, *zip(*points, strict=True)))
    chart = Chart("PR against time, a point a ply", "ms a move", "PR", series, log_x=True)
    print(f"Chart: {write_svg(chart, options.out)}")


if __name__ == "__main__":
    run_script(main)
