"""What a move lost against the best: for one decision, and summed for a player."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import BaseModel

from ...engines.analysis import Choice, Proven

Grade: TypeAlias = Literal["best", "good", "doubtful", "mistake", "blunder"]
_CUBE_KINDS = ("double", "take")


def loss_of(move: str, values: Mapping[str, float]) -> float:
    """Against the best of `values`. A move that they lack is charged as the worst of them."""
    return max(values.values()) - values.get(move, min(values.values()))


class Grades(NamedTuple):
    """The least loss, in the game's points, that earns a move each name."""

    doubtful: float
    mistake: float
    blunder: float

    def of(self, loss: float) -> Grade:
        if loss >= self.blunder:
            return "blunder"
        if loss >= self.mistake:
            return "mistake"
        if loss >= self.doubtful:
            return "doubtful"
        return "good" if loss else "best"


class Option(BaseModel):
    """A `Choice` as it is stored. Its figures are the mover's."""

    move: str
    value: float | None = None
    chances: dict[str, float] | None = None
    ci95: tuple[float, float] | None = None
    proven: Proven | None = None


class Judgement(BaseModel, allow_inf_nan=False):
    """One move beside the judge's own choices."""

    position: Any  # in the game's JSON form
    move: str | None  # as the judge spells it; None if it is unknown or illegal
    seat: int
    game: int = 1  # its number in a match
    row: int = 0  # in that game's record, from 1
    kind: str = "move"
    phase: str = ""
    score: str = ""  # the standing in a match, as the mover sees it
    choices: list[Option] = []  # best first, with the one played; none if it was forced
    loss: float | None = None  # None if it was forced, or the judge gives no values
    loss_ci95: tuple[float, float] | None = None
    grade: Grade | None = None
    counts: bool = False  # as a decision, in a player's rate of loss
    value: float | None = None  # of the position, for seat 0
    chance: float | None = None  # seat 0's, of winning; a draw counts half
    luck: float | None = None  # of the roll, for the mover
    cube: dict[str, Any] | None = None  # the doubler's three equities, and the right action
    depth: int | None = None
    nodes: int = 0
    rechecked: str = ""  # the second judge, if one gave these figures

    @property
    def best(self) -> str | None:
        return self.choices[0].move if self.choices else None

    @property
    def is_error(self) -> bool:
        return self.grade in ("doubtful", "mistake", "blunder")

    def with_choices(self, choices: Sequence[Choice], grades: Grades) -> Self:
        """Graded by `choices`, which hold `move`. Ties keep their order."""
        ranked = sorted(choices, key=lambda one: (one.value is None, -(one.value or 0)))
        own = next(one for one in ranked if one.move == self.move)
        values = {one.move: one.value for one in ranked if one.value is not None}
        loss = None if own.value is None else loss_of(own.move, values)
        graded = {
            "choices": [Option.model_validate(one, from_attributes=True) for one in ranked],
            "loss": loss,
            "loss_ci95": tuple((own.details or {}).get("loss_ci95", ())) or None,
            "grade": None if loss is None else grades.of(loss),
            "counts": loss is not None,
        }
        return self.model_copy(update=graded)


class Totals(BaseModel):
    """One player's figures. Losses and luck are sums, in the game's points."""

    pr: float | None = None  # None in a game that has no PR, and without a decision
    decisions: int = 0
    loss: float = 0
    checker_error: float = 0  # `loss` less `cube_error`
    cube_error: float = 0
    luck: float = 0
    unforced_moves: int = 0
    doubtful: int = 0
    mistakes: int = 0
    blunders: int = 0

    @classmethod
    def of(cls, own: Sequence[Judgement], pr_scale: float | None) -> Self:
        moves = [one.loss for one in own if one.loss is not None and one.kind not in _CUBE_KINDS]
        cube_error = sum(one.loss or 0 for one in own if one.kind in _CUBE_KINDS)
        loss, decisions = sum(moves) + cube_error, sum(one.counts for one in own)
        grades = [one.grade for one in own]
        return cls(
            pr=pr_scale * loss / decisions if pr_scale and decisions else None,
            decisions=decisions,
            loss=loss,
            checker_error=sum(moves),
            cube_error=cube_error,
            luck=sum(one.luck or 0 for one in own),
            unforced_moves=len(moves),
            doubtful=grades.count("doubtful"),
            mistakes=grades.count("mistake"),
            blunders=grades.count("blunder"),
        )
