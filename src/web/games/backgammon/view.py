"""Backgammon in the app: click a checker, then where it goes. The cube's moves are buttons."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from ....engines.backgammon.engine import BgNet
from ....engines.backgammon.formats.steps import Steps, after_steps, step_orders
from ....engines.backgammon.formats.svg_board import SEAT_NAMES, board_svg, score_of
from ....engines.backgammon.game import BACKGAMMON, Backgammon, BackgammonMatch, Position, Stakes
from ....engines.backgammon.gnubg import Gnubg
from ....engines.backgammon.matches.files import read_match
from ....engines.backgammon.matches.mat_writer import mat_lines
from ....engines.backgammon.rules.board import BAR, OFF, OTHER
from ....engines.inference.heads import SCALAR
from ....engines.interface import Engine
from ....errors import UserError
from ....workflows.backgammon.review_report import BLUNDER, ERROR
from ...records import MAX_TURNS, Match, Turn
from ...view import Clicks, GameView, Grades, Scene, Spot

_LENGTHS = (1, 3, 5, 7, 9, 11, 15, 25)
_STAKES = {
    "money": Stakes(jacoby=True),
    **{f"match-{length}": Stakes(length=length) for length in _LENGTHS},
    "cubeless": Stakes(cube_limit=1),
}
_LABELS = {"roll": "Roll", "double": "Double", "take": "Take", "drop": "Drop", "pass": "Pass"}
_SPOTS = {OFF: "off", **{point: str(point) for point in range(1, BAR)}, BAR: "bar"}
_PLACES = {spot: place for place, spot in _SPOTS.items()}


class View(GameView):
    seat_names = SEAT_NAMES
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
    match_suffixes = (".mat", ".txt", ".sgf")
    searches_moves_equally = True
    clicks_per_step = 2

    @property
    def grades(self) -> Grades:
        return Grades(ERROR, 2 * ERROR, BLUNDER)

    def start(self, seed: int, variant: str | None) -> str:
        game = Backgammon(_STAKES[variant or "money"])
        return game.dump(game.chance(game.initial(), seed, 0))

    def start_from(self, position: str, seed: int) -> str:
        """A bare ID gets stakes, without which it would not say whose turn it is."""
        state = BACKGAMMON.parse(position)
        state = replace(state, stakes=state.stakes or _STAKES["cubeless"])
        return BACKGAMMON.dump(BACKGAMMON.chance(state, seed, 0))

    def suited(self, engine: Engine[Position]) -> Engine[Position]:
        """A network with a scalar head gives no chances, so it must ignore cube and score."""
        if isinstance(engine, BgNet) and engine.network.heads == (SCALAR,):
            return replace(engine, cubeful=False)
        return engine

    def check_opponent(self, engine: Engine[Position], start: str) -> None:
        stakes = BACKGAMMON.parse(start).stakes
        if isinstance(engine, Gnubg) and stakes and stakes.cube_limit > 1:
            raise UserError("gnubg has no cube: play without the cube, or against gnubg_cli")

    def next_game(self, finished: str, seed: int) -> str | None:
        position = BACKGAMMON.parse(finished)
        if not (position.stakes and position.stakes.length):
            return None
        match = BackgammonMatch(position.stakes)
        return None if match.outcome(position) else match.dump(match.chance(position, seed, 0))

    def result(self, finished: str, names: Sequence[str]) -> str:
        position = BACKGAMMON.parse(finished)
        winner, points, stakes = position.winner(), abs(position.points()), position.stakes
        words = f"{names[winner]} won {points} {'point' if points == 1 else 'points'}"
        if stakes and stakes.length and points >= stakes.away(winner):
            return f"{words}, and the match."
        return f"{words}."

    def score(self, position: str) -> Sequence[int] | None:
        state = BACKGAMMON.parse(position)
        return score_of(state) if state.stakes and state.stakes.length else None

    def label(self, position: str, move: str) -> str:
        return _LABELS.get(move, move) or "move unknown"

    def roll(self, position: str) -> str:
        return "".join(map(str, BACKGAMMON.parse(position).dice or ()))

    def picture(self, position: str, scene: Scene) -> str:
        places = [_PLACES[spot] for spot in scene.clicks]
        steps = list(zip(places[::2], places[1::2], strict=False))
        return board_svg(
            BACKGAMMON.parse(position),
            scene.marks,
            bottom=scene.bottom,
            steps=steps,
            last=None if steps or not scene.last else scene.last.move,
            names=scene.names or self.seat_names,
        )

    def clicks(self, position: str) -> dict[Clicks, str]:
        state = BACKGAMMON.parse(position)
        if state.is_over or not state.dice:
            return {}
        return {
            tuple(_SPOTS[place] for place in itertools.chain(*way)): move
            for steps, move in step_orders(state).items()
            for way in _with_shortcuts(state, steps)
            if way
        }

    def spot(self, name: str) -> Spot:
        labels = {"bar": "the bar", "off": "bear off"}
        return Spot(f'[data-spot="{name}"]', labels.get(name, f"point {name}"))

    def read_match(self, content: bytes) -> Match:
        match = read_match(content)
        turns = [
            Turn(position=BACKGAMMON.dump(turn.position), move=turn.move or "", game=game.number)
            for game in match.games
            for turn in game.turns
        ]
        if len(turns) > MAX_TURNS:
            raise UserError(
                f"the app reviews {MAX_TURNS:,} decisions at most; analyze.py does more"
            )
        return Match(
            game=BACKGAMMON.name,
            names=match.names,
            turns=turns,
            from_opening={game.number: game.from_opening for game in match.games},
            warnings=match.warnings,
        )

    def file_suffix(self, match: Match) -> str:
        """A `.mat` file cannot hold a game that began anywhere but at the opening roll."""
        if not match.turns:
            return ".json"
        first = BACKGAMMON.parse(match.turns[0].position)
        is_opening = first.checkers == BACKGAMMON.initial().checkers and first.dice
        return ".mat" if is_opening else ".json"

    def write_match(self, match: Match) -> str:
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
