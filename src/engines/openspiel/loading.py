"""From a game's name to a `pyspiel.Game` that we can play, and to its one spelling."""

import functools
import importlib
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyspiel

from ...errors import UserError, nearest

_TYPE = pyspiel.GameType
_TRIED_ACTIONS = 20
_ALSO_OURS = (
    "backgammon",
    "bridge",
)  # these keep their brackets, which tell them from Plyground's own


@contextmanager
def quietly() -> Iterator[None]:
    """OpenSpiel prints each error to stderr before it raises it."""
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)


def _try_out(game: Any) -> None:
    """OpenSpiel accepts parameters such as rows=0, and may crash when such a game is played."""
    if game.num_players() < 2 or _unfit(game.get_type()):
        return
    if game.get_type().provides_observation_tensor and min(game.observation_tensor_shape()) < 1:
        raise ValueError("these parameters leave it no board")
    state, moves = game.new_initial_state(), 0
    for _ in range(_TRIED_ACTIONS):
        if state.is_terminal():
            break
        if not (actions := state.legal_actions()):
            raise ValueError("these parameters leave an unfinished game with no action")
        moves += not state.is_chance_node()
        state.apply_action(actions[0])
    if state.is_terminal() and moves < 2:
        raise ValueError("with these parameters it can end before both players have moved")


def _open(parameters: dict[str, Any]) -> Any:
    try:
        with quietly():
            game = pyspiel.load_game(pyspiel.game_parameters_to_string(parameters))
            _try_out(game)
    except Exception as error:  # C++ exceptions arrive as many kinds
        reason = " ".join(str(error).split())
        raise UserError(f"OpenSpiel cannot load {parameters['name']}: {reason}") from None
    return game


def parameters_of(name: str) -> dict[str, Any]:
    """Those that a game's name spells out, with its short `name`. It does not load the game."""
    try:
        with quietly():
            parameters = pyspiel.game_parameters_from_string("".join(name.split()))
        short = parameters["name"]
    except Exception:
        raise UserError(f"{name!r} is not a game's name, such as hex(board_size=5)") from None
    if short.startswith("python_"):
        importlib.import_module("open_spiel.python.games")  # registers them
    types = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short not in types:
        fit = [known for known, kind in types.items() if kind.default_loadable and not _unfit(kind)]
        raise UserError(f"OpenSpiel has no game {short}; {nearest(short, fit)}")
    known = types[short].parameter_specification
    if unknown := sorted(parameters.keys() - {"name", *known}):
        key = unknown[0]
        hint = nearest(key, known) if known else "it takes none"
        raise UserError(f"{short} has no parameter {key}; {hint}")
    for key, default in known.items():
        if key in parameters and isinstance(default, float) and type(parameters[key]) is int:
            parameters[key] = float(parameters[key])
        if isinstance(default, bool) and parameters.get(key) in ("true", "false"):
            parameters[key] = parameters[key] == "true"
    return parameters


def _unfit(kind: Any) -> list[str]:
    faults = {
        "its players do not take turns": kind.dynamics != _TYPE.Dynamics.SEQUENTIAL,
        "it does not list its chance outcomes": (
            kind.chance_mode == _TYPE.ChanceMode.SAMPLED_STOCHASTIC
        ),
    }
    return [fault for fault, found in faults.items() if found]


def hides(game: Any) -> bool:
    return game.get_type().information == _TYPE.Information.IMPERFECT_INFORMATION


def _why_no_views(game: Any) -> str | None:
    state, rng = game.new_initial_state(), random.Random(0)
    while state.is_chance_node():  # at random: crazy_eights would turn up one eight for ever
        state.apply_action(rng.choice(state.legal_actions()))
    try:
        with quietly():
            sampler = pyspiel.UniformProbabilitySampler(0, 0, 1)
            state.resample_from_infostate(state.current_player(), sampler)
    except pyspiel.SpielError:
        return "OpenSpiel cannot resample what a seat does not see"
    if not game.get_type().provides_information_state_string:
        return "OpenSpiel has no information state that says what a seat knows"
    return None


@functools.lru_cache(maxsize=64)
def load(name: str) -> tuple[Any, str]:
    """The game, and its name with sorted parameters and without those that change nothing."""
    parameters = parameters_of(name)
    game, short = _open(parameters), parameters["name"]
    players, kind = game.num_players(), game.get_type()
    faults = _unfit(kind)
    if players == 1:
        faults.insert(0, "it has 1 player, and a match needs 2 or more")
    elif kind.utility == _TYPE.Utility.IDENTICAL:
        faults.append("its players all win or lose together")
    elif players == 2 and kind.utility != _TYPE.Utility.ZERO_SUM:
        faults.append("it has two players and is not zero-sum")
    if not faults and hides(game) and (fault := _why_no_views(game)):
        faults.append(f"it has hidden information, and {fault}")
    if faults:
        raise UserError(f"{name} cannot be played: {'; '.join(faults)}")
    for key, default in game.get_type().parameter_specification.items():
        if key in parameters and parameters[key] == default:
            fewer = {other: value for other, value in parameters.items() if other != key}
            # One parameter's default can follow another's value.
            if _open(fewer).get_parameters() == game.get_parameters():
                parameters = fewer
    spelling = pyspiel.game_parameters_to_string(parameters)
    return game, spelling if short in _ALSO_OURS else spelling.removesuffix("()")
