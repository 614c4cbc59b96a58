"""Money games in the Jellyfish `.mat` format, which GNU Backgammon and others import."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from ..game import BACKGAMMON
from ..rules.board import BAR, OFF, OTHER
from ..rules.moves import legal_results, steps_of
from .notation import read_move

_COLUMN = 34


def mat_lines(
    names: Sequence[str], games: Iterable[tuple[int, int, Sequence[str]]]
) -> Iterator[str]:
    """The lines of one session between two players.

    Each game is its dice seed, the seat of the first of `names`, and its moves.
    """
    left, right = (re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:24] for name in names)
    scores = [0, 0]
    yield " 0 point match"
    for number, (seed, left_seat, moves) in enumerate(games, 1):
        yield from ("", f" Game {number}")
        yield f" {left} : {scores[0]}".ljust(_COLUMN + 5) + f"{right} : {scores[1]}"
        position, cells = BACKGAMMON.initial(), []
        for turn, move in enumerate(moves):
            position = BACKGAMMON.chance(position, seed, turn)
            if turn == 0 and position.seat != left_seat:
                cells.append("")
            board, dice = position.board, position.roll()
            results = legal_results(board, dice)
            chosen, his, words = read_move(board, results, move), board[OTHER], []
            for step in steps_of(results.plays[chosen]):
                hits = step.target != OFF and his[BAR - step.target] == 1
                his[BAR - step.target] = 0
                words.append(f"{step.source}/{step.target}{'*' * int(hits)}")
            cells.append(f"{dice[0]}{dice[1]}: {' '.join(words)}")
            position = position.after(results.boards[chosen])
        for row, pair in enumerate(itertools.zip_longest(cells[::2], cells[1::2], fillvalue=""), 1):
            yield f"{row:>3}) {pair[0]:<{_COLUMN}}{pair[1]}".rstrip()
        if outcome := BACKGAMMON.outcome(position):
            winner, points = int((outcome.points > 0) == bool(left_seat)), int(abs(outcome.points))
            scores[winner] += points
            yield " " * (6 + _COLUMN * winner) + f"Wins {points} point{'s' * (points > 1)}"
