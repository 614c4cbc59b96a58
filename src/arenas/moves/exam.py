"""What a kind of decisions offers to the moves arena, and how it puts them to an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ...engines.external.player import retire
from ...engines.interface import Analysis, Budget, Engine
from ...engines.processes.child import with_stderr
from ...engines.processes.stopwatch import Stopwatch
from ...errors import RunError, UserError
from ...runs.result import Result
from ...runs.run import Run
from ..match.counts import count_move, no_counts

SAMPLED_GAMES = 200
Graded: TypeAlias = dict[str, Any]
"""A decision in a record: its `kind`, `position` and `best` moves, perhaps a `phase` or a `set`,
and for each role an engine's `move`, its `loss` and its `seconds`."""


class Answer(NamedTuple):
    move: str
    after: Any  # the position that the move leaves
    seconds: float
    analysis: Analysis

    def graded(self, loss: float | None, **further: Any) -> dict[str, Any]:
        return {"move": self.move, "loss": loss, "seconds": self.seconds} | further


class Examinee:
    """A started engine, with its counts since `new_game`. A fault of the engine stops the run."""

    def __init__(self, role: str, engine: Engine[Any], budget: Budget) -> None:
        self.game = engine.game
        self._role, self._player, self._budget = role, engine.start(), budget
        self.counts = no_counts()

    def new_game(self, seed: int) -> None:
        self.counts = no_counts() | {"clock": self._player.clock}
        try:
            self._player.new_game(seed)
        except Exception as error:
            raise self._failure("to start", error) from error

    def ask(self, position: Any) -> Answer:
        view = self.game.seen(position, self.game.to_move(position))
        try:
            with Stopwatch(self._player.seconds) as watch:
                (analysis,) = self._player.analyze_many([view], self._budget)
            if not analysis.choices:
                raise UserError("it gave no move")
            move = analysis.choices[0].move
            after = self.game.play(position, move)
        except Exception as error:
            raise self._failure(f"in {self.game.dump(position)}", error) from error
        count_move(self.counts, analysis.nodes, watch.seconds, self._budget)
        return Answer(move, after, watch.seconds, analysis)

    def _failure(self, where: str, error: Exception) -> RunError:
        stderr = retire(self._player)
        return RunError(with_stderr(f"the {self._role} failed {where}: {error}", stderr))


class Measure(NamedTuple):
    """A metric: the mean of one field of an engine's answers, over some kinds of decision."""

    name: str
    field: str
    scale: float = 1
    kinds: tuple[str, ...] = ("move",)
    is_rate: bool = False


MS_PER_MOVE = Measure("ms_per_move", "seconds", 1000)
Sitting: TypeAlias = Callable[[int, int, Mapping[str, Examinee]], list[Graded]]
"""From a unit's index and seed, and the engines by role, to its graded decisions."""


class Exam(ABC):
    """Decisions in independent units, such as the games that they were taken from."""

    scorer: str
    measures: Sequence[Measure]
    """The first is the headline. Each one of `loss` also has an `_advantage` over a baseline."""
    deciding: str
    """The measure whose advantage gives the verdict."""
    units: int
    unit_name = "games"
    loss_unit: str
    source: str
    """The end of the title, such as "of decisions.jsonl"."""

    @abstractmethod
    def start(self) -> Sitting:
        """Called once in each worker."""

    def explain(self, result: Result, records: Sequence[dict[str, Any]], run: Run) -> None:
        """Add this exam's own notes and warnings to `result`."""
