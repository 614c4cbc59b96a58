"""Backgammon in the app: click or drag the checkers, and confirm. The cube has buttons."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ....arenas.moves.grader import Judge
from ....arenas.moves.judgement import Totals
from ....engines.backgammon.engine import BgNet
from ....engines.backgammon.formats.svg_board import SEAT_NAMES, board_svg, score_of
from ....engines.backgammon.game import BACKGAMMON, Backgammon, Position, Stakes
from ....engines.backgammon.gnubg import Gnubg
from ....engines.backgammon.matches.mat_writer import mat_lines
from ....engines.backgammon.rules.position import CUBE_MOVES
from ....engines.inference.heads import SCALAR
from ....engines.interface import Engine
from ....errors import UserError
from ....workflows.backgammon.annotated import annotated_sgf
from ....workflows.backgammon.files import SUFFIXES, read_match
from ....workflows.backgammon.review import RECHECK
from ....workflows.library import Match, Review
from ...records import SavedGame
from ...view import Clicks, Ending, GameView, Scene, Spot
from . import clicking
from .editor import BoardEditor

_LENGTHS = (1, 3, 5, 7, 9, 11, 15, 25)
_STAKES = {
    "money": Stakes(jacoby=True),
    "beavers": Stakes(jacoby=True, beavers=True),
    **{f"match-{length}": Stakes(length=length) for length in _LENGTHS},
    "cubeless": Stakes(cube_limit=1),
}


class View(GameView[Position]):
    unit = "equity"
    decimals = 3
    position_help = "A GNU Backgammon ID or an XGID"
    variants: ClassVar[Mapping[str, str]] = {
        "money": "Money, with the Jacoby rule",
        "beavers": "Money, with the Jacoby rule and beavers",
        **{f"match-{length}": f"Match to {length}" for length in _LENGTHS},
        "cubeless": "Money, without the cube",
    }
    rollout_engine = "bg_rollout"
    unlisted_moves = ("roll",)
    match_suffixes = (*SUFFIXES, ".zip")
    can_resign = can_flip = can_annotate = True
    editor = BoardEditor()

    def seat_names(self, count: int) -> Sequence[str]:
        return SEAT_NAMES

    def game_of(self, variant: str | None) -> Backgammon:
        return Backgammon(_STAKES[variant or "money"])

    def start_from(self, position: Position, seed: int) -> Position:
        """A bare ID gets stakes, without which it would not say whose turn it is."""
        staked = replace(position, stakes=position.stakes or _STAKES["cubeless"])
        return BACKGAMMON.chance(staked, seed, 0)

    def start_again(self, first: Position, seed: int) -> Position:
        stakes = first.stakes or _STAKES["cubeless"]
        return _opening(replace(stakes, cube=1, owner=None, score=(0, 0), crawford=False), seed)

    def suited(self, engine: Engine[Position]) -> Engine[Position]:
        """A network with a scalar head gives no chances, so it must ignore cube and score."""
        if isinstance(engine, BgNet) and engine.network.heads == (SCALAR,):
            return replace(engine, cubeful=False)
        return engine

    def check_opponent(self, engine: Engine[Position], start: Position) -> None:
        if isinstance(engine, Gnubg) and start.stakes and start.stakes.cube_limit > 1:
            raise UserError("gnubg has no cube: play without the cube, or against gnubg_cli")

    def resignation(self, position: Position, answer: dict[str, Any]) -> int:
        """The least of a game, a gammon and a backgammon that is worth as much as playing on."""
        stakes = position.stakes or _STAKES["cubeless"]
        equity = answer.get("value") or 0  # from an engine that gives no chances
        if chances := answer.get("chances"):
            kinds = "gammon", "backgammon"
            equity = sum(chances[f"win_{kind}"] - chances[f"lose_{kind}"] for kind in kinds)
            equity += 2 * chances["win"] - 1
        expected_loss = min(round(-equity, 2), 3)
        return stakes.cube * (max(1, math.ceil(expected_loss)) if stakes.gammons_count else 1)

    def next_game(self, finished: Position, resigned: Ending | None, seed: int) -> Position | None:
        if not (finished.stakes and finished.stakes.length):
            return None
        stakes = finished.stakes.after_game(*_ending(finished, resigned))
        return _opening(stakes, seed) if stakes else None

    def result(
        self, finished: Position, names: Sequence[str], resigned: Ending | None = None
    ) -> str:
        (winner, points), stakes = _ending(finished, resigned), finished.stakes
        words = f"{names[winner]} won {points} {'point' if points == 1 else 'points'}"
        if resigned:
            words += " by resignation"
        elif stakes and points > stakes.cube:
            words += " with a gammon" if points == 2 * stakes.cube else " with a backgammon"
        if stakes and stakes.length and points >= stakes.away(winner):
            return f"{words}, and the match."
        return f"{words}."

    def score(self, position: Position, resigned: Ending | None = None) -> list[int] | None:
        score = score_of(position)
        if resigned:
            score[resigned.winner] += resigned.points
        return score if any(score) or (position.stakes and position.stakes.length) else None

    def label(self, position: Position, move: str) -> str:
        return "No move" if move == "pass" else move.capitalize() if move in CUBE_MOVES else move

    def roll(self, position: Position) -> str:
        return "".join(map(str, position.dice or ()))

    def picture(self, position: Position, scene: Scene) -> str:
        steps, low_die_first = clicking.read(scene.clicks)
        return board_svg(
            position,
            scene.marks,
            bottom=scene.bottom,
            steps=steps,
            last=None if steps or not scene.last or scene.score else scene.last.move,
            names=scene.names or SEAT_NAMES,
            low_die_first=low_die_first,
            score=scene.score,
        )

    def clicks(self, position: Position) -> dict[Clicks, str]:
        return clicking.ways(position)

    def spots(self, position: Position, clicks: Clicks) -> list[Spot]:
        return clicking.spots(position, clicks)

    def to_confirm(self, position: Position, clicks: Clicks) -> str | None:
        return clicking.whole_move(position, clicks)

    def reviewer(self, engine: Engine[Position]) -> Judge:
        """As `analyze.py engine.ply=2 match=…`, whose reviews the app then shares."""
        if isinstance(engine, BgNet) and engine.ply is None:
            engine = replace(engine, ply=2)
        return Judge(engine=engine)

    def rechecker(self) -> Judge:
        return Judge(engine=RECHECK)

    def annotated(self, review: Review) -> str:
        return annotated_sgf(review)

    def figures(self, totals: Totals) -> list[tuple[str, str]]:
        return [
            ("PR", "–" if totals.pr is None else f"{totals.pr:.1f}"),
            ("Checker errors", f"{totals.checker_error:.3f}"),
            ("Cube errors", f"{totals.cube_error:.3f}"),
            ("Luck", f"{totals.luck:+.3f}"),
            ("Decisions", str(totals.decisions)),
            ("Blunders", str(totals.blunders)),
        ]

    def as_match(self, game: SavedGame) -> Match:
        """By way of its match file if it has one, since that gives the rules and the results."""
        if self.file_suffix(game) == ".json":
            return super().as_match(game)
        return read_match(self.write_match(game).encode())

    def read_match(self, content: bytes) -> Match:
        return read_match(content)

    def file_suffix(self, match: SavedGame) -> str:
        """A `.mat` file cannot hold a game that began anywhere but at the opening roll."""
        if not match.turns:
            return ".json"
        first = BACKGAMMON.parse(match.turns[0].position)
        is_opening = first.checkers == BACKGAMMON.initial().checkers and first.dice
        return ".mat" if is_opening else ".json"

    def write_match(self, match: SavedGame) -> str:
        games = {
            number: [(BACKGAMMON.parse(turn.position), turn.move) for turn in turns]
            for number, turns in itertools.groupby(match.turns, lambda turn: turn.game)
        }
        resigned = {
            index: (1 - match.seat, match.resigned[number])
            for index, number in enumerate(games)
            if number in match.resigned
        }
        return "".join(f"{line}\n" for line in mat_lines(match.names, games.values(), resigned))


def _opening(stakes: Stakes, seed: int) -> Position:
    """Its dice follow the score too, or a game resigned at once would come again."""
    first = replace(Backgammon(stakes).initial(), game=sum(stakes.score))
    return BACKGAMMON.chance(first, seed, 0)


def _ending(finished: Position, resigned: Ending | None) -> Ending:
    return resigned or Ending(finished.winner(), abs(finished.points()))
