"""The library's reviews, of saved games and of uploaded matches."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Response

from ...engines.protocol import EngineAnalyst
from ...errors import UserError
from ...workflows import library
from ..files import parse
from ..judging import shown
from ..records import SavedGame
from ..services import Services, Shared, Upload, attachment
from ..workers import Message

router = APIRouter(prefix="/api/reviews")


@router.get("")
def list_reviews(shared: Shared) -> dict[str, Any]:
    problems, items = shared.import_old_reviews(), []
    for summary in shared.library.summaries():
        rates = [f"{totals.pr:.1f}" for totals in summary.totals if totals.pr is not None]
        fields = summary.model_dump(include={"key", "game", "names", "time", "date"})
        items.append(fields | {"result": rates and f"PR {' and '.join(rates)}"})
    return {"items": items, "problems": problems}


@router.get("/{key}")
def read(shared: Shared, key: str) -> dict[str, Any]:
    shared.import_old_reviews()
    review = shared.library.review(key)
    view = shared.catalogue.view(review.game)
    return review.model_dump(include={"key", "game", "names", "seat", "judge", "warnings"}) | {
        "seat_names": view.seat_names(len(review.names)),
        "judgements": [shown(view, judgement) for judgement in review.judgements],
        "totals": [view.figures(totals) for totals in review.totals],
        "can_recheck": view.rechecker() is not None,
        "can_annotate": view.can_annotate,
    }


@router.get("/{key}/annotated")
def annotated(shared: Shared, key: str) -> Response:
    review = shared.library.review(key)
    return attachment("plyground-review.sgf", shared.catalogue.view(review.game).annotated(review))


@router.post("/{key}/recheck")
def recheck(shared: Shared, key: str) -> Response:
    """Judge the errors again, more slowly. Each is kept as it is done."""
    view = shared.catalogue.view(game := shared.library.review(key).game)
    if (judge := view.rechecker()) is None:
        raise UserError(f"{view.title} has no rollouts")
    task = partial(library.recheck, shared.library, key, judge)
    return shared.workers.respond(
        shared.catalogue.entry(game), lambda analyst: analyst.run(_progress, task)
    )


@router.delete("/{key}")
def delete(shared: Shared, key: str) -> dict[str, Any]:
    shared.library.delete(key)
    return {}


@router.post("/of-game/{key}")
def review_game(shared: Shared, key: str) -> Response:
    return _add_game(shared, shared.saved_game(key, whole=True)[1], "Your game")


@router.post("/of-file")
def review_file(shared: Shared, name: str, content: Upload) -> Response:
    """The suffix of `name` tells the game."""
    suffix, views = PurePath(name).suffix.lower(), shared.catalogue.views.values()
    if suffix == ".json":
        try:
            game = parse(SavedGame, content)
        except UserError as error:
            raise UserError(f"not a saved game ({error})") from None
        return _add_game(shared, game, name)
    for view in views:
        if suffix in view.match_suffixes:
            files = [(name, content)]
            return _judge(shared, view.rules.name, library.add_files, files, view.read_match)
    known = [suffix for view in views for suffix in view.match_suffixes]
    raise UserError(f"the file's name must end in one of {', '.join([*known, '.json'])}")


def _add_game(shared: Services, game: SavedGame, source: str) -> Response:
    match = shared.catalogue.view(game.game).as_match(game)
    seat = game.seat if len(game.people) == 1 else None
    known = {"names": game.names, "seat": seat, "date": game.time.date(), "source": source}
    add = partial(library.add_matches, own_seats=True)
    return _judge(shared, game.game, add, [match.model_copy(update=known)])


def _judge(shared: Services, game: str, add: Callable[..., Any], *arguments: Any) -> Response:
    """Streams the progress of `add(library, *arguments, judge)`, which a worker runs."""
    view, entry = shared.catalogue.view(game), shared.catalogue.entry(game)
    task = partial(add, shared.library, *arguments, view.reviewer(entry.engine))
    return shared.workers.respond(entry, lambda analyst: analyst.run(_progress, task))


def _progress(
    _: EngineAnalyst, task: Callable[[], Iterator[library.Progress]]
) -> Iterator[Message]:
    return (progress._asdict() for progress in task())
