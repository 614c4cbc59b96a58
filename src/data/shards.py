"""A shard: the rows of some games as named arrays in a safetensors file, read by memory map."""

import functools
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..engines.inference.features import FeatureSet
from ..engines.interface import Columns, Game
from ..errors import UserError
from ..runs.files import write_atomically

FORMAT = 2
"""Format 2 may hold positions in place of features."""
PATTERN = "shard-*.safetensors"
_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"}
_DTYPES |= {f"{k}{8 * size}": f"<{k.lower()}{size}" for k in "UI" for size in (1, 2, 4, 8)}


def shard_path(folder: Path, number: int) -> Path:
    return folder / PATTERN.replace("*", f"{number:06}")


def open_shards(folder: Path) -> list["Shard"]:
    return [Shard.open(path) for path in sorted(folder.glob(PATTERN))]


def joined(parts: Sequence[Columns]) -> Columns:
    """The rows of all the parts, one after another."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def record_layout(game: Game[Any] | None) -> str | None:
    """The names, types and places of the fields in the game's stored positions."""
    return None if game is None or game.state_type is None else str(game.state_type.descr)


def _checksum(columns: Columns) -> int:
    crc = 0
    for _, column in sorted(columns.items()):
        crc = zlib.crc32(column.reshape(-1).view(np.uint8).data, crc)
    return crc


def write_shard(
    path: Path,
    columns: Columns,
    features: FeatureSet,
    games: range,
    origin: dict[str, Any] | None = None,
    record: str | None = None,
) -> None:
    """`columns` includes `game`, each row's id, which lies in `games`; `origin` made them.

    With a `record`, the rows hold a `position` of that `record_layout`, and no `features`.
    """
    columns = {name: np.ascontiguousarray(column) for name, column in columns.items()}
    header = {
        "kind": "shard",
        "format": FORMAT,
        "game": features.game,
        "features": features.name,
        "record": record,
        "games": [games.start, games.stop],
        "origin": origin or {},
        "crc32": _checksum(columns),
    }
    write_atomically(path, safetensors.numpy.save(columns, {"plyground": json.dumps(header)}))


@dataclass(frozen=True, eq=False)
class Shard:
    """A checked shard. It holds no rows, so any number can be open."""

    path: Path
    game: str
    features: str
    record: str | None  # the layout of its positions, if it holds positions
    games: range
    rows: int
    checksum: int
    origin: dict[str, Any]  # the seed and settings, by dotted key
    layout: dict[str, tuple[str, tuple[int, ...], int]]  # dtype, shape, byte offset

    @classmethod
    def open(cls, path: Path) -> "Shard":
        """Read the file through once; `UserError`, naming it, if it is cut or altered."""
        try:
            with safetensors.safe_open(path, "np") as file:  # checks the layout against the size
                header = json.loads((file.metadata() or {})["plyground"])
            if header["kind"] != "shard":
                raise ValueError(f"it is a {header['kind']}")
            if header["format"] <= FORMAT:
                shard = cls._described(path, header)
                if _checksum(shard.columns()) != shard.checksum:
                    raise ValueError("its rows do not match their checksum")
                return shard
        except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError) as error:
            raise UserError(f"{path}: not a whole Plyground shard ({error})") from None
        raise UserError(f"{path}: shard format {header['format']} needs a newer Plyground")

    @classmethod
    def _described(cls, path: Path, header: dict[str, Any]) -> "Shard":
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            tensors = json.loads(file.read(size))
        layout = {
            name: (
                _DTYPES[tensor["dtype"]],
                (*tensor["shape"],),
                8 + size + tensor["data_offsets"][0],
            )
            for name, tensor in tensors.items()
            if name != "__metadata__"
        }
        facts = {key: header[key] for key in ("game", "features", "origin")}
        facts["record"] = header.get("record")
        games, rows = range(*header["games"]), layout["game"][1][0]
        return cls(path, games=games, rows=rows, checksum=header["crc32"], layout=layout, **facts)

    def columns(self) -> Columns:
        """Read-only views of the file."""
        return _mapped(self)


@functools.lru_cache(maxsize=128)  # each map holds a file descriptor
def _mapped(shard: Shard) -> Columns:
    memory = np.memmap(shard.path, np.uint8, "r")
    return {
        name: np.ndarray(shape, dtype, memory, offset)
        for name, (dtype, shape, offset) in shard.layout.items()
    }
