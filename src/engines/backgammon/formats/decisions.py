"""Files of checker plays with known equities: one JSON object a line, gzipped or not."""

import gzip
import json
import math
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from ....errors import UserError
from ..game import BACKGAMMON, Position
from ..rules.moves import legal_results
from .ids import board_from_id, position_id

FORMAT = 1
_GZIP = b"\x1f\x8b"


class Decision(NamedTuple):
    """A position, and the mover's equity after some of its moves."""

    position: Position
    equities: dict[str, float]  # by the position ID of the result, opponent on roll

    def to_json(self, game: Any) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "position_id": position_id(self.position.board),
            "dice": list(self.position.roll()),
            "moves": [{"result_id": result, "equity": e} for result, e in self.equities.items()],
            "game": game,
        }


def read_decisions(path: Path) -> list[list[Decision]]:
    """A file's decisions, game by game. One without a `game` is a game of its own."""
    games: dict[str | int, list[Decision]] = {}
    for number, line in enumerate(_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            decision = _decision(entry)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {number}: not one JSON object ({error.msg})") from None
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
        game = entry.get("game")
        games.setdefault(number if game is None else str(game), []).append(decision)
    if not games:
        raise UserError(f"{path}: it holds no decisions")
    return list(games.values())


def _text(path: Path) -> str:
    try:
        data = path.expanduser().read_bytes()
        data = gzip.decompress(data) if data.startswith(_GZIP) else data
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    text = data.decode(json.detect_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _field(entry: Any, name: str) -> Any:
    if not isinstance(entry, dict) or entry.get(name) is None:
        raise UserError(f'an object with "{name}" is needed, not {json.dumps(entry):.60}')
    return entry[name]


def _decision(entry: Any) -> Decision:
    if isinstance(entry, dict) and entry.get("format", FORMAT) != FORMAT:
        raise UserError(f"decision format {entry['format']} needs a newer Plyground")
    board, dice, moves = (_field(entry, name) for name in ("position_id", "dice", "moves"))
    if isinstance(dice, list):
        dice = " ".join(str(die).removesuffix(".0") for die in dice)
    position = BACKGAMMON.parse(f"{board} {dice}")
    legal = {result.tobytes() for result in legal_results(position.board, position.roll()).boards}
    if not isinstance(moves, list) or not moves:
        raise UserError('"moves" must list at least one move')
    equities: dict[str, float] = {}
    for move in moves:
        result, equity = board_from_id(str(_field(move, "result_id")).strip()), _equity(move)
        name = position_id(result)
        if result.tobytes() not in legal:
            raise UserError(f"{name} is no result of {board} {dice} with the opponent on roll")
        if equities.setdefault(name, equity) != equity:
            raise UserError(f"{name} is listed twice, with different equities")
    return Decision(position, equities)


def _equity(move: Any) -> float:
    written = _field(move, "equity")
    try:
        equity = float(str(written))
    except ValueError:
        equity = math.nan
    if not abs(equity) <= 3:
        raise UserError(f"an equity is a number from -3 to 3, not {written!r:.30}")
    return equity
