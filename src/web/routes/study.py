"""One player's matches in the library: the pooled figures, and the errors to drill or export."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from ...arenas.moves.grader import Judge, grades_of
from ...engines.protocol import EngineAnalyst, WorkerAnalyst
from ...errors import UserError
from ...runs.result import Metric
from ...workflows import library
from ...workflows.library.players import KIND_NAMES
from ..judging import shown
from ..services import Services, Shared, attachment
from ..workers import Message

router = APIRouter(prefix="/api/study")
_LISTED_ERRORS = 50


@dataclass
class _Filter:
    """A player, by each spelling of the name, and which of their errors are wanted."""

    game: str
    name: Annotated[list[str], Query()]
    kind: str | None = None
    phase: str | None = None
    least: float | None = None

    def problems(self, shared: Services) -> list[library.Problem]:
        wanted = self.kind, self.phase, self.least
        return library.problems(shared.library, self.game, self.name, *wanted)


Chosen: TypeAlias = Annotated[_Filter, Depends()]


class Answer(BaseModel):
    problem: str
    move: str


@router.get("/players")
def players(shared: Shared) -> dict[str, dict[str, int]]:
    """For each game that has any, each name's count of matches."""
    shared.import_old_reviews()
    found = {game: library.players(shared.library, game) for game in shared.catalogue.views}
    return {game: names for game, names in found.items() if names}


@router.get("")
def study(shared: Shared, chosen: Chosen) -> dict[str, Any]:
    view, errors = shared.catalogue.view(chosen.game), chosen.problems(shared)
    found = library.study(shared.library, chosen.game, chosen.name)
    has_pr, grades = found.totals.pr is not None, grades_of(view.rules)
    rate_name, decimals = ("PR", 1) if has_pr else ("Loss a move", view.decimals + 1)

    def rate(metric: Metric) -> str:
        interval = metric.ci95 and " ({:.{n}f} to {:.{n}f})".format(*metric.ci95, n=decimals)
        return "–" if metric.value is None else f"{metric.value:.{decimals}f}{interval or ''}"

    figures = [figure for figure in view.figures(found.totals) if figure[0] != rate_name]
    return {
        "rate_name": rate_name,
        "totals": [(rate_name, rate(found.rate)), ("Matches", str(found.matches)), *figures],
        "has_interval": found.rate.ci95 is not None,
        "advice": found.advice,
        "course": [(date, one.value) for date, one in found.course if one.value is not None],
        "splits": {
            field: [share._asdict() | {"rate": rate(share.rate)} for share in shares]
            for field, shares in found.splits.items()
        },
        "kinds": {name: kind for kind, name in KIND_NAMES.items()},
        "sizes": [
            ("", "Any"),
            (str(grades.mistake), "Mistakes and blunders"),
            (str(grades.blunder), "Blunders"),
        ],
        "count": len(errors),
        "errors": [
            shown(view, error.judgement) | {"review": error.review, "names": error.names}
            for error in errors[:_LISTED_ERRORS]
        ],
    }


@router.get("/deck")
def deck(shared: Shared, chosen: Chosen) -> Response:
    rules = shared.catalogue.view(chosen.game).rules
    return attachment("plyground-errors.apkg", library.anki_deck(rules, chosen.problems(shared)))


@router.get("/positions")
def positions(shared: Shared, chosen: Chosen) -> Response:
    rules = shared.catalogue.view(chosen.game).rules
    return attachment("plyground-errors.txt", library.position_list(rules, chosen.problems(shared)))


@router.get("/drill")
def next_problem(shared: Shared, chosen: Chosen) -> dict[str, Any]:
    """The problem that is due, without its answer."""
    view = shared.catalogue.view(chosen.game)
    drill = library.Drill(shared.library, chosen.problems(shared))
    if (problem := drill.next()) is None:
        return {"counts": drill.counts(), "problem": None}
    seat, rules = problem.judgement.seat, view.rules
    position = view.write(rules.seen(rules.parse(problem.judgement.position), seat))
    put = {"key": problem.key, "position": position, "names": problem.names, "seat": seat}
    return {"counts": drill.counts(), "problem": put}


@router.post("/drill")
def answer(shared: Shared, chosen: Chosen, given: Answer) -> Response:
    view, entry = shared.catalogue.view(chosen.game), shared.catalogue.entry(chosen.game)
    problem = next((one for one in chosen.problems(shared) if one.key == given.problem), None)
    if problem is None:
        raise UserError("that problem is no longer in the library")
    drill, judge = library.Drill(shared.library, [problem]), view.reviewer(entry.engine)

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        (judgement,) = analyst.run(_judged, drill, problem, given.move, judge)
        yield shown(view, judgement) | {"in_the_match": shown(view, problem.judgement)["label"]}

    return shared.workers.respond(entry, work)


def _judged(
    _: EngineAnalyst, drill: library.Drill, problem: library.Problem, move: str, judge: Judge
) -> Iterator[Any]:
    yield drill.answer(problem, move, judge.start())
