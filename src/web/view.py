"""What the pages need to know about a game beyond its rules, with defaults that suit any game.

Pages and saved games hold a position as text: itself if its JSON form is a string, and otherwise
that JSON. A move is text too.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias

import pydantic

from ..arenas.moves.grader import Judge
from ..arenas.moves.judgement import Totals
from ..engines.games import part_of
from ..engines.interface import Budget, Engine, Game, P
from ..engines.protocol import read_json
from ..errors import UserError
from ..workflows import library
from .editor import Editor
from .records import SavedGame, Turn

JUDGING = Budget(time_ms=150)
"""For one move, in a review and from the tutor."""
Clicks: TypeAlias = tuple[str, ...]
"""Spots on the board, in the order in which they are clicked."""


class Look(pydantic.BaseModel):
    """How a page wants a board drawn."""

    marks: list[str] = pydantic.Field([], max_length=5)  # moves to show as arrows
    clicks: Clicks = ()  # of a move that is partly entered
    playable: bool = False
    bottom: pydantic.NonNegativeInt | None = None  # the seat nearest the viewer
    narrow: bool = False


class Scene(Look):
    position: str
    last: Turn | None = None  # the move that led here
    names: list[str] = []  # by seat
    score: list[int] | None = None  # of a game that was resigned


class Spot(NamedTuple):
    """Something to click in a picture."""

    selector: str  # in CSS
    label: str
    kind: Literal["source", "selected", "target"] = "source"
    clicks: Clicks = ()  # those so far, with this one
    move: str | None = None  # that a click here makes
    drops: Sequence["Spot"] = ()  # where it may be dragged


class Ending(NamedTuple):
    """How a game of a match was decided."""

    winner: int
    points: int


class GameView(Generic[P]):
    """Shows `Game.picture`, or else the text board, and offers `Game.clicks` and the moves."""

    unit = "points"
    decimals = 2
    position_help = "The position in the game's JSON form"
    variants: ClassVar[Mapping[str, str]] = {}
    """The labels of the ways to begin a game, by key."""
    seat_counts: tuple[int, ...] = ()
    """The numbers of players to choose from, if there is a choice."""
    rollout_engine: str | None = None
    match_suffixes: tuple[str, ...] = ()
    """Of the files that `read_match` reads."""
    unlisted_moves: tuple[str, ...] = ()
    """Moves too routine for a game's list of moves, unless they are errors."""
    can_resign = can_flip = can_annotate = False
    editor: Editor[Any, Any] | None = None

    def __init__(self, rules: Game[P]) -> None:
        self.rules = rules
        self._last_cells: tuple[P | None, dict[str, str]] = None, {}

    @property
    def title(self) -> str:
        name, bracket, parameters = self.rules.name.partition("(")
        return f"{name.replace('_', ' ').capitalize()} {bracket}{parameters}".strip()

    def seat_names(self, count: int) -> Sequence[str]:
        return self.rules.seat_names or [f"Player {seat + 1}" for seat in range(count)]

    @cached_property
    def _positions_are_strings(self) -> bool:
        return isinstance(self.rules.dump(self.start(0, None)), str)

    def data(self, text: str) -> Any:
        """The JSON form of a position's text."""
        return text.strip() if self._positions_are_strings else read_json(text)

    def read(self, text: str) -> P:
        return self.rules.parse(self.data(text))

    def write(self, position: P) -> str:
        data = self.rules.dump(position)
        return data if isinstance(data, str) else json.dumps(data, separators=(",", ":"))

    def game_of(self, variant: str | None) -> Game[P]:
        """The rules as one of `variants` begins them."""
        return self.rules

    def start(self, seed: int, variant: str | None, seats: int | None = None) -> P:
        """The first position of a game."""
        game = self.game_of(variant)
        game = game.with_seats(game.seats if seats is None else seats)
        return game.chance(game.initial(), seed, 0)

    @property
    def allows_any_mix(self) -> bool:
        """Whether any seat may be a person's or an engine's. If not, exactly one person plays."""
        return not (self.rules.hides or self.can_resign)

    def start_from(self, position: P, seed: int) -> P:
        """The first position of a game that is played on from a given one."""
        return self.rules.chance(position, seed, 0)

    def start_again(self, first: P, seed: int) -> P:
        """The first position of a rematch of the game that began with `first`."""
        game = self.rules.with_seats(self.rules.seats_in(first))
        return game.chance(game.initial(), seed, 0)

    def suited(self, engine: Engine[P]) -> Engine[P]:
        """An engine with a trained network, with any settings that this network needs to play."""
        return engine

    def check_opponent(self, engine: Engine[P], start: P) -> None:
        """Refuse an engine that could not play a game from `start` to its end."""
        engine.check_seats(self.rules.seats_in(start))

    def resignation(self, position: P, answer: dict[str, Any]) -> int:
        """The points that the seat to move gives up by resigning, given an engine's `answer`."""
        raise UserError(f"{self.title} has no resigning")

    def next_game(self, finished: P, resigned: Ending | None, seed: int) -> P | None:
        """The first position of a match's next game; None if nothing follows."""
        return None

    def result(self, finished: P, names: Sequence[str], resigned: Ending | None = None) -> str:
        """How a game ended, as a sentence."""
        outcomes = self.rules.outcomes(finished) or ()
        winners = [name for name, own in zip(names, outcomes, strict=True) if own.score]
        if len(winners) == len(names):
            return "A draw."
        points = max(own.points for own in outcomes)
        margin = f" by {points:g} points" if len(names) == 2 and points > 1 else ""
        return f"{' and '.join(winners)} won{margin}."

    def score(self, position: P, resigned: Ending | None = None) -> list[int] | None:
        """Each seat's points, if the game counts any beside its result."""
        return None

    def scoring(self, position: P, move: str) -> dict[str, Any] | None:
        """The `title` and the `steps` of any scoring that a move sets off."""
        return None

    def label(self, position: P, move: str) -> str:
        """A move as people read it. On a grid, that is by the cells as the board names them."""
        text = self.rules.meaning(position, move) or move
        if re.search(r"[a-zA-Z]\d", text):
            return text
        labelled, cells = self._last_cells  # a position's moves are labelled one after another
        if labelled is not position:
            cells = {own: "".join(way) for way, own in self.rules.clicks(position).items()}
            self._last_cells = position, cells
        return cells.get(move, text)

    def roll(self, position: P) -> str:
        """The dice to play, to be listed before the move."""
        return ""

    def picture(self, position: P, scene: Scene) -> str | None:
        """The scene as SVG; None if the game has only a text board."""
        return self.rules.picture(position, scene.marks)

    def clicks(self, position: P) -> dict[Clicks, str]:
        """Each way to enter a move on the picture, and that move."""
        return self.rules.clicks(position)

    def spot(self, name: str) -> Spot:
        """One of the spots that `clicks` names."""
        return Spot(f'[data-spot="{name}"]', name)

    def spots(self, position: P, clicks: Clicks) -> list[Spot]:
        """What may be clicked after `clicks`. A piece in hand may be put down, back, or changed."""
        ways = self.clicks(position)

        def following(before: Clicks, kind: Literal["source", "target"]) -> dict[str, Spot]:
            count = len(before)
            begun = [way[: count + 1] for way in ways if way[:count] == before and way != before]
            return {
                way[-1]: self.spot(way[-1])._replace(kind=kind, clicks=way, move=ways.get(way))
                for way in dict.fromkeys(begun)
            }

        spots = {
            name: spot._replace(drops=list(following(spot.clicks, "target").values()))
            for name, spot in following((), "source").items()
        }
        if clicks:
            if not (targets := following(clicks, "target")):
                raise UserError("no legal move begins like that")
            spots[clicks[-1]] = self.spot(clicks[-1])._replace(kind="selected", clicks=clicks[:-1])
            spots |= targets
        return list(spots.values())

    def to_confirm(self, position: P, clicks: Clicks) -> str | None:
        """The whole move that `clicks` enter, in a game where it then waits to be confirmed."""
        return None

    def reviewer(self, engine: Engine[P]) -> Judge:
        return Judge(engine=engine, budget=JUDGING)

    def rechecker(self) -> Judge | None:
        """A slower and better judge for a review's errors, if the game has one."""
        return None

    def annotated(self, review: library.Review) -> str:
        """A review as an SGF file."""
        raise UserError(f"{self.title} has no match files")

    def figures(self, totals: Totals) -> list[tuple[str, str]]:
        """A player's totals as labels and texts, the headline first."""
        return [
            (f"{self.unit.capitalize()} lost", f"{totals.loss:.{self.decimals}f}"),
            ("Doubtful", str(totals.doubtful)),
            ("Mistakes", str(totals.mistakes)),
            ("Blunders", str(totals.blunders)),
        ]

    def as_match(self, game: SavedGame) -> library.Match:
        turns = [
            library.Turn(position=self.data(turn.position), move=turn.move, game=turn.game)
            for turn in game.turns
        ]
        return library.Match(game=game.game, names=game.names, turns=turns)

    def read_match(self, content: bytes) -> library.Match:
        """The games in a file from another program."""
        raise UserError(f"{self.title} has no match files")

    def file_suffix(self, match: SavedGame) -> str:
        """Of the file that the games are saved as. Any but `.json` comes from `write_match`."""
        return ".json"

    def write_match(self, match: SavedGame) -> str:
        """The games as a file for other programs."""
        raise UserError(f"{self.title} has no match files")


def view_of(game: Game[P]) -> GameView[P]:
    """The view that the registry names for a game, or else the general one."""
    return (part_of(game.name, "view") or GameView)(game)
