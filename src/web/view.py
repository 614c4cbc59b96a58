"""What the pages need to know about a game beyond its rules, with defaults that suit any game.

Pages and saved games hold a position as text: itself if its JSON form is a string, and otherwise
that JSON. A move is text too.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeAlias

import pydantic

from ..engines.interface import Engine
from ..engines.protocol import EngineAnalyst, read_json
from ..engines.search.tree import TreeGame
from ..errors import UserError
from .records import Match, Turn

Clicks: TypeAlias = tuple[str, ...]
"""Spots on the board, in the order in which they are clicked."""


class Scene(pydantic.BaseModel):
    """A board that a page wants drawn."""

    position: str
    last: Turn | None = None  # the move that led here
    marks: list[str] = pydantic.Field([], max_length=5)  # moves to show as arrows
    clicks: Clicks = ()  # of a move that is partly entered
    names: tuple[str, str] | None = None  # by seat
    bottom: int | None = pydantic.Field(None, ge=0, le=1)  # the viewer's seat
    narrow: bool = False


class Spot(NamedTuple):
    """Something to click in a picture."""

    selector: str  # in CSS
    label: str


class Grades(NamedTuple):
    """The least loss, in the game's points, that earns a move each name."""

    doubtful: float
    mistake: float
    blunder: float


class GameView:
    """Shows `Game.picture`, or else the text board, and offers the moves as a list."""

    seat_names: tuple[str, str] = ("First player", "Second player")
    unit = "points"
    decimals = 2
    position_help = "The position in the game's JSON form"
    variants: ClassVar[Mapping[str, str]] = {}
    """The labels of the ways to begin a game, by key."""
    rollout_engine: str | None = None
    match_suffixes: tuple[str, ...] = ()
    """Of the files that `read_match` reads."""
    searches_moves_equally = False
    """Whether the engines' listed values compare. A tree search hardly looks at a poor move, so
    there the tutor searches the best move and the played one afresh."""
    unlisted_moves: tuple[str, ...] = ()
    """Moves too routine for a game's list of moves, unless they are errors."""
    clicks_per_step = 1
    """2 if a piece is picked up and then put down."""

    def __init__(self, rules: EngineAnalyst) -> None:
        self.rules = rules

    @property
    def title(self) -> str:
        name, bracket, parameters = self.rules.game.partition("(")
        return f"{name.replace('_', ' ').capitalize()} {bracket}{parameters}".strip()

    @property
    def is_featured(self) -> bool:
        """Whether the game has a view of its own."""
        return type(self) is not GameView

    @property
    def grades(self) -> Grades:
        """Wider in a game that is played for a margin: 1, 2.5 and 5 if that can reach 100."""
        game = self.rules.engine.game
        scale = math.sqrt(game.max_points) if isinstance(game, TreeGame) else 1.0
        return Grades(0.1 * scale, 0.25 * scale, 0.5 * scale)

    @cached_property
    def _positions_are_strings(self) -> bool:
        return isinstance(self.rules.initial(0), str)

    def read(self, text: str) -> Any:
        """The JSON form of a position's text."""
        return text.strip() if self._positions_are_strings else read_json(text)

    def write(self, position: Any) -> str:
        """The text of a position's JSON form."""
        if self._positions_are_strings:
            return str(position)
        return json.dumps(position, separators=(",", ":"))

    def start(self, seed: int, variant: str | None) -> Any:
        """The first position of a game."""
        return self.rules.initial(seed)

    def start_from(self, position: Any, seed: int) -> Any:
        """The first position of a game that is played on from a given one."""
        return self.rules.chance(position, seed, 0)

    def suited(self, engine: Engine[Any]) -> Engine[Any]:
        """An engine with a trained network, with any settings that this network needs to play."""
        return engine

    def check_opponent(self, engine: Engine[Any], start: Any) -> None:
        """Refuse an engine that could not play a game from `start` to its end."""

    def next_game(self, finished: Any, seed: int) -> Any | None:
        """The first position of a match's next game; None if nothing follows."""
        return None

    def result(self, finished: Any, names: Sequence[str]) -> str:
        """How a game ended, as a sentence."""
        outcome = self.rules.outcome(finished)
        assert outcome is not None
        if outcome.score == 0.5:
            return "A draw."
        margin = f" by {abs(outcome.points):g} points" if abs(outcome.points) > 1 else ""
        return f"{names[0 if outcome.score else 1]} won{margin}."

    def score(self, position: Any) -> Sequence[int] | None:
        """Each seat's points in a match of several games, with this game's if it is over."""
        return None

    def label(self, position: Any, move: str) -> str:
        """A move as people read it."""
        return self.rules.meaning(position, move) or move

    def roll(self, position: Any) -> str:
        """The dice to play, to be listed before the move."""
        return ""

    def picture(self, position: Any, scene: Scene) -> str | None:
        """The scene as SVG; None if the game has only a text board."""
        return self.rules.picture(position, scene.marks)

    def clicks(self, position: Any) -> dict[Clicks, str]:
        """Each way to enter a move on the picture, and that move."""
        return {}

    def spot(self, name: str) -> Spot:
        """One of the spots that `clicks` names."""
        return Spot(f'[data-spot="{name}"]', name)

    def read_match(self, content: bytes) -> Match:
        """The games in a file from another program."""
        raise UserError(f"{self.title} has no match files")

    def file_suffix(self, match: Match) -> str:
        """Of the file that the games are saved as. Any but `.json` comes from `write_match`."""
        return ".json"

    def write_match(self, match: Match) -> str:
        """The games as a file for other programs."""
        raise UserError(f"{self.title} has no match files")
