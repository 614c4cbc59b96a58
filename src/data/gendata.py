"""Playing a data source's games on the workers, into a folder of shards."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..engines.interface import Columns, DataSource
from ..errors import UserError
from ..runs.console import progress
from ..runs.files import exclusive, read_json, write_json
from ..runs.folder import flatten
from ..runs.run import Run
from ..runs.seeds import derive
from ..runs.versions import described
from .shards import PATTERN, Shard, shard_path, write_shard

GAMES_A_SHARD = 250
_UNFINISHED = "unfinished.json"


def unfinished_seed(folder: Path) -> int | None:
    """The seed of a generation that began in `folder` and did not end."""
    return read_json(folder / _UNFINISHED, 1)["seed"] if (folder / _UNFINISHED).exists() else None


def generate(source: DataSource, folder: Path, run: Run) -> list[Shard]:
    """Write whichever of the source's shards `folder` lacks, and give them all."""
    every_game = range(source.games)
    plan = [every_game[start : start + GAMES_A_SHARD] for start in every_game[::GAMES_A_SHARD]]
    with exclusive(folder, ".shards.lock"):
        origin = {"seed": run.seed} | flatten(described(source))
        del origin["games"]  # more of them only extend the data
        found = {path: _own_shard(path, origin) for path in sorted(folder.glob(PATTERN))}
        shards = {
            number: shard
            for number, games in enumerate(plan)
            if (shard := found.get(shard_path(folder, number))) and shard.games == games
        }
        if beyond := [shard for shard in found.values() if shard.games.stop > source.games]:
            raise UserError(
                f"{beyond[-1].path} holds more than the {source.games:,} games asked for"
            )
        missing = [number for number in range(len(plan)) if number not in shards]
        write_json(folder / _UNFINISHED, {"format": 1, "seed": run.seed})
        done = sum(len(shard.games) for shard in shards.values())
        with progress("games", source.games, done) as advance:
            for stretch in _stretches(missing):
                todo = range(plan[stretch[0]].start, plan[stretch[-1]].stop)
                setup = partial(start_games, source, run.seed)
                with closing(run.executor.map(setup, todo, batch=source.batch_size)) as played:
                    for number in stretch:
                        parts = []
                        for part in islice(played, len(plan[number])):
                            parts.append(part)
                            advance()
                        columns = {k: np.concatenate([part[k] for part in parts]) for k in parts[0]}
                        path = shard_path(folder, number)
                        write_shard(path, columns, source.features, plan[number], origin)
                        shards[number] = Shard.open(path)
        (folder / _UNFINISHED).unlink()
    return [shards[number] for number in range(len(plan))]


def _own_shard(path: Path, origin: dict[str, Any]) -> Shard:
    shard = Shard.open(path)
    made = shard.origin or {"seed": None}
    for key in (key for key in origin if made.get(key, origin[key]) != origin[key]):
        raise UserError(
            f"{path} was made with {key}={made[key]}, not {origin[key]}; use another folder"
        )
    return shard


def _stretches(numbers: list[int]) -> list[list[int]]:
    """Runs of consecutive numbers."""
    breaks = np.flatnonzero(np.diff(numbers) > 1) + 1
    return [part.tolist() for part in np.split(np.array(numbers, int), breaks) if len(part)]


def start_games(source: DataSource, seed: int) -> Callable[[range], list[Columns]]:
    """A worker's function from the ids of games to their rows."""
    play = source.start()

    def work(games: range) -> list[Columns]:
        parts = play([derive(seed, "data", game) for game in games])
        return [
            part | {"game": np.full(len(next(iter(part.values()))), game, np.uint32)}
            for game, part in zip(games, parts, strict=True)
        ]

    return work
