"""The position editor. The page keeps the draft, and sends it with each change."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, NonNegativeInt

from ...errors import UserError
from ..files import validated
from ..services import Shared

router = APIRouter(prefix="/api")


class Edit(BaseModel):
    position: str  # to begin from, while there is no draft
    bottom: NonNegativeInt = 0
    draft: dict[str, Any] | None = None
    tool: str = ""
    spot: str | None = None  # that was clicked with the tool
    clear: bool = False
    narrow: bool = False


@router.post("/editor")
def edit(shared: Shared, game: str, request: Edit) -> dict[str, Any]:
    """The draft after the change, with its `position` or else its `problem`."""
    view = shared.catalogue.view(game)
    if (editor := view.editor) is None:
        raise UserError(f"{view.title} has no editor")
    if request.draft is None:
        draft = editor.draft(view.read(request.position), request.bottom)
    else:
        with validated():
            draft = editor.kind.model_validate(request.draft)
    spots = editor.spots(draft)
    if request.clear:
        editor.clear(draft)
    elif request.spot in spots and request.tool in editor.tools:
        editor.click(draft, request.tool, request.spot)
    try:
        outcome = {"position": view.write(editor.position(draft))}
    except UserError as error:
        outcome = {"problem": str(error)}
    return outcome | {
        "draft": draft.model_dump(),
        "svg": editor.picture(draft, request.narrow),
        "spots": spots,
        "tools": editor.tools,
        "settings": [setting._asdict() for setting in editor.settings(draft)],
    }
