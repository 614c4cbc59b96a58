"""The registry of games: each one's rules, how it is shown, its exam and its analyses.

A part is named by its import path, and is imported only when it is asked for. So an entry may name
code in any layer, and no game loads another's libraries.
"""

import pkgutil
import re
from typing import Any, Literal, NamedTuple

from ..errors import UserError
from .interface import Game


class Entry(NamedTuple):
    """A game's parts, each as `module:name` under `plyground`. Only `rules` is required."""

    rules: str
    """Its `Game`."""
    view: str | None = None
    """Its `GameView` in the web app."""
    tables: str | None = None
    """What lays out analyze's answers."""
    exam: str | None = None
    """What sets its decisions in `arena=moves`."""
    grader: str | None = None
    """What grades its moves."""
    analyses: tuple[tuple[str, str], ...] = ()
    """Keys of analyze.py, each with the `Job` that it runs in place of a position's analysis."""


GAMES = {
    "azul": Entry("engines.azul.game:Azul", view="web.games.azul.view:View"),
    "backgammon": Entry(
        "engines.backgammon.game:Backgammon",
        view="web.games.backgammon.view:View",
        tables="engines.backgammon.formats.answer_tables",
        exam="arenas.backgammon.moves",
        grader="arenas.backgammon.grader:BackgammonGrader",
        analyses=(("match", "workflows.backgammon.review:MatchReview"),),
    ),
    "bridge": Entry(
        "engines.bridge.game:Bridge",
        tables="engines.bridge.formats.answer_tables",
        analyses=(
            ("auction", "workflows.bridge.explain:ExplainAuctions"),
            ("boards", "workflows.bridge.explain:ExplainAuctions"),
        ),
    ),
    "bridge_cards": Entry("engines.bridge.card_game:BridgeWithCards"),
    "connect_four": Entry(
        "engines.connect_four.game:ConnectFour", view="web.games.connect_four:View"
    ),
}
ANALYSES = {
    key: f"plyground.{job.replace(':', '.')}"
    for entry in GAMES.values()
    for key, job in entry.analyses
}
"""The `_target_` that each of those keys of analyze.py runs."""
_OPENSPIEL = "engines.openspiel.game:OpenSpielGame"


def _resolve(path: str) -> Any:
    return pkgutil.resolve_name(f"plyground.{path}")


def part_of(game: str, part: Literal["view", "tables", "exam", "grader"]) -> Any:
    """The named game's own part, or None if the general one serves it."""
    path = getattr(GAMES.get(game), part, None)
    return path and _resolve(path)


def game_named(name: str) -> Game[Any]:
    """A user's game by its dotted path, or else Plyground's of this name, or else OpenSpiel's."""
    if re.fullmatch(r"\w+(\.\w+)+", name):
        return _users_game(name)
    if name in GAMES:
        return _resolve(GAMES[name].rules)()
    return _resolve(_OPENSPIEL)(name)


def _users_game(path: str) -> Game[Any]:
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"cannot import {path} ({error})") from None
    if isinstance(found, Game):
        return found
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise UserError(f"{path} is not a Game")
    try:
        return found()
    except TypeError as error:
        raise UserError(f"cannot make a {path} without arguments ({error})") from None
