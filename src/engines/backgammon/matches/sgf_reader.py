"""GNU Backgammon's `.sgf`. White is seat 0. Analysis, comments and variations are passed over."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from ....errors import UserError
from ..rules.board import BAR, OFF, make_board
from ..rules.position import DOUBLE, DROP, TAKE
from .played import next_row
from .written import Action, Gap, Setup, WrittenGame, WrittenMatch

_Node: TypeAlias = dict[str, list[str]]
_TOKEN = re.compile(r"[();]|[A-Za-z]+|\[((?:\\.|[^\\\]])*+)(\]?)", re.DOTALL)
_MOVE = re.compile(r"([0-9])([0-9])((?:[a-z]{2}){0,4})")
_RESULT = re.compile(r"([WB])\+([0-9]{1,9})")
_SEATS = {"W": 0, "B": 1}
_BACKGAMMON = "6"
_MOST_DEPTH, _MOST_TOKENS = 2000, 500_000


def read_sgf(text: str) -> WrittenMatch:
    """`UserError` if the text holds no backgammon game."""
    if text.count("\\") > _MOST_TOKENS:
        raise UserError(f"it has more than the limit of {_MOST_TOKENS:,} escapes")
    match = WrittenMatch()
    for nodes in list(_main_lines(text, match.warnings)):  # the limits come first
        game = _game(nodes[0], match)
        row = 0
        for node in nodes:
            try:
                game.entries += _setups(node, row + 1, game)
            except UserError as error:
                game.entries.append(Gap(row + 1, str(error)))
            for colour in _SEATS.keys() & node.keys():
                row = next_row(row, _SEATS[colour])
                game.entries.append(_action(row, _SEATS[colour], _value(node, colour)))
        match.games.append(game)
    if not match.games:
        raise UserError("the SGF holds no game")
    return match


def _main_lines(text: str, warnings: list[str]) -> Iterator[list[_Node]]:
    """Each game's nodes, following the first variation wherever there are several."""
    depth, on_main_line, name = 0, True, ""
    nodes: list[_Node] = []
    for count, token in enumerate(_TOKEN.finditer(text)):
        if count == _MOST_TOKENS:
            raise UserError(f"it has more than the limit of {_MOST_TOKENS:,} nodes and values")
        if token[0] == "(":
            depth += 1
            if depth > _MOST_DEPTH:
                raise UserError(f"its variations nest deeper than the limit of {_MOST_DEPTH:,}")
        elif token[0] == ")" and depth:
            depth -= 1
            on_main_line = depth == 0
            if depth == 0 and nodes:
                yield nodes
                nodes = []
        elif not (depth and on_main_line):
            continue
        elif token[0] == ";":
            nodes.append({})
        elif token[1] is None:
            name = token[0]
        elif nodes and token[2]:
            nodes[-1].setdefault(name, []).append(re.sub(r"\\(.)", r"\1", token[1]))
    if nodes:
        warnings.append("the file is cut off in the middle of its last game")
        yield nodes


def _value(node: _Node, name: str, default: str = "") -> str:
    return node.get(name, [default])[0].strip()


def _number(text: str, name: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise UserError(f"{name} must be a whole number, not {text!r:.20}")
    return int(text)


def _game(root: _Node, match: WrittenMatch) -> WrittenGame:
    """The game of a root node. The first one also gives `match` its names and rules."""
    rules = _value(root, "RU").split(":")
    if _value(root, "GM") != _BACKGAMMON or any(rule.startswith("Hypergammon") for rule in rules):
        raise UserError("the SGF is not of standard backgammon, GM[6]")
    info = {"length": "0", "game": str(len(match.games)), "ws": "0", "bs": "0"}
    info |= dict(entry.partition(":")[::2] for entry in root.get("MI", []))
    length, index = (_number(info[key], f"MI's {key}") for key in ("length", "game"))
    if not match.games:
        match.names = _value(root, "PW", "White"), _value(root, "PB", "Black")
        match.length, match.crawford_rule = length, "Crawford" in rules
        match.set_date(_value(root, "DT"))
        match.jacoby = "Jacoby" in rules
        match.variation = "nackgammon" if "Nackgammon" in rules else "backgammon"
        match.cube_limit = 1 if "NoCube" in rules else match.cube_limit
    elif length != match.length:
        raise UserError("the SGF holds more than one match; give each match its own file")
    game = WrittenGame(index + 1, crawford="CrawfordGame" in rules or None)
    with suppress(UserError):  # the replay reports a game that has no score
        game.score = _number(info["ws"], "ws"), _number(info["bs"], "bs")
    if found := _RESULT.match(_value(root, "RE")):
        game.winner, game.points = _SEATS[found[1]], int(found[2])
    return game


def _place(letter: str, seat: int) -> int:
    """`a` is White's ace point and Black's 24; `y` is the bar and `z` is off."""
    if letter in "yz":
        return BAR if letter == "y" else OFF
    point = ord(letter) - ord("a") + 1
    return BAR - point if seat else point


def _action(row: int, seat: int, text: str) -> Action:
    if text in (DOUBLE, TAKE, DROP):
        return Action(row, seat, None, text)
    found = _MOVE.fullmatch(text)
    if not found:
        dice = re.match("([0-9])([0-9])", text)
        return Action(row, seat, (int(dice[1]), int(dice[2])) if dice else (0, 0), text)
    places = [_place(letter, seat) for letter in found[3]]
    steps = [f"{source}/{target}" for source, target in zip(places[::2], places[1::2], strict=True)]
    return Action(row, seat, (int(found[1]), int(found[2])), " ".join(steps))


def _setups(node: _Node, row: int, game: WrittenGame) -> Iterator[Setup]:
    if "AW" in node or "AB" in node:
        letters = [node.get(name, []) for name in ("AW", "AB")]
        if not all(re.fullmatch("[a-y]", letter) for side in letters for letter in side):
            raise UserError("AW and AB must list letters from a to y")
        white, black = (Counter(_place(one, seat) for one in letters[seat]) for seat in (0, 1))
        yield Setup(row, make_board(white, black))
    if "CV" in node or "CP" in node:  # they come in separate nodes, in either order
        earlier = [one for one in game.entries[-3:] if isinstance(one, Setup) and one.cube]
        _, _, cube, owner = earlier[-1] if earlier else Setup(row, cube=1)
        if "CV" in node:
            cube = _number(_value(node, "CV"), "CV")
        if "CP" in node:
            owner = _SEATS.get(_value(node, "CP").upper())
        yield Setup(row, None, cube, owner)
