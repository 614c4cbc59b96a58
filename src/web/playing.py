"""The course of a game in the app. Each function gives a changed copy."""

import functools
from collections.abc import Container
from typing import Any

from ..errors import UserError
from ..runs.seeds import derive
from .records import SavedGame, Turn
from .view import Ending, GameView, Look, Scene

View = GameView[Any]


def _luck(view: View, seed: int, turns: list[Turn]) -> int:
    """The seed of the deal or roll after `turns`. Another move or cube action gets the same."""
    rolls = sum(bool(_facts(view, turn.position, turn.move)["roll"]) for turn in turns)
    return derive(seed, "rolls", rolls) if rolls else derive(seed, "moves", len(turns))


def _resigned(game: SavedGame) -> Ending | None:
    points = game.resigned.get(game.game_number)
    return Ending(1 - game.seat, points) if points else None


def seat_to_move(view: View, game: SavedGame) -> int | None:
    """None once the game is over."""
    return None if game.result else view.rules.to_move(view.read(game.position))


def after_move(view: View, game: SavedGame, move: str, seats: Container[int]) -> SavedGame:
    """The game after one of `seats` has made `move`, and after any deal or roll."""
    if seat_to_move(view, game) not in seats:
        raise UserError("it is not that player's turn")
    turns = [*game.turns, Turn(position=game.position, move=move, game=game.game_number)]
    played = view.rules.play(view.read(game.position), move)
    after = view.rules.chance(played, _luck(view, game.seed, turns), len(turns))
    result = view.result(after, game.names) if view.rules.outcome(after) else None
    return game.model_copy(update={"turns": turns, "position": view.write(after), "result": result})


def after_resigning(view: View, game: SavedGame, points: int) -> SavedGame:
    if not view.can_resign or seat_to_move(view, game) != game.seat:
        raise UserError("you can resign a game of backgammon, when it is your turn")
    game = game.model_copy(update={"resigned": game.resigned | {game.game_number: points}})
    result = view.result(view.read(game.position), game.names, _resigned(game))
    return game.model_copy(update={"result": result})


def _last_decision(view: View, game: SavedGame) -> int | None:
    """The index of the last turn that offered a person a choice."""
    for index in reversed(range(len(game.turns))):
        position = view.read(game.turns[index].position)
        if view.rules.to_move(position) in game.people and len(view.rules.moves(position)) > 1:
            return index
    return None


def undone(view: View, game: SavedGame) -> SavedGame:
    """The game before the last decision by a person, which may be a resignation."""
    if not _resigned(game):
        if (index := _last_decision(view, game)) is None:
            raise UserError("there is no move to take back")
        turn = game.turns[index]
        earlier = {"turns": game.turns[:index], "position": turn.position, "game_number": turn.game}
        game = game.model_copy(update=earlier)
    resigned = {number: n for number, n in game.resigned.items() if number < game.game_number}
    return game.model_copy(update={"result": None, "resigned": resigned})


def _next_start(view: View, game: SavedGame) -> Any | None:
    if not game.result:
        return None
    return view.next_game(
        view.read(game.position), _resigned(game), _luck(view, game.seed, game.turns)
    )


def with_next_game(view: View, game: SavedGame) -> SavedGame:
    """A match whose next game has begun."""
    if (start := _next_start(view, game)) is None:
        raise UserError("no game follows this one")
    begun = {"position": view.write(start), "game_number": game.game_number + 1}
    return game.model_copy(update=begun | {"result": None})


def has_secrets(view: View, game: SavedGame) -> bool:
    """Whether the game holds anything that the person may not see yet."""
    return view.rules.hides and not game.result


def _seen(view: View, game: SavedGame, text: str) -> str:
    if not has_secrets(view, game):
        return text
    return view.write(view.rules.seen(view.read(text), game.seat))


def scene(view: View, game: SavedGame, look: Look, after: int | None) -> Scene:
    """The board as the person may see it: now, or after so many turns."""
    turns = [*game.turns, Turn(position=game.position, move="", game=game.game_number)]
    index = len(game.turns) if after is None else min(after, len(game.turns))
    text, last, score = turns[index].position, turns[index - 1] if index else None, None
    if last and last.game != turns[index].game:
        if after is None:
            last = None
        else:  # the end of a game of a match
            text = view.write(view.rules.play(view.read(last.position), last.move))
    if after is None and (resigned := _resigned(game)):
        score = view.score(view.read(text), resigned)
    playable = look.playable and after is None and seat_to_move(view, game) in game.people
    shown: dict[str, Any] = vars(look) | {"playable": playable}
    return Scene(
        **shown,
        position=_seen(view, game, text),
        last=None if has_secrets(view, game) else last,
        names=game.names,
        score=score,
    )


@functools.lru_cache(4096)  # each answer lists the whole game again
def _facts(view: View, text: str, move: str, viewer: int | None = None) -> dict[str, Any]:
    """A `viewer` is not told a move if another one would have looked the same to that seat."""
    rules, position = view.rules, view.read(text)
    seat, label = rules.to_move(position), view.label(position, move)
    if viewer is not None and viewer != seat:
        looks = {
            m: view.write(rules.seen(rules.play(position, m), viewer))
            for m in rules.moves(position)
        }
        if list(looks.values()).count(looks[move]) > 1:
            move, label = "", "a hidden move"
    roll, scoring = view.roll(position), view.scoring(position, move) if move else None
    return {"seat": seat, "move": move, "label": label, "roll": roll, "scoring": scoring}


def summary(view: View, game: SavedGame) -> dict[str, Any]:
    """The game as the list shows it. A match has a result only once it is over."""
    is_over = game.result and _next_start(view, game) is None
    return game.model_dump(include={"key", "game", "names", "time"}) | {
        "moves": sum(turn.move not in view.unlisted_moves for turn in game.turns),
        "result": game.result if is_over else "Unfinished",
        "score": view.score(view.read(game.position), _resigned(game)),
    }


def describe(view: View, game: SavedGame) -> dict[str, Any]:
    """The game as its page shows it, with nothing that the person may not see."""
    viewer, last = game.seat if has_secrets(view, game) else None, _last_decision(view, game)
    return game.model_dump(mode="json", exclude={"seed", "turns"}) | {
        "position": _seen(view, game, game.position),
        "turns": [
            {"game": turn.game} | _facts(view, turn.position, turn.move, viewer)
            for turn in game.turns
        ],
        "seat_names": view.seat_names(len(game.names)),
        "has_secrets": viewer is not None,
        "to_move": seat_to_move(view, game),
        "file_suffix": view.file_suffix(game),
        "score": view.score(view.read(game.position), _resigned(game)),
        "can_undo": last is not None or bool(_resigned(game)),
        "undo_erases_result": bool(game.result)
        or (last is not None and game.turns[last].game != game.game_number),
        "has_next_game": _next_start(view, game) is not None,
    }
