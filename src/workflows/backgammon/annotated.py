"""A review as an `.sgf` file, whose analysis GNU Backgammon shows as it does its own."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from ...arenas.moves.judgement import Judgement
from ...engines.backgammon.cube.payoffs import worth_of_equity
from ...engines.backgammon.formats.notation import read_play
from ...engines.backgammon.game import BACKGAMMON, DOUBLE, ROLL, Position, Stakes
from ...engines.backgammon.rules.board import BAR, OFF, START, turned
from ...engines.backgammon.rules.moves import steps_of
from ...engines.backgammon.rules.position import REDOUBLES
from ...engines.backgammon.search.answers import CHANCE_NAMES, opposite_chances
from ..library import Review

_COLOURS = "WB"
_MOVE_MARKS = {"doubtful": "DO[]", "mistake": "BM[1]", "blunder": "BM[2]"}
_NO_DOUBLE_MARKS = {"doubtful": "DC[]", "mistake": "BC[1]", "blunder": "BC[2]"}


def annotated_sgf(review: Review) -> str:
    """Seat 0 is White."""
    games = itertools.groupby(review.judgements, lambda one: one.game)
    return "".join(f"({_game(review, number, list(own))})\n" for number, own in games)


def _game(review: Review, number: int, judgements: Sequence[Judgement]) -> str:
    stakes = BACKGAMMON.parse(judgements[0].position).stakes or Stakes(cube_limit=1)
    position = Position(START.tobytes(), seat=judgements[0].seat, stakes=Stakes())
    nodes: list[str] = []
    no_double = None
    for one in judgements:
        if not one.move:  # the next node sets the board that it left
            no_double = None
            continue
        before = BACKGAMMON.parse(one.position)
        if not (before.doubled or no_double):
            nodes += _set_up(position, before)
        position = BACKGAMMON.play(before, one.move)
        if one.move == ROLL:  # it has no node, and its analysis goes with the move that follows
            no_double = one
            continue
        node = _checker_move(one, before, no_double) if before.dice else _cube_move(one, before)
        note = one.rechecked or (no_double and no_double.rechecked)
        nodes.append(node + (f"C[Judged by {_text(note)}]" if note else ""))
        no_double = None
    return "\n".join([_root(review, number, stakes, position), *nodes])


def _root(review: Review, number: int, stakes: Stakes, last: Position) -> str:
    rules = {
        "NoCube": stakes.cube_limit == 1,
        "Crawford": stakes.length,
        "CrawfordGame": stakes.crawford,
        "Jacoby": stakes.jacoby,
    }
    white, black = stakes.score
    root = (
        f";FF[4]GM[6]CA[UTF-8]AP[Plyground:1]"
        f"MI[length:{stakes.length}][game:{number - 1}][ws:{white}][bs:{black}]"
        f"PW[{_text(review.names[0])}]PB[{_text(review.names[1])}]AN[{_text(review.judge)}]"
    )
    if any(rules.values()):
        root += f"RU[{':'.join(name for name, holds in rules.items() if holds)}]"
    if review.date:
        root += f"DT[{review.date}]"
    if result := review.results.get(number):
        root += f"RE[{_COLOURS[result.winner]}+{result.points}{'' if last.is_over else 'R'}]"
    return root


def _text(text: str) -> str:
    return re.sub(r"([\]\\:])", r"\\\1", " ".join(text.split()))


def _letter(place: int, seat: int) -> str:
    if place in (BAR, OFF):
        return "y" if place == BAR else "z"
    return chr(ord("a") + (BAR - place if seat else place) - 1)


def _set_up(reached: Position, wanted: Position) -> Iterator[str]:
    """Where the moves do not lead to a position: after an illegal one, or with a set board."""
    if (reached.checkers, reached.seat) != (wanted.checkers, wanted.seat):
        sides = turned(wanted.board) if wanted.seat else wanted.board
        white, black = (
            "".join(f"[{_letter(place, seat)}]" * int(side[place]) for place in range(1, BAR + 1))
            for seat, side in enumerate(sides)
        )
        yield f";PL[{_COLOURS[wanted.seat]}]AE[a:y]AW{white}AB{black}"
    old, new = reached.stakes, wanted.stakes
    if old and new and (old.cube, old.owner) != (new.cube, new.owner):
        yield f";CV[{new.cube}]"
        yield f";CP[{'c' if new.owner is None else _COLOURS[new.owner].lower()}]"


def _checker_move(one: Judgement, position: Position, no_double: Judgement | None) -> str:
    board, (high, low) = position.board, position.roll()

    def letters(move: str) -> str:
        steps = steps_of(read_play(board, (high, low), move)[1])
        return "".join(_letter(place, one.seat) for s in steps for place in (s.source, s.target))

    node = f";{_COLOURS[one.seat]}[{high}{low}{letters(one.move or '')}]"
    if no_double:
        node += _cube_analysis(no_double, position) + _NO_DOUBLE_MARKS.get(
            no_double.grade or "", ""
        )
    if one.choices:
        node += f"A[{[option.move for option in one.choices].index(one.move or '')}]"
    for option in one.choices:
        figures = _numbers([*_chances(option.chances), option.value or 0])
        node += f"[{letters(option.move)} E ver 3 {figures} {one.depth or 0}C 0 1 0.000000 1]"
    return node + _MOVE_MARKS.get(one.grade or "", "") + f"LU[{one.luck or 0:.5f}]"


def _cube_move(one: Judgement, position: Position) -> str:
    node = f";{_COLOURS[one.seat]}[{DOUBLE if one.move in REDOUBLES else one.move}]"
    if position.redoubles or one.move in REDOUBLES:  # GNUBG keeps no analysis of these
        return node
    return node + _cube_analysis(one, position) + _MOVE_MARKS.get(one.grade or "", "")


def _cube_analysis(one: Judgement, position: Position) -> str:
    """The doubler's figures without a double, and after a take. In a match, they are chances."""
    if not (one.cube and position.stakes):
        return ""
    named = one.choices[0].chances
    chances = _chances(opposite_chances(named) if named and position.doubled else named)
    cubeless = 2 * chances[0] - 1 + sum(chances[1:3]) - sum(chances[3:])
    equities = [one.cube["no_double"], one.cube["double_take"]]
    if position.stakes.length:
        equities = [worth_of_equity(each, position.stakes, position.seat) for each in equities]
    figures = _numbers([number for each in equities for number in (*chances, cubeless, each)])
    return f"DA[E ver 3 {one.depth or 0}C 1 0.000000 1 {figures}]"


def _chances(named: Mapping[str, float] | None) -> list[float]:
    return [(named or {}).get(name, 0.0) for name in CHANCE_NAMES]


def _numbers(numbers: Sequence[float]) -> str:
    return " ".join(f"{number:.6f}" for number in numbers)
