"""The best moves of one position or a file of them, or the line protocol on stdin and stdout."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from ..engines.interface import Budget, Engine
from ..engines.protocol import (
    MAX_LINE,
    SESSIONS,
    EngineAnalyst,
    ProtocolName,
    playable,
    read_json,
    serve,
)
from ..engines.search.sampling import SamplingEngine, Setup
from ..errors import SettingError, UserError
from ..runs.result import Drawing, Metric, Picture, Result, Section
from ..runs.run import Job, Run
from ..settings import checked, loaded
from ..text import decode
from .answer_tables import answer_tables, summary_table

_EFFORT = ("depth", "nodes", "games", "cpu_ms")
_DRAWN_POSITIONS = 50
"""Of a file's positions, those that the report shows in full."""


@checked
class Analyze(Job):
    extendable = ("engine.games",)

    engine: Engine[Any]
    position: Any = None
    """Its JSON, its text, a file of either or of one a line, `-` to serve, or None for a new
    game's first move."""
    top: NonNegativeInt = 5
    nodes: int | None = None
    time_ms: float | None = None
    protocol: ProtocolName = "json"
    """What `position=-` speaks."""

    def __post_init__(self) -> None:
        Budget(self.nodes, self.time_ms)
        if self.protocol != "json" and not self.serves:
            raise SettingError("protocol", f"={self.protocol} needs position=-")

    def check_alone(self) -> None:
        self.engine.check_ready()

    @property
    def serves(self) -> bool:
        return self.position == "-"

    def needs_folder(self) -> bool:
        return not self.serves

    @loaded
    def file(self) -> Path | None:
        """The file that `position` names, if it names one."""
        if not isinstance(self.position, str) or self.serves:
            return None
        # Unlike pathlib, these take any text without raising.
        if os.path.exists(path := os.path.expanduser(self.position.strip())):  # noqa: PTH110, PTH111
            return Path(path)
        if path.endswith((".json", ".jsonl", ".txt")):
            raise UserError(f"{path}: no such file")
        return None

    @loaded
    def positions(self) -> list[Any]:
        if self.file:
            try:
                return self._positions_in(_read_text(self.file))
            except UserError as error:
                raise UserError(f"{self.file}: {error}") from None
        if self.serves or self.position is None:
            return []
        return [self._checked(self.position)]

    def _positions_in(self, text: str) -> list[Any]:
        """The whole text as one position, or else each line that is not blank or a # comment.

        A line that is no position may complete the one before it, as a Match ID does.
        """
        numbered = enumerate(map(str.strip, text.splitlines()), 1)
        lines = {number: line for number, line in numbered if line and not line.startswith("#")}
        if not lines:
            raise UserError("the file has no position")
        first = next(iter(lines.values()))
        if first.startswith("{") and not first.endswith("}"):  # one JSON object on several lines
            return [self._checked("\n".join(lines.values()))]
        positions, previous = [], ""
        for number, line in lines.items():
            try:
                positions.append(self._checked(line))
                previous = line
            except UserError as error:
                if previous and self._is_position(f"{previous}\n{line}"):
                    positions[-1] = previous = f"{previous}\n{line}"
                elif self._is_position(whole := "\n".join(lines.values())):
                    return [self._checked(whole)]
                else:
                    raise UserError(f"line {number}: {error}") from None
        return positions

    def _is_position(self, text: str) -> bool:
        try:
            self._checked(text)
        except UserError:
            return False
        return True

    def _checked(self, position: Any) -> Any:
        """The position's JSON value; `UserError` unless it can be analysed."""
        if isinstance(position, str):
            text = position.strip()
            position = read_json(text) if text.startswith(("{", '"')) else text
        playable(self.engine.game, position)
        return position

    def run(self, run: Run) -> Result:
        if self.serves:
            analyst, budget = self._analyst(), Budget(self.nodes, self.time_ms)
            if self.protocol == "json":
                analyst.new_game(run.seed)
                requests = serve(analyst, budget, sys.stdin.buffer, sys.stdout)
            else:
                session = SESSIONS[self.protocol](analyst, budget, run.seed, sys.stdout)
                requests = session.serve(sys.stdin.buffer)
            sys.stdout = sys.stderr  # the client reads answers there, and nothing else
            return Result(f"{analyst.name} on the line protocol", {"requests": Metric(requests)})
        if len(self.positions) > 1:
            return self._analyze_all(run)
        analyst = self._analyst(run)
        position = self.positions[0] if self.positions else analyst.initial(run.seed)
        answer = self._answer(analyst, position, run.seed)
        for warning in answer.get("warnings", ()):
            run.warn(warning)
        effort = {key: Metric(answer[key]) for key in _EFFORT if answer.get(key) is not None}
        if not answer.get("nodes"):  # an engine that does not search
            effort.pop("nodes", None)
        details = {key: value for key, value in answer.items() if key not in _EFFORT}
        sections = _sections(analyst, answer, printed=True)
        if isinstance(self.engine, SamplingEngine):
            del effort["cpu_ms"]  # it would leave out the workers' time
        return Result(_title(analyst, [answer]), effort, details=details, sections=sections)

    def _analyze_all(self, run: Run) -> Result:
        """Each position gets the answer that it would get alone."""
        analyst = self._analyst()
        if isinstance(self.engine, SamplingEngine):  # the workers share each position's samples
            parts = (run.quiet_part(f"position-{n + 1}") for n in range(len(self.positions)))
            answers = [
                self._answer(self._analyst(part), position, run.seed)
                for part, position in zip(parts, self.positions, strict=True)
            ]
        else:
            setup = partial(self._start_worker, run.seed)
            records = run.records(setup, len(self.positions), "positions")
            answers = [record["answer"] for record in records]
        for number, answer in enumerate(answers, 1):
            for warning in answer.get("warnings", ()):
                run.warn(f"position {number}: {warning}")
        sections: list[Section] = [summary_table(answers, analyst.game)]
        for number, answer in enumerate(answers[:_DRAWN_POSITIONS], 1):
            own = _sections(analyst, answer, printed=False)
            sections += [part._replace(title=f"{number}. {part.title}") for part in own]
        metrics = {"positions": Metric(len(answers))}
        if not isinstance(self.engine, SamplingEngine):
            metrics["cpu_ms"] = Metric(sum(answer.get("cpu_ms") or 0 for answer in answers))
        return Result(
            _title(analyst, answers),
            metrics,
            notes=["Each position's whole answer is in report.json, under details.answers."],
            details={"answers": answers},
            sections=sections,
        )

    def _analyst(self, run: Run | None = None) -> EngineAnalyst:
        """With a `run`, an engine that samples gets its workers and its folder."""
        engine = self.engine
        if run and isinstance(engine, SamplingEngine):
            return EngineAnalyst(engine.with_workers(partial(_spread, run)))
        return EngineAnalyst(engine)

    def _start_worker(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        analyst = self._analyst()
        return lambda indices: [
            {"answer": self._answer(analyst, self.positions[index], seed)} for index in indices
        ]

    def _answer(self, analyst: EngineAnalyst, position: Any, seed: int) -> dict[str, Any]:
        analyst.new_game(seed)
        answer = analyst.answer(position, Budget(self.nodes, self.time_ms), self.top)
        return {"position": position, **answer}


def _spread(run: Run, name: str, setup: Setup, count: int, batch: int) -> Iterable[dict[str, Any]]:
    return run.quiet_part(name).records(setup, count, "games", batch=batch)


def _title(analyst: EngineAnalyst, answers: list[dict[str, Any]]) -> str:
    if any(move.get("value") is not None for answer in answers for move in answer["moves"]):
        return f"{analyst.name}: values are for the side to move"
    return analyst.name


def _sections(analyst: EngineAnalyst, answer: dict[str, Any], printed: bool) -> list[Section]:
    position = answer["position"]
    sections: list[Section] = [Drawing("Position", analyst.draw(position), printed)]
    if svg := analyst.picture(position, [move["move"] for move in answer["moves"][:1]]):
        game = analyst.engine.game
        sections.append(Picture("Board", svg, code=game.text_to_copy(game.parse(position))))
    return [*sections, *answer_tables(answer, analyst.game, printed)]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_LINE + 1)
    except OSError as error:
        raise UserError(error.strerror) from None
    if len(raw) > MAX_LINE:
        raise UserError(f"longer than the limit of {MAX_LINE:,} bytes")
    return decode(raw)
