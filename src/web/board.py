"""A board as a page shows it: the picture, and what may be clicked or pressed next."""

from typing import Any

from ..errors import UserError
from .view import Clicks, GameView, Scene


def show(view: GameView[Any], scene: Scene) -> dict[str, Any]:
    """Each spot carries the clicks so far with its own, and the move if that completes one."""
    rules, position = view.rules, view.read(scene.position)
    ways = view.clicks(position) if scene.playable else {}
    for move in () if rules.hides else scene.marks:
        rules.play(position, move)  # refuses an illegal one
    if scene.clicks and not _continuations(ways, scene.clicks):
        raise UserError("no legal move begins like that")
    svg, on_board = view.picture(position, scene), set(ways.values())
    return {
        "svg": svg,
        "text": None if svg else rules.draw(position),
        "spots": _spots(view, ways, scene.clicks),
        "moves": [
            {"move": move, "label": view.label(position, move), "on_board": move in on_board}
            for move in (rules.moves(position) if scene.playable else ())
        ],
    }


def _continuations(ways: dict[Clicks, str], clicks: Clicks) -> list[str]:
    """The spots that may be clicked next."""
    count = len(clicks)
    following = (way[count] for way in ways if way[:count] == clicks and len(way) > count)
    return list(dict.fromkeys(following))


def _spots(view: GameView[Any], ways: dict[Clicks, str], clicks: Clicks) -> list[dict[str, Any]]:
    """With a piece picked up, one may put it down, put it back, or pick up another."""
    whole_steps = clicks[: len(clicks) - len(clicks) % 2]
    offers = {name: ("source", (*whole_steps, name)) for name in _continuations(ways, whole_steps)}
    if whole_steps != clicks:
        offers[clicks[-1]] = ("selected", whole_steps)
        offers |= {name: ("target", (*clicks, name)) for name in _continuations(ways, clicks)}
    return [
        view.spot(name)._asdict() | {"kind": kind, "clicks": after, "move": ways.get(after)}
        for name, (kind, after) in offers.items()
    ]
