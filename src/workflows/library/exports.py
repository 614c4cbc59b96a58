"""Problems for other programs: an Anki deck, and a list of positions."""

import html
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...arenas.moves.grader import grader_of
from ...engines.interface import Game
from .drill import Problem, each_once
from .records import digest

_FIELDS = ("Position", "Board", "Question", "Answer")
_CARD = {
    "name": "Problem",
    "qfmt": "{{Board}}<p>{{Question}}</p>",
    "afmt": "{{Answer}}<p><code>{{Position}}</code></p>",
}
_STYLE = ".card { font-family: sans-serif; text-align: center } table { margin: auto }"
_QUESTIONS = {"double": "Double, or not?", "take": "Take, or drop?"}


def position_list(game: Game[Any], problems: Sequence[Problem]) -> str:
    """One position a line, as players pass them on: XGIDs, for backgammon."""
    views = (_view(game, problem) for problem in each_once(problems).values())
    return "".join(f"{game.text_to_copy(view)}\n" for view in views)


def anki_deck(game: Game[Any], problems: Sequence[Problem]) -> bytes:
    """An `.apkg` file. A card is known by its position, so importing again keeps its schedule."""
    import genanki

    fields = [{"name": name} for name in _FIELDS]
    model = genanki.Model(_id("model"), "Plyground problem", fields, [_CARD], _STYLE)
    deck, content = genanki.Deck(_id(game.name), f"Plyground::{game.name}"), io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        for key, problem in each_once(problems).items():
            one, view = problem.judgement, _view(game, problem)
            marks = [one.best or "", one.move or ""]
            values = [
                _text(game.text_to_copy(view)),
                _board(game, view, [], Path(folder, f"plyground-{key}.svg")),
                _QUESTIONS.get(one.kind, "What is the best move?"),
                _board(game, view, marks, Path(folder, f"plyground-{key}-answer.svg"))
                + _answer(game, view, problem),
            ]
            tags = [tag.replace(" ", "_") for tag in (one.kind, one.phase, one.grade) if tag]
            deck.add_note(genanki.Note(model, values, tags=tags, guid=key))
        genanki.Package(deck, sorted(map(str, Path(folder).iterdir()))).write_to_file(content)
    return content.getvalue()


def _id(name: str) -> int:
    return 2**30 + int(digest("plyground", name, length=7), 16)


def _view(game: Game[Any], problem: Problem) -> Any:
    return game.seen(game.parse(problem.judgement.position), problem.judgement.seat)


def _text(text: str) -> str:
    """Anki also acts on tags in square brackets, such as `[sound:…]`."""
    return html.escape(text).replace("[", "&#91;")


def _board(game: Game[Any], view: Any, moves: Sequence[str], path: Path) -> str:
    if (svg := game.picture(view, moves)) is None:
        return f"<pre>{_text(game.draw(view))}</pre>"
    path.write_text(svg, "utf-8")
    return f'<img src="{path.name}">'


def _answer(game: Game[Any], view: Any, problem: Problem) -> str:
    one, match, rows = problem.judgement, problem.match, []
    for option in one.choices:
        words = grader_of(game.name).in_words(game, view, option.move)
        value = "" if option.value is None else f"{option.value:+.3f}"
        note = f"played, losing {one.loss or 0:.3f}" if option.move == one.move else ""
        rows.append(f"<tr><td>{_text(words)}</td><td>{value}</td><td>{note}</td></tr>")
    where = [" against ".join(match.names), match.date, f"game {one.game}", one.rechecked]
    return f"<table>{''.join(rows)}</table><p>{_text(', '.join(map(str, filter(None, where))))}</p>"
