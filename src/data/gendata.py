"""Playing a data source's games on the workers, into a folder of shards."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from ..engines.interface import Columns, DataSource
from ..engines.selfplay import REPLAY_SETTINGS, ReplaySource
from ..errors import UserError, closest
from ..runs.console import log, progress
from ..runs.files import exclusive, read_json, write_json
from ..runs.folder import flatten
from ..runs.run import Run
from ..runs.seeds import derive
from ..runs.versions import described
from ..settings import walk
from .shards import PATTERN, Shard, joined, open_shards, record_layout, shard_path, write_shard

GAMES_A_SHARD = 250
_UNFINISHED = "unfinished.json"


def find_or_generate(source: DataSource, run: Run) -> list[Shard]:
    """The shards in `source.dir`, or else generated ones: there, or in the run's folder."""
    assert run.folder
    folder = source.dir or run.folder / "data"
    marker = folder / _UNFINISHED
    unfinished = read_json(marker, 1)["seed"] if marker.exists() else None
    if not source.dir or not any(folder.glob(PATTERN)) or unfinished == run.seed:
        log.info(f"Training data: {source.games:,} games, in {folder}")
        return generate(source, folder, run)
    if unfinished is not None:
        run.warn(f"the generation of {folder} is unfinished; training on the shards so far")
    return open_shards(folder)


def generate(source: DataSource, folder: Path, run: Run) -> list[Shard]:
    """Write whichever of the source's shards `folder` lacks, and give them all."""
    with exclusive(folder, ".shards.lock"):
        origin = {"seed": run.seed} | flatten(described(source))
        for name in ("games", *REPLAY_SETTINGS):  # these have no bearing on a game's rows
            origin.pop(name, None)
        origin |= {key: None for key, value in _optional_settings(source) if value is None}
        shards, record = [], record_layout(source.positions_of)
        for shard in open_shards(folder):
            _check_origin(shard, origin, source)
            if shard.games == _games_of(shard.games.start // GAMES_A_SHARD, source):
                shards.append(shard)
        write_json(folder / _UNFINISHED, {"format": 1, "seed": run.seed})
        with progress("games", source.games, sum(len(s.games) for s in shards)) as advance:
            for gap in _gaps(shards, source.games):
                setup = partial(start_games, source, run.seed)
                with closing(run.executor.map(setup, gap, batch=source.batch_size)) as played:
                    for first in gap[::GAMES_A_SHARD]:
                        number, parts = first // GAMES_A_SHARD, []
                        path, games = shard_path(folder, number), _games_of(number, source)
                        for part in islice(played, len(games)):
                            parts.append(part)
                            advance()
                        write_shard(path, joined(parts), source.features, games, origin, record)
                        shards.append(Shard.open(path))
        (folder / _UNFINISHED).unlink()
    return sorted(shards, key=lambda shard: shard.games.start)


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


def _games_of(shard_number: int, source: DataSource) -> range:
    first = shard_number * GAMES_A_SHARD
    return range(first, min(first + GAMES_A_SHARD, source.games))


def _gaps(shards: list[Shard], games: int) -> list[range]:
    """The stretches of games that no shard holds."""
    held = [range(0, 0), *(shard.games for shard in shards), range(games, games)]
    return [range(a.stop, b.start) for a, b in pairwise(held) if a.stop < b.start]


def _optional_settings(source: DataSource) -> Iterator[tuple[str, Any]]:
    """The dotted key and value of each number or word that may be null."""
    for key, value, types, _ in walk(source):
        is_plain = value is None or isinstance(value, int | float | str)
        if is_plain and NoneType in types and Path not in types:
            yield key, value


def _check_origin(shard: Shard, origin: dict[str, Any], source: DataSource) -> None:
    """Older shards leave out the settings that were null, and those that did not exist yet."""
    made = {"seed": None} | {key: None for key, _ in _optional_settings(source)} | shard.origin
    for key, value in origin.items():
        if key in made and made[key] != value:
            was, now = ("null" if each is None else each for each in (made[key], value))
            raise UserError(
                f"{shard.path} was made with {key}={was}, not {now}; use another folder"
            )
    if shard.games.stop > source.games:
        raise UserError(f"{shard.path} holds more than the {source.games:,} games asked for")


def check_no_replay(source: DataSource) -> None:
    """Refuse a replay buffer's settings in a run whose rows go to shards."""
    if not isinstance(source, ReplaySource):
        return
    if not source.can_be_stored:
        raise UserError(
            "these games are learnt as they are played, so neither gendata nor selfplay "
            "generations can store them; use train.py alone"
        )
    if names := source.changed_replay_settings():
        raise UserError(
            f"data.{names[0]} has no effect here: it is for train's replay buffer, "
            "which is used only with selfplay.generations=0 and no data.dir"
        )


def check_data_folder(folder: Path) -> None:
    """Generating takes minutes, so don't begin it over a slip of the keyboard."""
    if folder.is_file():
        raise UserError(f"data.dir={folder} is a file, not a folder of shards")
    if any((folder / "data").glob(PATTERN)) and not any(folder.glob(PATTERN)):
        raise UserError(f"data.dir={folder} has no shards; did you mean {folder / 'data'}?")
    if not folder.exists():
        others = {shard.parent.name for shard in folder.parent.glob(f"*/{PATTERN}")}
        if close := closest(folder.name, others):
            raise UserError(
                f"data.dir={folder} does not exist; did you mean {folder.with_name(close)}? "
                "To generate data there, create the folder first"
            )
