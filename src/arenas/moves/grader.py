"""The grader of moves, for any game: reviews, the app's tutor and `arena=moves` all ask it."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from ...engines.analysis import Proven
from ...engines.games import part_of
from ...engines.interface import Analysis, Budget, Choice, Engine, Game, Player
from ...settings import Settings, checked
from ..match.naming import pace, versus
from .judgement import Grades
from .judgement import Judgement as Judgement

LISTED_MOVES = 5
_OPPOSITE: dict[Proven | None, Proven] = {"win": "loss", "loss": "win", "draw": "draw"}
_PHASES = ("opening", "middle game", "ending")


class Grader:
    """Compares moves with a started engine's best. A game's registry entry may name a subclass."""

    pr_scale: ClassVar[float | None] = None
    """What turns the mean loss into a performance rating, in a game that has one."""

    def __init__(self, engine: Engine[Any], player: Player[Any], budget: Budget) -> None:
        self.game, self.player, self.budget = engine.game, player, budget
        self.grades = self.grades_of(self.game)

    @staticmethod
    def grades_of(game: Game[Any]) -> Grades:
        """Wider in a game that is played for a margin: 1, 2.5 and 5 if that can reach 100."""
        scale = math.sqrt(game.max_points)
        return Grades(0.1 * scale, 0.25 * scale, 0.5 * scale)

    @staticmethod
    def warnings(engine: Engine[Any], budget: Budget) -> list[str]:
        """What a report must say of this judge."""
        return []

    @staticmethod
    def in_words(game: Game[Any], position: Any, move: str) -> str:
        return game.meaning(position, move) or move

    @staticmethod
    def without_seats(data: Any, move: str) -> Any:
        """A turn as JSON that is the same in every record of its game; None to leave it out."""
        return [data, move]

    def judge_again(self, kept: Judgement, move: str) -> Judgement:
        """Another move in a judged position, by the values that were kept if they include it."""
        position = self.game.parse(kept.position)
        choices = [
            Choice(one.move, one.value, proven=one.proven, chances=one.chances)
            for one in kept.choices
        ]
        if (own := self._find(position, move, choices)) is None or own.value is None:
            return self.judge(kept.position, move)
        if own.move == kept.move:
            return kept
        graded = kept.model_copy(update={"move": own.move}).with_choices(choices, self.grades)
        return graded.model_copy(update={"choices": kept.choices})

    def judge(self, data: Any, move: str | None, first: bool = False) -> Judgement:
        """`data` is the position's JSON form, and `first` says that the game begins with it."""
        game, position = self.game, self.game.parse(data)
        seat = game.to_move(position)
        judgement = Judgement(position=data, move=move, seat=seat)
        analysis = self.player.analyze(game.seen(position, seat), self.budget, LISTED_MOVES)
        if not analysis.choices:
            return judgement
        judgement.depth, judgement.nodes = analysis.depth, int(analysis.nodes)
        judgement.value, judgement.chance = self._for_seat_0(position, analysis.choices[0])
        if move is None or len(game.moves(position)) == 1:
            return judgement
        if escape := self._escape(position, move, analysis.choices):
            lost = Choice(move, min(escape.value or 0, -1.0), proven="loss")
            judgement = judgement.with_choices([escape, lost], self.grades)
            judgement.grade = "blunder"
            return judgement
        choices, own = self._compare(position, move, analysis)
        judgement.move = own.move
        judgement = judgement.with_choices(choices, self.grades)
        is_new_loss = own.proven == "loss" and judgement.choices[0].proven != "loss"
        if is_new_loss and game.max_points == 1 and judgement.grade != "blunder":
            judgement.grade = "mistake"  # however bad the position looked, it was not yet lost
        return judgement

    def _compare(self, position: Any, move: str, found: Analysis) -> tuple[list[Choice], Choice]:
        """Choices whose values compare, and the one of them that is `move`."""
        choices, own = found.choices, self._find(position, move, found.choices)
        best = choices[0]
        if own is not best and best.value is not None and not self.player.searches_moves_equally:
            rival, played = (self._searched_afresh(position, one) for one in (best.move, move))
            if rival and played:
                return [rival, played], played
        if own is None:
            view = self.game.seen(position, self.game.to_move(position))
            choices = self.player.compare(view, move, self.budget, LISTED_MOVES).choices
            own = self._find(position, move, choices) or Choice(move)
        listed = choices[:LISTED_MOVES]
        return listed if own in listed else [*listed, own], own

    def _find(self, position: Any, move: str, choices: Sequence[Choice]) -> Choice | None:
        """A move that is spelt in another way than the engine's is known by its result."""
        if same := next((one for one in choices if one.move == move), None):
            return same
        game = self.game
        after = game.dump(game.play(position, move))
        return next((c for c in choices if game.dump(game.play(position, c.move)) == after), None)

    def _searched_afresh(self, position: Any, move: str) -> Choice | None:
        """A move's value from a search of what it leaves, if that tells the mover's."""
        game, seat = self.game, self.game.to_move(position)
        if game.hides or game.seats_in(position) > 2:
            return None
        after = game.play(position, move)
        if outcomes := game.outcomes(after):
            score, points = outcomes[seat]
            return Choice(move, points, proven="win" if score == 1 else "draw" if score else "loss")
        if not game.moves(after):  # chance comes next
            return None
        reply = self.player.analyze(after, self.budget).choices[0]
        if reply.value is None:
            return None
        if game.to_move(after) == seat:
            return Choice(move, reply.value, proven=reply.proven)
        return Choice(move, -reply.value, proven=_OPPOSITE.get(reply.proven))

    def _escape(self, position: Any, move: str, choices: Sequence[Choice]) -> Choice | None:
        """If `move` loses at once, the best that does not. Their values may be all but equal."""
        game = self.game
        if game.max_points != 1 or game.hides or not self._loses_at_once(position, move):
            return None
        escapes = [one for one in game.moves(position) if not self._loses_at_once(position, one)]
        if not escapes:
            return None
        if not any(one.move in escapes for one in choices):
            choices = self.player.analyze(position, self.budget, 0).choices
        valued = (one for one in choices if one.move in escapes and one.value is not None)
        return next(valued, Choice(escapes[0], -1.0))

    def _loses_at_once(self, position: Any, move: str) -> bool:
        game, seat = self.game, self.game.to_move(position)
        ends = [after := game.play(position, move)]
        if (replies := game.moves(after)) and game.to_move(after) != seat:
            ends = [game.play(after, reply) for reply in replies]
        return any(found[seat].score == 0 for found in map(game.outcomes, ends) if found)

    def _for_seat_0(self, position: Any, best: Choice) -> tuple[float | None, float | None]:
        """The value and the chance of winning, as far as the mover's tell them."""
        value, chances = best.value, best.chances or {}
        chance = chances["win"] + chances.get("draw", 0) / 2 if "win" in chances else None
        sides = self.game.with_seats(self.game.seats_in(position)).sides
        if sides[self.game.to_move(position)] == sides[0]:
            return value, chance
        if len(set(sides)) > 2:
            return None, None
        return None if value is None else -value, None if chance is None else 1 - chance


def grader_of(game: str) -> type[Grader]:
    return part_of(game, "grader") or Grader


def grades_of(game: Game[Any]) -> Grades:
    return grader_of(game.name).grades_of(game)


def phase_by_length(index: int, length: int) -> str:
    """For a game that names no phases: the third of it in which a move fell."""
    return _PHASES[len(_PHASES) * index // length]


@checked
class Judge(Settings):
    """An engine, and what it may spend on a position."""

    engine: Engine[Any]
    budget: Budget = Budget()

    @property
    def name(self) -> str:
        return versus(self.engine, None) + pace(self.budget)

    @property
    def warnings(self) -> list[str]:
        return grader_of(self.engine.game.name).warnings(self.engine, self.budget)

    def start(self, player: Player[Any] | None = None) -> Grader:
        """`player` is the engine, if it has been started already."""
        grader = grader_of(self.engine.game.name)
        return grader(self.engine, player or self.engine.start(), self.budget)
