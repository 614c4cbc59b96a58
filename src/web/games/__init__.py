"""What is particular to a game in the app, in a module named after it.

Such a module has a `View`, and may have a `Reviewer`. Any other game gets the plain ones.
"""

import importlib
import pkgutil
from typing import Any

from ...engines.protocol import EngineAnalyst, WorkerAnalyst
from ..judging import MatchReviewer
from ..view import GameView


def view_of(rules: EngineAnalyst) -> GameView:
    return _names_for(rules.game).get("View", GameView)(rules)


def reviewer_of(view: GameView, analyst: WorkerAnalyst) -> MatchReviewer:
    return _names_for(analyst.game).get("Reviewer", MatchReviewer)(view, analyst)


def _names_for(game: str) -> dict[str, Any]:
    if game not in {module.name for module in pkgutil.iter_modules(__path__)}:
        return {}
    return vars(importlib.import_module(f".{game}", __package__))
