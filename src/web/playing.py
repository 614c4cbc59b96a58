"""The course of a person's game against an engine. Each function gives a changed copy."""

import functools
from typing import Any

from ..errors import UserError
from ..runs.seeds import derive
from .records import SavedGame, Turn
from .view import GameView


def _luck(view: GameView, seed: int, turns: list[Turn]) -> int:
    """The seed of the deal or roll after `turns`. Another move or cube action gets the same."""
    rolls = sum(bool(_describe_turn(view, turn.position, turn.move)["roll"]) for turn in turns)
    return derive(seed, "rolls", rolls) if rolls else derive(seed, "moves", len(turns))


def seat_to_move(view: GameView, game: SavedGame) -> int | None:
    """None once the game is over."""
    position = view.read(game.position)
    return None if view.rules.outcome(position) else view.rules.to_move(position)


def after_move(view: GameView, game: SavedGame, move: str, seat: int) -> SavedGame:
    """The game after `seat` has made `move`, and after any deal or roll."""
    if seat_to_move(view, game) != seat:
        raise UserError("it is not that player's turn")
    turns = [*game.turns, Turn(position=game.position, move=move, game=game.game_number)]
    after = view.rules.advance(
        view.read(game.position), move, _luck(view, game.seed, turns), len(turns)
    )
    result = view.result(after, game.names) if view.rules.outcome(after) else None
    return game.model_copy(update={"turns": turns, "position": view.write(after), "result": result})


def _last_decision(view: GameView, game: SavedGame) -> int | None:
    """The index of the person's last turn that offered a choice."""
    for index in reversed(range(len(game.turns))):
        position = view.read(game.turns[index].position)
        if view.rules.to_move(position) == game.seat and len(view.rules.moves(position)) > 1:
            return index
    return None


def undone(view: GameView, game: SavedGame) -> SavedGame:
    """The game before the person's last decision."""
    if (index := _last_decision(view, game)) is None:
        raise UserError("there is no move to take back")
    turn = game.turns[index]
    earlier = {"turns": game.turns[:index], "position": turn.position, "game_number": turn.game}
    return game.model_copy(update=earlier | {"result": None})


def _next_start(view: GameView, game: SavedGame) -> Any | None:
    if seat_to_move(view, game) is not None:
        return None
    return view.next_game(view.read(game.position), _luck(view, game.seed, game.turns))


def with_next_game(view: GameView, game: SavedGame) -> SavedGame:
    """A match whose next game has begun."""
    if (start := _next_start(view, game)) is None:
        raise UserError("no game follows this one")
    begun = {"position": view.write(start), "game_number": game.game_number + 1}
    return game.model_copy(update=begun | {"result": None})


@functools.lru_cache(4096)  # each answer lists the whole game again
def _describe_turn(view: GameView, text: str, move: str) -> dict[str, Any]:
    position = view.read(text)
    seat = view.rules.to_move(position)
    return {"seat": seat, "label": view.label(position, move), "roll": view.roll(position)}


def summary(view: GameView, game: SavedGame) -> dict[str, Any]:
    """The game as the list shows it. A match has a result only once it is over."""
    is_over = seat_to_move(view, game) is None and _next_start(view, game) is None
    return game.model_dump(include={"key", "game", "names", "time"}) | {
        "moves": sum(turn.move not in view.unlisted_moves for turn in game.turns),
        "result": game.result if is_over else "Unfinished",
        "score": view.score(view.read(game.position)),
    }


def describe(view: GameView, game: SavedGame) -> dict[str, Any]:
    """The game as its page shows it."""
    turns = [
        turn.model_dump() | _describe_turn(view, turn.position, turn.move) for turn in game.turns
    ]
    last = _last_decision(view, game)
    return game.model_dump(exclude={"seed"}) | {
        "turns": turns,
        "to_move": seat_to_move(view, game),
        "file_suffix": view.file_suffix(game),
        "can_undo": last is not None,
        "undo_erases_result": last is not None
        and (game.result is not None or game.turns[last].game != game.game_number),
        "has_next_game": _next_start(view, game) is not None,
    }
