"""The settings of `arena=cards`, and its figures."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from ...engines.bridge.card_game import BridgeWithCards
from ...engines.bridge.natural import NaturalBidder
from ...engines.interface import Budget, Engine
from ...engines.search.random_player import RandomEngine
from ...errors import SettingError
from ...runs.result import Metric, Result, Table, Verdict
from ...runs.run import Job, Run
from ...runs.seeds import derive
from ...settings import checked, loaded
from ..match.counts import ROLES, summed
from ..match.loop import Match, Scorer
from ..match.naming import pace, versus
from ..match.settings import Length
from ..moves.exam import Examinee
from ..stats.intervals import FEW_UNITS, ratio
from ..stats.sprt import RunningMean, Sprt
from .boards import CLASSES, Contracted, fresh_board, read_boards
from .sitting import Measure, Sitting

_FRESH_BOARDS = 200
_AT_RECORDED_DECISIONS: tuple[Measure, ...] = ("lead", "declarer", "defence")
_LARGE_SWINGS = {"imps": 10, "tricks": 2}
_ROWS = {
    "imps": "IMPs a board against the baseline",
    "tricks": "Tricks a board against the baseline",
    "lead_error": "Tricks lost by the opening lead",
    "declarer_error": "Tricks lost a card as declarer",
    "defence_error": "Tricks lost a card in later defence",
    "declaring_loss": "Tricks lost a board, declaring against the solver",
    "defending_loss": "Tricks lost a board, defending against the solver",
    "tricks_over_double_dummy": "Declarer's tricks over double dummy",
    **{f"over_double_dummy_{name}": f"  {words}" for name, words in CLASSES.items()},
    "ms_per_card": "Milliseconds a card",
}
_COLUMNS = {"": "candidate", "_recorded": "the file's players", "_difference": "difference"}


class _Board(NamedTuple):
    record: dict[str, Any]
    key: None = None
    forfeited: bool = False


class _Figures(Scorer[_Board]):
    def __init__(self) -> None:
        self.engines: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._by_deal: dict[str, dict[str, tuple[float, int]]] = defaultdict(dict)
        self._imps = RunningMean(_LARGE_SWINGS["imps"])

    def add(self, unit: _Board) -> None:
        """A deal that is played at several tables is one piece of evidence."""
        deal, figures = unit.record["deal"], unit.record["figures"]
        if "imps" in figures and deal not in self._by_deal["imps"]:
            self._imps.add(figures["imps"][0])
        for name, (total, count) in figures.items():
            earlier = self._by_deal[name].get(deal, (0, 0))
            self._by_deal[name][deal] = earlier[0] + total, earlier[1] + count
        for role, counts in unit.record["engines"].items():
            self.engines[role].append(counts)

    def metrics(self) -> dict[str, Metric]:
        return {
            name: ratio(*zip(*deals.values(), strict=True), outlier=_LARGE_SWINGS.get(name, 0))
            for name in (row + column for column in _COLUMNS for row in _ROWS)
            if (deals := self._by_deal.get(name))
        }

    def llr(self, sprt: Sprt) -> float:
        return sprt.llr_of_mean(self._imps)

    def verdict(self) -> Verdict | None:
        return super().verdict() if self._imps.n else None


@checked
class CardsArena(Job):
    extendable = ("boards",)

    candidate: Engine[Any]
    baseline: Engine[Any] | None = None
    """An opponent. Each of the two declares every contract while the other defends."""
    file: Path | None = None
    boards: Length | None = None
    """The first so many of the file, or else fresh ones."""
    measures: tuple[Measure, ...] | None = None
    nodes: int | None = None
    time_ms: float | None = None
    sprt: Sprt = field(default_factory=Sprt)

    def __post_init__(self) -> None:
        _ = self._budget, self._engines
        self.sprt.require("normalized", "points")
        if self.sprt and not self.baseline:
            raise SettingError("sprt", "needs a baseline")
        if not (self._measures or self.baseline):
            raise SettingError("measures", "must list something, unless there is a baseline")
        if set(self._measures) & set(_AT_RECORDED_DECISIONS) and not self._has_cards:
            raise SettingError("measures", "of lead, declarer or defence need a file with the play")

    @property
    def _budget(self) -> Budget:
        return Budget(self.nodes, self.time_ms)

    @cached_property
    def _engines(self) -> dict[str, Engine[Any]]:
        engines, any_player = {}, RandomEngine(plays=BridgeWithCards())
        for role, engine in zip(ROLES, filter(None, (self.candidate, self.baseline)), strict=False):
            engines[role] = engine.against(any_player)
            if engines[role].game.name != BridgeWithCards.name:
                raise SettingError(role, f"must play the cards of bridge, and {engine.name} cannot")
        return engines

    @loaded
    def contents(self) -> tuple[list[Contracted], list[str]]:
        """The file's boards, and the warnings about it."""
        return read_boards(self.file, self.boards) if self.file else ([], [])

    @property
    def _has_cards(self) -> bool:
        return any(board.cards for board in self.contents[0])

    @property
    def _measures(self) -> tuple[Measure, ...]:
        if self.measures is not None or self.baseline:
            return self.measures or ()
        return (*_AT_RECORDED_DECISIONS, "play_out") if self._has_cards else ("perfect_play",)

    def check_alone(self) -> None:
        for engine in self._engines.values():
            engine.check_ready()

    def run(self, run: Run) -> Result:
        given, warnings = self.contents
        count = len(given) or self.boards or _FRESH_BOARDS
        match = Match(_Figures, self.sprt, "boards")
        match.play(run, partial(self._worker, run.seed), count, _Board)
        names = versus(_plainly(self.candidate), _plainly(self.baseline)) + pace(self._budget)
        source = f"of {self.file.name}" if self.file else "that bridge_natural bid"
        result = match.result(f"{names}: the play of {match.units:,} boards {source}", "cards/1")
        result.warnings += warnings
        if match.units < FEW_UNITS:
            result.warnings.append(f"with fewer than {FEW_UNITS} boards the interval is only rough")
        for role, counts in match.scorer.engines.items():
            result.engines[role] = {"name": self._engines[role].name, **summed(counts)}
        result.printed_metrics = [name for name in result.metrics if name in (*_ROWS, "llr")]
        if table := _beside_the_record(result.metrics):
            result.sections.append(table)
        return result

    def _worker(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        engines = {role: Examinee(role, one, self._budget) for role, one in self._engines.items()}
        given, pair, measures = self.contents[0], NaturalBidder().start(), self._measures

        def sit(index: int) -> dict[str, Any]:
            board = given[index] if given else fresh_board(pair, derive(seed, "deals"), index)
            return Sitting(board, engines, derive(seed, "board", index)).record(measures)

        return lambda indices: [sit(index) for index in indices]


def _plainly(engine: Engine[Any] | None) -> Engine[Any] | None:
    """For a title, in which the bidding's knobs have no place."""
    return replace(engine, knobs={}) if isinstance(engine, NaturalBidder) else engine


def _beside_the_record(metrics: dict[str, Metric]) -> Table | None:
    rows = [
        [
            words,
            *(metrics[name + column].cells()[0] for column in _COLUMNS),
            *difference.cells()[1:],
        ]
        for name, words in _ROWS.items()
        if (difference := metrics.get(f"{name}_difference"))
    ]
    header = ("", *_COLUMNS.values(), "95% interval", "deals")
    return Table("Beside the file's players", header, rows, printed=True) if rows else None
