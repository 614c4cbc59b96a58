"""Games in the Jellyfish `.mat` format, which GNU Backgammon and eXtreme Gammon import."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..formats.notation import read_cube_move, read_play
from ..game import BACKGAMMON
from ..rules.board import BAR, OFF, OTHER, STARTS
from ..rules.moves import steps_of
from ..rules.position import BEAVER, DOUBLE, DROP, RACCOON, ROLL, TAKE, Position
from ..rules.stakes import Stakes

_COLUMN = 34


def mat_lines(
    names: Sequence[str],
    games: Iterable[Sequence[tuple[Position, str]]],
    resigned: Mapping[int, tuple[int, int]] | None = None,
) -> Iterator[str]:
    """The lines of one match or money session, with seat 0 on the left.

    `names` are by seat. Each game is its legal (position, move) pairs, and may be unfinished.
    `resigned` has the winner and the points of any that ended so, by their index.
    """
    left, right = (re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:24] for name in names)
    score = [0, 0]
    for number, moves in enumerate(filter(None, games), 1):
        stakes = moves[0][0].stakes or Stakes(cube_limit=1)
        if number == 1:
            yield from _header(stakes, moves[0][0].checkers == STARTS["nackgammon"].tobytes())
        if stakes.length:
            score = list(stakes.score)
        yield from ("", f" Game {number}")
        yield f" {left} : {score[0]}".ljust(_COLUMN + 5) + f"{right} : {score[1]}"
        cells = [""] if moves[0][0].seat else []
        cells += filter(None, itertools.starmap(_cell, moves))
        last, closing = BACKGAMMON.play(*moves[-1]), []
        ending = (last.winner(), abs(last.points())) if last.is_over else None
        if ending := ending or (resigned or {}).get(number - 1):
            winner, points = ending
            score[winner] += points
            result = "Wins 1 point" if points == 1 else f"Wins {points} points"
            if 0 < stakes.length <= score[winner]:
                result += " and the match"
            if last.dropped and winner == 1:  # GNUBG misreads it on a line of its own
                cells.append(f" {result}")
            else:
                closing.append(" " * (6 + _COLUMN * winner) + result)
        for row, pair in enumerate(itertools.zip_longest(cells[::2], cells[1::2], fillvalue=""), 1):
            yield f"{row:>3}) {pair[0]:<{_COLUMN}}{pair[1]}".rstrip()
        yield from closing


def _header(stakes: Stakes, is_nackgammon: bool) -> Iterator[str]:
    if is_nackgammon:
        yield '; [Variation "NackGammon"]'
    if stakes.beavers:
        yield '; [Beaver "On"]'
    if stakes.length:
        yield '; [Crawford "On"]'
    else:
        yield f'; [Jacoby "{"On" if stakes.jacoby else "Off"}"]'
    yield from (f'; [CubeLimit "{stakes.cube_limit}"]', "", f" {stakes.length} point match")


def _cell(position: Position, move: str) -> str:
    """Empty for `roll`, which the format leaves out."""
    if cube_move := read_cube_move(move, position.doubled):
        cube = position.offered_cube
        cells = {ROLL: "", DOUBLE: f" Doubles => {cube}", TAKE: " Takes", DROP: " Drops"}
        cells |= {BEAVER: f" Beavers => {2 * cube}", RACCOON: f" Raccoons => {2 * cube}"}
        return cells[cube_move]
    board, dice = position.board, position.roll()
    his, words = board[OTHER], []
    for step in steps_of(read_play(board, dice, move)[1]):
        star = "*" if step.target != OFF and his[BAR - step.target] == 1 else ""
        his[BAR - step.target] = 0
        words.append(f"{step.source}/{step.target}{star}")
    return f"{dice[0]}{dice[1]}: {' '.join(words)}"
