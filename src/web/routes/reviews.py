"""Reviews of a saved game or an uploaded match."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Response

from ...engines.protocol import WorkerAnalyst
from ...errors import UserError
from ..files import parse
from ..games import reviewer_of
from ..records import Match, Review, SavedGame
from ..services import Services, Shared, Upload
from ..workers import Message

router = APIRouter(prefix="/api/reviews")


@router.get("")
def list_reviews(shared: Shared) -> dict[str, Any]:
    def summary(review: Review) -> dict[str, Any]:
        routine = shared.catalogue.view(review.game).unlisted_moves
        moves = sum(judgement.move not in routine for judgement in review.judgements)
        return review.model_dump(include={"key", "game", "names", "time"}) | {"moves": moves}

    return shared.reviews.listing(summary)


@router.get("/{key}")
def read(shared: Shared, key: str) -> Review:
    return shared.reviews.load(key)


@router.delete("/{key}")
def delete(shared: Shared, key: str) -> dict[str, Any]:
    shared.reviews.delete(key)
    return {}


@router.post("/of-game/{key}")
def review_game(shared: Shared, key: str) -> Response:
    return _review(shared, shared.games.load(key))


@router.post("/of-file")
def review_file(shared: Shared, name: str, content: Upload) -> Response:
    """`name` is only there to tell the kind of file by its suffix."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".json":
        return _review(shared, _read_saved_game(content))
    views = shared.catalogue.views.values()
    for view in views:
        if suffix in view.match_suffixes:
            return _review(shared, view.read_match(content))
    known = [suffix for view in views for suffix in view.match_suffixes]
    raise UserError(f"the file's name must end in one of {', '.join([*known, '.json'])}")


def _read_saved_game(content: bytes) -> SavedGame:
    try:
        return parse(SavedGame, content)
    except UserError as error:
        raise UserError(f"not a saved game ({error})") from None


def _review(shared: Services, match: Match) -> Response:
    """Streams the progress, and last the key of the stored review."""
    view, entry = shared.catalogue.view(match.game), shared.catalogue.entry(match.game)
    if not match.turns:
        raise UserError("; ".join(["there is no move to review", *match.warnings]))

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        reviewer, judgements = reviewer_of(view, analyst), []
        for judgement in reviewer.judge_all(match):
            judgements.append(judgement)
            yield {"done": len(judgements), "total": len(match.turns)}
        review = Review(
            game=match.game,
            names=match.names,
            seat=match.seat,
            engine=entry.label,
            judgements=judgements,
            totals=(reviewer.totals(judgements, 0), reviewer.totals(judgements, 1)),
            warnings=match.warnings,
        )
        shared.reviews.save(review)
        yield {"key": review.key}

    return shared.workers.respond(entry, work)
