"""Jellyfish's `.mat`, as GNU Backgammon, eXtreme Gammon and the sites' `.txt` files write it."""

import re
from collections.abc import Callable
from functools import partial

from ....errors import UserError
from ..formats.xgid import board_from_letters
from ..rules.board import BAR, START, STARTS, make_board, turned
from ..rules.position import DOUBLE, DROP, TAKE
from .written import Action, Entry, Gap, Setup, WrittenGame, WrittenMatch

_LONGEST_LINE, _MOST_LINES = 1000, 100_000
_LEFT_COLUMN = 2
"""A lone result that is indented by less has lost its column, and with it its winner."""
_RIGHT_COLUMN = 20
"""A cell that stands alone and begins after so many characters is the right player's."""
_TAG = re.compile(r'[;#]?\s*\[([\w ]+?)\s*"(.*)"\]')
_SET_POSITION = re.compile(r"(?i:;\s*set pos)=(\S{26})/(-?)([0-9])")
_LENGTH = re.compile(r"([0-9]{1,9})[ -]+points? +match", re.IGNORECASE)
_GAME = re.compile(r"game +([0-9]{1,9})", re.IGNORECASE)
_SCORES = re.compile(r"(.*?) ?: ?([0-9]{1,9}) (.*?) ?: ?([0-9]{1,9})(?: .*)?")
_ROW = re.compile(r"\s*([0-9]{1,9})\)")
_TABBED = re.compile(r"(?P<row>\s*[0-9]{1,9}\))?(?P<gap> *\t\s*)")
_CUBE_MOVES = {"double": DOUBLE, "redouble": DOUBLE, "beaver": DOUBLE, "raccoon": DOUBLE}
_CUBE_MOVES |= {"take": TAKE, "accept": TAKE, "drop": DROP, "passe": DROP, "reject": DROP}
_CELL = re.compile(
    r"(?<!\S)(?:(?P<dice>[0-9]{2}):(?: *illegal play *\((?P<position>.*)\))?"
    rf"|(?P<cube>{'|'.join(_CUBE_MOVES)})s?\b"
    r"|(?P<result>wins|losses|loses) +(?P<points>[0-9]{1,9})|resign)",
    re.IGNORECASE,
)


def read_mat(text: str) -> WrittenMatch:
    """`UserError` if the text is no match. A line that cannot be read gives a warning."""
    if len(lines := text.splitlines()) > _MOST_LINES:
        raise UserError(f"it has more than the limit of {_MOST_LINES:,} lines")
    reader = _Reader()
    for number, line in enumerate(lines, 1):
        try:
            reader.read(_in_columns(line[:_LONGEST_LINE]), number)
        except UserError as error:
            raise UserError(f"line {number}: {error}") from None
    if not reader.match.games:
        raise UserError('it is neither SGF nor a .mat file: there is no line like "Game 1"')
    return reader.match


def _in_columns(line: str) -> str:
    """With spaces alone. Two tabs reach the right column, and one may stand for either."""
    if found := _TABBED.match(line):
        row, gap = found["row"] or "", found["gap"]
        line = line[found.end() :]
        if gap.count("\t") > 1 or len((row + gap).expandtabs()) > _RIGHT_COLUMN:
            line = row.ljust(_RIGHT_COLUMN + 1) + line
        else:
            line = f"{row} {line}"
    return re.sub(r"[\s\0]", " ", line.expandtabs())


class _Reader:
    def __init__(self) -> None:
        self.match = WrittenMatch()
        self._has_length = self._scores_due = False
        self._left_seat = self._row = 0

    def read(self, line: str, number: int) -> None:
        words = " ".join(line.split())
        if found := _TAG.fullmatch(words):
            self._tag(found[1].lower(), found[2].lower())
        elif self.match.games and (found := _SET_POSITION.fullmatch(words)):
            self._add_setup(self._row + 1, partial(self._set_position, found))
        elif not words or words.startswith((";", "#")):
            return
        elif found := _LENGTH.fullmatch(words):
            if self.match.games:
                raise UserError("a second match begins here; give each match its own file")
            self.match.length, self._has_length = int(found[1]), True
        elif found := _GAME.fullmatch(words):
            if not self._has_length:
                raise UserError('a line like "7 point match", with 0 for money, must come first')
            self.match.games.append(WrittenGame(int(found[1])))
            self._scores_due, self._row = True, 0
        elif self._scores_due and (found := _SCORES.fullmatch(words)) and not _ROW.match(words):
            self._scores(found)
        elif self.match.games and not self._cells(line):
            self.match.warnings.append(f"line {number} was not understood: {words!r:.60}")

    def _tag(self, name: str, value: str) -> None:
        if name == "variation":
            if value not in STARTS:
                raise UserError(f"the variation is {value:.30}; {' and '.join(STARTS)} are played")
            self.match.variation = value
        elif name == "crawford":
            self.match.crawford_rule = value != "off"
        elif name in ("eventdate", "date"):
            self.match.set_date(value)
        elif name == "beaver":
            self.match.beavers = value == "on"
        elif name == "jacoby":
            self.match.jacoby = value == "on"
        elif name == "cubelimit" and re.fullmatch("[1-9][0-9]{0,4}", value):
            self.match.cube_limit = int(value)

    def _scores(self, found: re.Match[str]) -> None:
        names, score = (found[1], found[3]), (int(found[2]), int(found[4]))
        if not any(self.match.names):
            self.match.names = names
        swapped = names != self.match.names and names[::-1] == self.match.names
        self._left_seat, self._scores_due = int(swapped), False
        self.match.games[-1].score = score[::-1] if swapped else score

    def _add_setup(self, row: int, read: Callable[[int], Setup]) -> None:
        entries = self.match.games[-1].entries
        try:
            entries.append(read(row))
        except UserError as error:
            entries.append(Gap(row, str(error)))

    def _set_position(self, found: re.Match[str], row: int) -> Setup:
        """Capitals are the left player's, who also owns a cube whose logarithm is positive."""
        board = board_from_letters(found[1], seat=1)
        cube, owner = 1 << int(found[3]), self._left_seat ^ bool(found[2])
        board = turned(board) if self._left_seat else board
        return Setup(row, board, cube, owner if cube > 1 else None)

    def _cells(self, line: str) -> bool:
        """Read a row or a result, and tell whether the line is one."""
        numbered = _ROW.match(line)
        start = numbered.end() if numbered else 0
        line = " " * start + line[start:]
        cells = list(_CELL.finditer(line))
        readable = not line[: cells[0].start() if cells else None].strip() and len(cells) <= 3
        if numbered:
            entries, row = self.match.games[-1].entries, int(numbered[1])
            self._scores_due = False
            if self._row and row > self._row + 1:
                entries.append(Gap(self._row + 1, "the row is missing"))
            if not readable:
                entries.append(Gap(row, f"{line.strip()!r:.60} cannot be read"))
            self._row = row
        if not readable:
            return bool(numbered)
        ends = [*(cell.start() for cell in cells[1:]), len(line)]
        for index, (cell, end) in enumerate(zip(cells, ends, strict=False)):
            on_right = index > 0 or (len(cells) == 1 and cell.start() > _RIGHT_COLUMN)
            if cell["result"] and cell.start() - start < _LEFT_COLUMN:
                self.match.games[-1].points = int(cell["points"])
            else:
                self._cell(cell, line[cell.end() : end].strip(), self._left_seat ^ on_right)
        return True

    def _cell(self, cell: re.Match[str], rest: str, seat: int) -> None:
        game = self.match.games[-1]
        if cell["dice"]:
            dice = int(cell["dice"][0]), int(cell["dice"][1])
            text = "Illegal play" if cell["position"] else rest
            self._add(Action(self._row, seat, dice, text))
            if cell["position"]:
                self._add_setup(self._row, partial(_snowie_setup, cell["position"], 1 - seat))
                if _is_marker(game.entries):
                    del game.entries[0]
        elif cell["cube"]:
            self._add(Action(self._row, seat, None, _CUBE_MOVES[cell["cube"].lower()]))
        elif cell["result"]:
            game.winner = seat if cell["result"].lower() == "wins" else 1 - seat
            game.points = int(cell["points"])

    def _add(self, action: Action) -> None:
        entries = self.match.games[-1].entries
        first = entries[0] if len(entries) == 1 else None
        if isinstance(first, Action) and first.row < action.row:
            # Alone in the first row, it is the right player's, even if its indent was lost.
            entries[0] = first._replace(seat=1 - self._left_seat)
        entries.append(action)


def _is_marker(entries: list[Entry]) -> bool:
    """Whether a game's first roll only sets the board up, as no move shifts both sides."""
    if len(entries) != 2 or not isinstance(entries[0], Action) or not isinstance(entries[1], Setup):
        return False
    board = entries[1].board
    return board is not None and bool((board != START).any(axis=1).all())


def _snowie_setup(text: str, on_roll: int, row: int) -> Setup:
    """The position after an illegal play, from Snowie's fields, which end in the board and dice.

    The board is the opponent's bar, points 1 to 24 and the bar of the side on roll, whose checkers
    are the positive ones.
    """
    fields = text.rstrip("; ").split(";")[-(BAR + 3) : -2]
    if len(fields) <= BAR or not all(re.fullmatch("-?[0-9]{1,2}", field) for field in fields):
        raise UserError("the position after the illegal play is not 26 numbers and two dice")
    his_bar, *points, my_bar = map(int, fields)
    mine = {point: count for point, count in enumerate(points, 1) if count > 0}
    his = {BAR - point: -count for point, count in enumerate(points, 1) if count < 0}
    board = make_board(mine | {BAR: abs(my_bar)}, his | {BAR: abs(his_bar)})
    return Setup(row, turned(board) if on_roll else board)
