"""Checks of compiled rules over random games. Each failure names the function at fault."""

import copy
import math
import random
from collections.abc import Callable

import numpy as np

from ....errors import UserError
from . import calls
from .game import CompiledGame, Position

_MAX_ACTIONS = 10_000  # in a game


def check_rules(game: CompiledGame, games: int) -> None:
    """Raise `AssertionError` for the first fault. Array bounds are checked meanwhile."""
    game = copy.copy(game)
    vars(game)["checks_bounds"] = True
    history: tuple[int, ...] = ()
    try:
        for seed in range(games):
            rng, position = random.Random(seed), game.initial()
            while position.points is None:
                history = position.history
                _check_unfinished(game, position)
                children = [game.after(position, action) for action in position.actions]
                for child in children:
                    _check_child(game, position, child)
                if not position.probabilities and game.rules.candidate_moves:
                    _check_candidates(game, position, children)
                if len(history) == _MAX_ACTIONS:
                    raise _fault(game, "outcome", f"did not end a game in {_MAX_ACTIONS:,} moves")
                position = rng.choice(children)
    except UserError as error:
        raise AssertionError(f"{error}\nThe history so far: {list(history[:200])}") from None


def _fault(game: CompiledGame, role: str, problem: str) -> UserError:
    return UserError(f"{game.rules.describe(role)} {problem}")


def _check_unfinished(game: CompiledGame, position: Position) -> None:
    role = "chances" if position.probabilities else "legal_moves"
    if len(set(position.actions)) < len(position.actions):
        raise _fault(game, role, f"lists a number twice: {position.actions}")
    shares = position.probabilities
    if shares and not (min(shares) >= 0 and math.isclose(sum(shares), 1, abs_tol=1e-6)):
        raise _fault(game, role, f"gives probabilities that are not shares of 1: {shares}")
    if game.move_names and not shares and max(position.actions) >= len(game.move_names):
        raise _fault(game, role, f"lists move {max(position.actions)}, which move_names lacks")
    row, features = game.encode([position])[0], game.features
    if len(over := np.flatnonzero(row > features.limits)):
        label, limit = features.labels[over[0]], features.limits[over[0]]
        raise _fault(game, "write_features", f"gives {label} {row[over[0]]}; its limit is {limit}")
    if game.hides and not shares:
        seat = game.to_move(position)
        drawn = game.sample(game.seen(position, seat), seat, len(position.history))
        if (game.encode([drawn])[0] != row).any():
            raise _fault(game, "write_features", "uses what the seat to move cannot see")


def _check_child(game: CompiledGame, parent: Position, child: Position) -> None:
    """Repeats the move on a bare state, to see which function changes it."""
    role, state = "play_chance" if parent.probabilities else "play", parent.data.copy()
    game.call(calls.play, role, state, child.history[-1])
    if state.view(game.rules.state)["to_move"][0] not in range(game.seats):
        raise _fault(game, role, f"must leave to_move a seat, from 0 to {game.seats - 1}")
    if abs(child.points or 0) > game.max_points:
        raise _fault(game, "outcome", f"gives {child.points}, and max_points is {game.max_points}")
    before = state.tobytes()

    def read(kernel: Callable[..., object], reader: str, *arguments: object) -> None:
        if getattr(game.rules, reader):
            game.call(kernel, reader, *arguments)
            if state.tobytes() != before:
                raise _fault(game, reader, "must not change the state")

    read(calls.outcome, "outcome", state)
    if child.points is not None:
        read(calls.points, "points", state, 0)
        if (own := game.outcome(child)) and own.points != child.points:
            raise _fault(game, "points", f"gives seat 0 {own.points}, and outcome {child.points}")
        return
    actions, shares = np.empty(game.rules.actions, np.int32), np.empty(game.rules.actions)
    rows = np.zeros((1, len(game.features)), np.uint8)
    read(calls.write_features, "write_features", state[None], rows)
    read(calls.list_chances, "chances", state, actions, shares)
    if not child.probabilities:
        read(calls.list_moves, "legal_moves", state, actions)
        read(calls.list_moves, "candidate_moves", state, actions)


def _check_candidates(game: CompiledGame, position: Position, children: list[Position]) -> None:
    candidates = game.candidates(position)
    if len(set(candidates)) < len(candidates) or not set(candidates) <= set(position.actions):
        raise _fault(game, "candidate_moves", f"must list distinct legal moves, not {candidates}")
    seat, ends = game.to_move(position), {c.history[-1]: game.outcomes(c) for c in children}
    wins = {move for move, end in ends.items() if end and end[seat].points == game.max_points}
    if wins and wins.isdisjoint(candidates):
        raise _fault(game, "candidate_moves", f"leaves out the winning move {min(wins)}")
