"""Backgammon's match files as the library's matches."""

import glob
from collections.abc import Iterable
from pathlib import Path

from ...engines.backgammon.formats.text_board import describe_rules
from ...engines.backgammon.game import BACKGAMMON
from ...engines.backgammon.matches import files
from ...errors import UserError
from ..library import GameResult, Match, Turn
from ..library.importing import is_hidden

SUFFIXES = (".mat", ".txt", ".sgf", ".xg", ".bgf")


def read_match(data: bytes) -> Match:
    """The content decides the format."""
    played = files.read_match(data)
    turns = [(game, turn) for game in played.games for turn in game.turns]
    return Match(
        game=BACKGAMMON.name,
        names=list(played.names),
        rules=describe_rules(turns[0][1].position.stakes),
        date=played.date,
        turns=[
            Turn(position=BACKGAMMON.dump(position), move=move, game=game.number, row=row)
            for game, (position, move, row) in turns
        ],
        results={
            game.number: GameResult(winner=game.winner, points=game.points)
            for game in played.games
            if game.winner is not None
        },
        warnings=played.warnings,
    )


def read_match_file(path: Path) -> Match:
    try:
        with path.open("rb") as file:
            match = read_match(file.read(files.MAX_BYTES + 1))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return match.model_copy(update={"source": str(path).encode(errors="replace").decode()})


def files_named(patterns: Iterable[Path]) -> list[Path]:
    """The files that paths and globs name, with those at any depth in a folder, each once."""
    found = []
    for pattern in (pattern.expanduser() for pattern in patterns):
        names = [pattern] if pattern.exists() else glob.glob(str(pattern), recursive=True)  # noqa: PTH207
        if not names:
            raise UserError(f"{pattern}: No such file or directory")
        for path in sorted(map(Path, names)):
            inside = (one for one in path.rglob("*") if not is_hidden(one.relative_to(path)))
            found += sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]
    if not found:
        raise UserError("there is no file in that folder")
    return list(dict.fromkeys(found))
