"""Files of decisions with known equities: one JSON object a line, gzipped or not.

A line with `position_id` is a cubeless move. One with `id` has a cube and a score, and is a move or
a cube decision, with normalised equities.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

from ...engines.backgammon.formats.ids import board_from_id, position_id
from ...engines.backgammon.game import BACKGAMMON, DOUBLE, Position
from ...engines.backgammon.rules.moves import legal_results
from ...engines.files.json_lines import json_value, read_lines, required
from ...errors import UserError

FORMAT = 1
_CUBELESS_LIMIT = 3
_NORMALISED_LIMIT = 100  # at a lopsided score, a normalised equity can lie far outside ±3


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


class KnownCube(NamedTuple):
    """A position before the roll, and the doubler's equity after each cube action."""

    position: Position
    no_double: float
    double_take: float
    double_pass: float


def read_decisions(path: Path) -> list[list[Decision | KnownCube]]:
    """A file's decisions, by `match` or `game`. One that names neither stands alone."""
    lines = read_lines(path, _line)
    if len({decision.position.stakes is None for _, decision in lines}) > 1:
        raise UserError(f"{path}: it mixes cubeless decisions with ones that have a cube")
    groups: dict[str | int, list[Decision | KnownCube]] = {}
    for number, (group, decision) in enumerate(lines):
        groups.setdefault(number if group is None else str(group), []).append(decision)
    return list(groups.values())


def _line(text: str) -> tuple[Any, Decision | KnownCube]:
    """The match or game that a line belongs to, and its decision."""
    entry = json_value(text)
    if isinstance(entry, dict) and entry.get("format", FORMAT) != FORMAT:
        raise UserError(f"decision format {entry['format']} needs a newer Plyground")
    if isinstance(entry, dict) and "id" in entry and "position_id" not in entry:
        return entry.get("match", entry.get("game")), _decision_with_cube(entry)
    decision = _cubeless_decision(entry)
    return entry.get("game"), decision


def _cubeless_decision(entry: Any) -> Decision:
    board, dice = required(entry, "position_id"), required(entry, "dice")
    if isinstance(dice, list):
        dice = " ".join(str(die).removesuffix(".0") for die in dice)
    position = BACKGAMMON.parse(f"{board} {dice}")
    legal = {result.tobytes() for result in legal_results(position.board, position.roll()).boards}
    listed = []
    for move in _moves(entry):
        result = board_from_id(str(required(move, "result_id")).strip())
        name = position_id(result)
        if result.tobytes() not in legal:
            raise UserError(f"{name} is no result of {board} {dice} with the opponent on roll")
        listed.append((name, _equity(move, "equity", _CUBELESS_LIMIT)))
    return Decision(position, _each_once(listed))


def _decision_with_cube(entry: dict[str, Any]) -> Decision | KnownCube:
    position = BACKGAMMON.parse(required(entry, "id"))
    if position.stakes is None:
        raise UserError('"id" must be a position ID with its Match ID, or an XGID')
    kind = entry.get("kind", "move" if position.dice else "cube")
    if kind == "cube":
        BACKGAMMON.play(position, DOUBLE)  # says why, if there can be no double
        names = KnownCube._fields[1:]
        return KnownCube(position, *(_equity(entry, name, _NORMALISED_LIMIT) for name in names))
    if kind != "move":
        raise UserError(f'"kind" must be "move" or "cube", not {kind!r:.30}')
    position.roll()  # says why, if there is no checker move
    listed = []
    for move in _moves(entry):
        after = BACKGAMMON.play(position, str(required(move, "move")))
        listed.append((position_id(after.board), _equity(move, "equity", _NORMALISED_LIMIT)))
    return Decision(position, _each_once(listed))


def _moves(entry: Any) -> list[Any]:
    moves = required(entry, "moves")
    if not isinstance(moves, list) or not moves:
        raise UserError('"moves" must list at least one move')
    return moves


def _each_once(listed: list[tuple[str, float]]) -> dict[str, float]:
    equities: dict[str, float] = {}
    for result, equity in listed:
        if equities.setdefault(result, equity) != equity:
            raise UserError(f"{result} is listed twice, with different equities")
    return equities


def _equity(entry: Any, name: str, limit: int) -> float:
    written = required(entry, name)
    try:
        equity = float(str(written))
    except ValueError:
        equity = math.nan
    if not abs(equity) <= limit:
        raise UserError(f"an equity is a number from -{limit} to {limit}, not {written!r:.30}")
    return equity
