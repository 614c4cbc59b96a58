"""How errors are shown, whether an engine's in `arena=moves` or a person's in a review."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engines.interface import Game
from ...runs.result import Drawing, Histogram, Picture, Section, Table
from .exam import Graded

_LISTED = 10


def board_section(
    game: Game[Any], data: Any, title: str, caption: str, better: str, played: str
) -> Section:
    """The position as its mover saw it, with both moves marked if the game has a picture."""
    position = game.parse(data)
    view, legal = game.seen(position, game.to_move(position)), game.moves(position)
    if svg := game.picture(view, [better, played] if {better, played} <= {*legal} else []):
        return Picture(title, svg, caption, game.text_to_copy(view))
    return Drawing(f"{title}. {caption}", game.draw(view))


def worst_decisions(game: Game[Any], decisions: Sequence[Graded], unit: str) -> list[Section]:
    """The candidate's errors, the worst first."""
    errors = [one for one in decisions if one["candidate"]["loss"] > 0]
    errors.sort(key=lambda one: -one["candidate"]["loss"])
    rows, boards = [], []
    for one in errors[:_LISTED]:
        move, loss, best = one["candidate"]["move"], one["candidate"]["loss"], one["best"]
        text, better = game.text_to_copy(game.parse(one["position"])), " or ".join(best)
        rows.append((text, move, better, loss))
        title, caption = f"Lost {loss:.3f} ({unit})", f"Best: {better}; played: {move}"
        boards.append(board_section(game, one["position"], title, caption, best[0], move))
    if not errors:
        return []
    losses = [one["candidate"]["loss"] for one in errors]
    return [
        *([Histogram("The candidate's errors", unit, losses)] if len(set(losses)) > 1 else []),
        Table("Its worst decisions", ("position", "played", "best", "loss"), rows),
        *boards,
    ]


def losses_by(field: str, decisions: Sequence[Graded], roles: Sequence[str]) -> list[Section]:
    """Each engine's total loss for each value of a field, such as `phase`, if any has one."""
    groups = defaultdict(list)
    for one in decisions:
        groups[one.get(field) or ""].append(one)
    rows = [
        (name, len(members), *(sum(one[role]["loss"] for one in members) for role in roles))
        for name, members in sorted(groups.items())
    ]
    header = (field, "decisions", *(f"{role}'s total loss" for role in roles))
    return [Table(f"Loss by {field}", header, rows, printed=True)] if any(groups) else []
