"""The pages. Each is a fixed frame that its script, in static/pages, fills in."""

import os
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates

from ..files import NotFound
from ..guard import MAX_BODY_BYTES, MAX_MATCH_BYTES
from ..services import Shared

router = APIRouter()
_TEMPLATES = Jinja2Templates(Path(__file__).parents[1] / "templates")
_MENU = ("play", "analyse", "bridge", "review", "study", "runs")
_SECTIONS = {name: name for name in _MENU} | {"game": "play", "reviewed": "review", "run": "runs"}
_SECTIONS |= {"compare": "runs", "drill": "study", "deal": "bridge", "played": "bridge"}


@router.get("/")
def home() -> Response:
    return RedirectResponse("/play")


@router.get("/{name}")
def page(shared: Shared, request: Request, name: str) -> Response:
    if name not in _SECTIONS:
        raise NotFound("there is no such page")
    context = {
        "page": name,
        "section": _SECTIONS[name],
        "menu": _MENU,
        "workers": min(shared.workers.limit, os.cpu_count() or 1),
        "upload_limit": MAX_MATCH_BYTES if name == "review" else MAX_BODY_BYTES,
    }
    return _TEMPLATES.TemplateResponse(request, f"{name}.html", context)
