"""A written match, played through by the rules. A fault becomes a warning with its game and row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, zip_longest

from ....errors import UserError
from ..formats.notation import PASS, read_move, segments_of, write_move
from ..formats.steps import after_steps
from ..game import BACKGAMMON
from ..rules.board import STARTS, check_dice, turned
from ..rules.moves import legal_results
from ..rules.position import BEAVER, DOUBLE, RACCOON, ROLL, TAKE, Position
from ..rules.stakes import Stakes
from .played import PlayedGame, PlayedMatch, Turn
from .written import Action, Entry, Gap, Setup, WrittenGame, WrittenMatch

_UNKNOWN = re.compile(r"\?+")
_LOOKAHEAD = 200
_MOST_FAULTS = 10
"""In one game. Each costs a search for the board that the later moves fit."""


def replay(written: WrittenMatch) -> PlayedMatch:
    """`UserError` if the rules are impossible or no game has a move."""
    Stakes(length=written.length, cube_limit=written.cube_limit)
    match = PlayedMatch(written.names, [], written.length, [*written.warnings], written.date)
    if not written.length and written.jacoby is None:
        match.warnings.append(
            "the file does not mention the Jacoby rule, so it is taken to be off; "
            'to turn it on, begin the file with the line ; [Jacoby "On"]'
        )
    if written.length > 1 and not written.crawford_rule:
        match.warnings.append("the Crawford rule was off, but the match equity table assumes it")
    written.beavers |= any(map(_has_beaver, written.games))
    score_before: Sequence[int] = ()
    for game, following in zip_longest(written.games, written.games[1:]):
        try:
            stakes = _stakes(written, game, score_before)
        except UserError as error:
            match.warnings.append(f"game {game.number} is left out: {error}")
            continue
        score_before, gains = stakes.score, _gains(game, following)
        start = Position(STARTS[written.variation].tobytes(), opening=True, stakes=stakes)
        match.games.append(_GameReplay(game, start, match.warnings).play(gains))
    if not any(game.turns for game in match.games):
        raise UserError("; ".join(["no game has a move that can be played", *match.warnings[-1:]]))
    return match


def _has_beaver(game: WrittenGame) -> bool:
    texts = [one.text for one in game.entries if isinstance(one, Action)]
    return (DOUBLE, DOUBLE) in pairwise(texts)


def _gains(game: WrittenGame, following: WrittenGame | None) -> tuple[int, int] | None:
    """What each seat scored in `game`, if the next game's score tells."""
    if following and following.number == game.number + 1 and following.score and game.score:
        return following.score[0] - game.score[0], following.score[1] - game.score[1]
    return None


def _stakes(match: WrittenMatch, game: WrittenGame, score_before: Sequence[int]) -> Stakes:
    if game.score is None:
        raise UserError("its score is missing or cannot be read")
    crawford = game.crawford
    if crawford is None:  # the first game at match point, unless it has a double
        match_point = match.length - 1
        first = game.score.count(match_point) == 1 and match_point not in score_before
        doubled = any(isinstance(one, Action) and one.text == DOUBLE for one in game.entries)
        crawford = match.crawford_rule and first and not doubled
    return Stakes(
        length=match.length,
        score=game.score,
        crawford=crawford,
        jacoby=bool(match.jacoby) and not match.length and match.cube_limit > 1,
        beavers=match.beavers and not match.length and match.cube_limit > 1,
        cube_limit=match.cube_limit,
    )


class _GameReplay:
    def __init__(self, written: WrittenGame, start: Position, warnings: list[str]) -> None:
        self._written, self._warnings = written, warnings
        self._game = PlayedGame(written.number, [], written.winner, written.points)
        self._position = start
        self._pending: list[Setup] = []
        self._faults = 0

    def play(self, gains: tuple[int, int] | None) -> PlayedGame:
        entries = self._written.entries
        for index, entry in enumerate(entries):
            if isinstance(entry, Setup):
                self._pending.append(entry)
                continue
            try:
                if isinstance(entry, Gap):
                    raise UserError(entry.reason)
                self._act(entry, entries[index + 1 : index + 1 + _LOOKAHEAD])
            except UserError as error:
                self._warn(entry, f"{error}; the rest of this game is not reviewed")
                break
        self._settle_result(gains)
        return self._game

    def _settle_result(self, gains: tuple[int, int] | None) -> None:
        """The moves tell the result, or else the next score, or else the file's own words."""
        game, last = self._game, self._position
        winner_by_score = None
        if gains and min(gains) == 0 and max(gains) > 0:
            winner_by_score = gains.index(max(gains))
        if last.is_over:
            game.winner, game.points = last.winner(), abs(last.points())
        elif gains and winner_by_score is not None:
            game.winner, game.points = winner_by_score, max(gains)
        elif game.winner is None and game.points:
            game.points = 0
            self._warnings.append(f"game {game.number}: its result is in neither player's column")
        elif game.winner is not None and last.stakes:  # some sites write a code for a resignation
            backgammon = 3 * last.stakes.cube
            whole_match = last.stakes.away(game.winner) if last.stakes.length else backgammon
            if game.points > max(backgammon, whole_match):
                game.points = whole_match
        money_without_scores = gains == (0, 0) and last.stakes and not last.stakes.length
        if gains and game.winner != winner_by_score and not money_without_scores:
            self._warnings.append(
                f"game {game.number + 1}: its score does not follow from the game before, "
                "and is used as written"
            )

    def _warn(self, entry: Entry, message: str) -> None:
        self._warnings.append(f"game {self._game.number}, row {entry.row}: {message}")

    def _act(self, action: Action, later: Sequence[Entry]) -> None:
        if self._position.redoubles and action.dice:  # some files leave that take out
            self._cube_move(Action(action.row, self._position.decider, None, TAKE))
        if self._pending:
            self._set_up(action.seat)
        position = self._position
        if position.is_over:
            raise UserError("the game is already over")
        if position.doubled and action.dice is None and action.text == DOUBLE:
            action = action._replace(text=RACCOON if position.redoubles else BEAVER)
        if action.seat != position.decider and not position.opening:
            raise UserError("the same player acts twice, so something is missing before this")
        if action.dice:
            self._checker_move(action, later)
        else:
            self._cube_move(action)

    def _set_up(self, seat: int) -> None:
        position, stakes = self._position, self._position.stakes
        assert stakes is not None
        sides, cube, owner = position.board, stakes.cube, stakes.owner
        sides = turned(sides) if position.seat else sides
        for setup in self._pending:
            sides = sides if setup.board is None else setup.board
            if setup.cube:
                cube, owner = setup.cube, setup.owner
        checkers = (turned(sides) if seat else sides).tobytes()
        opening = position.opening and any(checkers == one.tobytes() for one in STARTS.values())
        if position.opening:
            self._game.from_opening = opening
        stakes = replace(stakes, cube=cube, owner=owner)
        self._position = Position(checkers, seat=seat, opening=opening, stakes=stakes)
        self._pending = []

    def _cube_move(self, action: Action) -> None:
        position, stakes = self._position, self._position.stakes
        assert stakes is not None
        dead = stakes.length and stakes.cube >= stakes.away(position.seat)
        if dead and action.text == DOUBLE and stakes.owner != 1 - action.seat:
            self._warn(action, "a double of a dead cube, which some sites allow, is not judged")
            self._position = replace(position, doubled=True)
            return
        self._position = position.after_cube_move(action.text)
        if not dead:
            self._game.turns.append(Turn(position, action.text, action.row))

    def _checker_move(self, action: Action, later: Sequence[Entry]) -> None:
        position, turns = self._position, self._game.turns
        assert action.dice is not None
        check_dice(action.dice)
        if position.doubled:
            raise UserError("the double before this roll has no answer")
        if position.may_double:
            turns.append(Turn(position, ROLL, action.row))
        position = replace(position, seat=action.seat).with_dice(*action.dice)
        board = position.board
        results = legal_results(board, position.roll())
        forced = len(results.plays) == 1 and _UNKNOWN.fullmatch(action.text)
        try:
            chosen = 0 if forced else read_move(board, results, action.text or PASS)
        except UserError:
            turns.append(Turn(position, None, action.row))
            self._recover(position, action, later)
            return
        if forced:
            self._warn(action, f"{_described(action)} is unknown, but it is forced")
        turns.append(Turn(position, write_move(board, results.plays[chosen]), action.row))
        self._position = position.after(results.boards[chosen])

    def _recover(self, position: Position, action: Action, later: Sequence[Entry]) -> None:
        """Go on from the board that the later moves fit best, preferring the move as written."""
        if not later and not action.text:  # a resignation after the roll
            return
        fault = "is unknown" if _UNKNOWN.fullmatch(action.text or "?") else "is illegal"
        fault, self._faults = f"{_described(action)} {fault}", self._faults + 1
        if not later or not isinstance(later[0], Action):
            self._warn(action, f"{fault}, and is not judged")
            return
        if self._faults > _MOST_FAULTS:
            raise UserError(fault)
        board = position.board
        results = legal_results(board, position.roll())
        reaches = [_reach(position.after(result), later) for result in results.boards]
        with suppress(UserError):
            written = position.after(turned(after_steps(board, segments_of(action.text))))
            if _reach(written, later) >= max(reaches):
                self._warn(action, f"{fault}, and is not judged; play goes on from it as written")
                self._position = written
                return
        if reaches.count(max(reaches)) > 1:
            raise UserError(f"{fault}, and the later moves do not show what was played")
        best = reaches.index(max(reaches))
        move = write_move(board, results.plays[best])
        self._warn(action, f"{fault}, and is not judged; the later moves fit {move}")
        self._position = position.after(results.boards[best])


def _described(action: Action) -> str:
    assert action.dice is not None
    return f'the move "{action.dice[0]}{action.dice[1]}: {action.text:.60}"'


def _reach(position: Position, later: Sequence[Entry]) -> int:
    """How many of the `later` entries can be played on from `position`."""
    for index, entry in enumerate(later):
        if not isinstance(entry, Action):
            return index
        try:
            if entry.dice:
                position = BACKGAMMON.play(position.with_dice(*entry.dice), entry.text or PASS)
        except UserError:
            return index
    return len(later)
