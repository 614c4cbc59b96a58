"""A board as a page shows it: the picture, and what may be clicked or pressed next."""

from typing import Any

from .view import GameView, Scene, Spot


def show(view: GameView[Any], scene: Scene) -> dict[str, Any]:
    rules, position = view.rules, view.read(scene.position)
    for move in () if rules.hides else scene.marks:
        rules.play(position, move)  # refuses an illegal one
    offers: dict[str, Any] = {}
    if scene.playable:
        on_board = set(view.clicks(position).values())
        offers["spots"] = [_described(spot) for spot in view.spots(position, scene.clicks)]
        offers["to_confirm"] = view.to_confirm(position, scene.clicks)
        offers["moves"] = [
            {"move": move, "label": view.label(position, move), "on_board": move in on_board}
            for move in rules.moves(position)
        ]
    svg = view.picture(
        position, scene if scene.playable else scene.model_copy(update={"clicks": ()})
    )
    text = None if svg else rules.draw(position)
    return {"svg": svg, "text": text, "position": scene.position} | offers


def _described(spot: Spot) -> dict[str, Any]:
    return spot._asdict() | {"drops": [_described(drop) for drop in spot.drops]}
