"""Backgammon in the app: click a checker, then where it goes. The cube's moves are buttons."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from ....arenas.moves.grader import Judge
from ....arenas.moves.judgement import Totals
from ....engines.backgammon.engine import BgNet
from ....engines.backgammon.formats.steps import Steps, after_steps, step_orders
from ....engines.backgammon.formats.svg_board import SEAT_NAMES, board_svg, score_of
from ....engines.backgammon.game import BACKGAMMON, Backgammon, BackgammonMatch, Position, Stakes
from ....engines.backgammon.gnubg import Gnubg
from ....engines.backgammon.matches.mat_writer import mat_lines
from ....engines.backgammon.rules.board import BAR, OFF, OTHER
from ....engines.inference.heads import SCALAR
from ....engines.interface import Engine
from ....errors import UserError
from ....workflows.backgammon.files import SUFFIXES, read_match
from ....workflows.library import Match
from ...records import SavedGame
from ...view import Clicks, GameView, Scene, Spot

_LENGTHS = (1, 3, 5, 7, 9, 11, 15, 25)
_STAKES = {
    "money": Stakes(jacoby=True),
    **{f"match-{length}": Stakes(length=length) for length in _LENGTHS},
    "cubeless": Stakes(cube_limit=1),
}
_LABELS = {"roll": "Roll", "double": "Double", "take": "Take", "drop": "Drop", "pass": "Pass"}
_SPOTS = {OFF: "off", **{point: str(point) for point in range(1, BAR)}, BAR: "bar"}
_PLACES = {spot: place for place, spot in _SPOTS.items()}


class View(GameView[Position]):
    unit = "equity"
    decimals = 3
    position_help = "A GNU Backgammon ID or an XGID"
    variants: ClassVar[Mapping[str, str]] = {
        "money": "Money, with the Jacoby rule",
        **{f"match-{length}": f"Match to {length}" for length in _LENGTHS},
        "cubeless": "Money, without the cube",
    }
    rollout_engine = "bg_rollout"
    unlisted_moves = ("roll",)
    match_suffixes = (*SUFFIXES, ".zip")

    def seat_names(self, count: int) -> Sequence[str]:
        return SEAT_NAMES

    def game_of(self, variant: str | None) -> Backgammon:
        return Backgammon(_STAKES[variant or "money"])

    def start_from(self, position: Position, seed: int) -> Position:
        """A bare ID gets stakes, without which it would not say whose turn it is."""
        staked = replace(position, stakes=position.stakes or _STAKES["cubeless"])
        return BACKGAMMON.chance(staked, seed, 0)

    def suited(self, engine: Engine[Position]) -> Engine[Position]:
        """A network with a scalar head gives no chances, so it must ignore cube and score."""
        if isinstance(engine, BgNet) and engine.network.heads == (SCALAR,):
            return replace(engine, cubeful=False)
        return engine

    def check_opponent(self, engine: Engine[Position], start: Position) -> None:
        if isinstance(engine, Gnubg) and start.stakes and start.stakes.cube_limit > 1:
            raise UserError("gnubg has no cube: play without the cube, or against gnubg_cli")

    def next_game(self, finished: Position, seed: int) -> Position | None:
        if not (finished.stakes and finished.stakes.length):
            return None
        match = BackgammonMatch(finished.stakes)
        return None if match.outcome(finished) else match.chance(finished, seed, 0)

    def result(self, finished: Position, names: Sequence[str]) -> str:
        winner, points, stakes = finished.winner(), abs(finished.points()), finished.stakes
        words = f"{names[winner]} won {points} {'point' if points == 1 else 'points'}"
        if stakes and stakes.length and points >= stakes.away(winner):
            return f"{words}, and the match."
        return f"{words}."

    def score(self, position: Position) -> Sequence[int] | None:
        return score_of(position) if position.stakes and position.stakes.length else None

    def label(self, position: Position, move: str) -> str:
        return _LABELS.get(move, move)

    def roll(self, position: Position) -> str:
        return "".join(map(str, position.dice or ()))

    def picture(self, position: Position, scene: Scene) -> str:
        places = [_PLACES[spot] for spot in scene.clicks]
        steps = list(zip(places[::2], places[1::2], strict=False))
        return board_svg(
            position,
            scene.marks,
            bottom=scene.bottom,
            steps=steps,
            last=None if steps or not scene.last else scene.last.move,
            names=scene.names or SEAT_NAMES,
        )

    def clicks(self, position: Position) -> dict[Clicks, str]:
        if position.is_over or not position.dice:
            return {}
        return {
            tuple(_SPOTS[place] for place in itertools.chain(*way)): move
            for steps, move in step_orders(position).items()
            for way in _with_shortcuts(position, steps)
            if way
        }

    def spot(self, name: str) -> Spot:
        labels = {"bar": "the bar", "off": "bear off"}
        return Spot(f'[data-spot="{name}"]', labels.get(name, f"point {name}"))

    def reviewer(self, engine: Engine[Position]) -> Judge:
        """As `analyze.py engine.ply=2 match=…`, whose reviews the app then shares."""
        if isinstance(engine, BgNet) and engine.ply is None:
            engine = replace(engine, ply=2)
        return Judge(engine=engine)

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
        games = [
            [(BACKGAMMON.parse(turn.position), turn.move) for turn in turns]
            for _, turns in itertools.groupby(match.turns, lambda turn: turn.game)
        ]
        return "".join(f"{line}\n" for line in mat_lines(match.names, games))


def _with_shortcuts(position: Position, steps: Steps) -> list[Steps]:
    """The steps, and the same with one checker's successive steps joined into one click.

    A stop that hits cannot be left out. Nor can one on the way off: 3/off alone must remain a step
    of one die.
    """
    ways: list[Steps] = [steps[:1]]
    for index, (source, target) in enumerate(steps[1:], 1):
        longer = [(*way, (source, target)) for way in ways]
        if steps[index - 1][1] == source and target != OFF:
            hit = after_steps(position.board, steps[: index - 1])[OTHER, BAR - source]
            if not hit:
                longer += [(*way[:-1], (way[-1][0], target)) for way in ways]
        ways = longer
    return ways
