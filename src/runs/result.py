"""What a run found, in a form that the terminal, the report and the ledger can all show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, TypeAlias

ELO_CAP = 400 * math.log10(999)
"""About 1,200. Reports store this very number for any Elo that is too large to measure."""


@dataclass
class Metric:
    """A figure, its 95% interval and its independent units. What isn't finite becomes None."""

    value: float | None
    ci95: tuple[float, float] | None = None
    n: int | None = None
    estimate: bool = False
    """An interval is due, so that a missing one is shown as "not enough data"."""
    cap: float | None = None
    """A size that stands for anything larger, such as the Elo of a clean sweep."""

    def __post_init__(self) -> None:
        value = self.value if self.value is not None and math.isfinite(self.value) else None
        ci95 = self.ci95 if self.ci95 and all(map(math.isfinite, self.ci95)) else None
        self.value = value if value is None or isinstance(value, int) else float(value)
        self.ci95 = ci95 and (float(ci95[0]), float(ci95[1]))
        self.n = None if self.n is None else int(self.n)

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "ci95": self.ci95 and list(self.ci95), "n": self.n}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Metric":
        sizes = [abs(each or 0) for each in (stored["value"], *(stored["ci95"] or ()))]
        cap = next((size for size in sizes if math.isclose(size, ELO_CAP, rel_tol=1e-12)), None)
        return cls(stored["value"], stored["ci95"], stored["n"], cap=cap)

    def cells(self) -> tuple[str, str, str]:
        """The value, the interval and n as people read them."""
        if self.ci95:
            interval = " to ".join(map(self._shown, self.ci95))
        else:
            interval = "not enough data" if self.estimate else ""
        return self._shown(self.value), interval, "" if self.n is None else f"{self.n:,}"

    def _shown(self, value: float | None) -> str:
        if value and self.cap and abs(value) >= self.cap:
            return f"{'>' if value > 0 else '<'} {number(value)}"
        return number(value)


def number(value: float | None) -> str:
    """About four significant digits, and never an exponent."""
    if value is None:
        return "–"
    if isinstance(value, int) or value == 0 or abs(value) >= 1000:
        return f"{round(value):,}"
    return f"{value:z.{min(5, 3 - math.floor(math.log10(abs(value))))}f}"


class Series(NamedTuple):
    """A line of a chart, with a band if `low` and `high` are given."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    rules: Sequence[float] = ()  # heights of horizontal lines
    log_x: bool = False


class Histogram(NamedTuple):
    title: str
    x_label: str
    values: Sequence[float]


class Intervals(NamedTuple):
    """Estimates side by side, each with its interval."""

    title: str
    x_label: str
    estimates: dict[str, Metric]


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    printed: bool = False  # also shown in the terminal


class Drawing(NamedTuple):
    """Monospaced text, such as a board."""

    title: str
    text: str
    printed: bool = False


class Picture(NamedTuple):
    """An SVG image, such as a board. Only the report shows it."""

    title: str
    svg: str
    caption: str = ""
    code: str = ""  # text for the reader to copy, such as the position's ID


class HeatMap(NamedTuple):
    """A matrix of signed figures, coloured around 0."""

    title: str
    unit: str
    row_names: Sequence[str]
    column_names: Sequence[str]
    values: Sequence[Sequence[float]]


Section: TypeAlias = Chart | Histogram | Intervals | HeatMap | Table | Drawing | Picture


class Verdict(StrEnum):
    """What a match says of its candidate. Reports hold the name, in lower case."""

    WIN = auto()
    LOSS = auto()
    WASH = auto()
    ACCEPT_H1 = auto()
    ACCEPT_H0 = auto()
    INCONCLUSIVE = auto()
    SHIP = auto()
    SHIP_ONE_SIDED = auto()
    SHIP_ADDITIVE = auto()
    DOUBLING_ARTIFACT = auto()
    PD_ARTIFACT = auto()
    NO_EVIDENCE = auto()

    @property
    def passes(self) -> bool:
        """Whether the candidate should take the baseline's place."""
        return self in _PASSING


_PASSING = {
    Verdict.WIN,
    Verdict.ACCEPT_H1,
    Verdict.SHIP,
    Verdict.SHIP_ONE_SIDED,
    Verdict.SHIP_ADDITIVE,
}


@dataclass
class Result:
    """The outcome of a command. The first metric is the headline."""

    title: str  # what was compared or made
    metrics: dict[str, Metric]
    verdict: Verdict | str | None = None  # a user's own arena may have its own words
    notes: list[str] = field(default_factory=list)  # the verdict's reasons, and what to do next
    warnings: list[str] = field(default_factory=list)
    scorer: str | None = None  # `name/version`; the version rises when figures stop comparing
    engines: dict[str, dict[str, Any]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)  # further plain values for report.json
    sections: list[Section] = field(default_factory=list)
    printed_metrics: Sequence[str] | None = None  # those for the terminal; None is all
    failure: str | None = None  # why the figures are not to be trusted; the command then exits 1

    @property
    def passes(self) -> bool:
        """Whether there is a verdict, and it passes."""
        return self.verdict in _PASSING

    @property
    def headline(self) -> tuple[str, Metric]:
        """The first metric, with its name."""
        return next(iter(self.metrics.items()), ("", Metric(None)))
