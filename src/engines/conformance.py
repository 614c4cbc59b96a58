"""The checks that every game and engine must pass. Each raises `AssertionError` with the reason."""

import json
import math
import pickle
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..errors import UserError
from .interface import Budget, Engine, Game, Outcome, P
from .search.compiled import CompiledGame
from .search.compiled.checks import check_rules
from .search.tree import TreeGame

_MAX_MOVES = 10_000
_NONSENSE: tuple[Any, ...] = (None, True, 3.5, "", "nonsense", [], {}, {"nonsense": 1})


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise AssertionError(reason)


def _random_game(game: Game[P], seed: int) -> Iterator[P]:
    """Each position with a move to make, then the last one."""
    rng, position = random.Random(seed), game.initial()
    for turn in range(_MAX_MOVES):
        if not game.outcome(position):
            position = game.chance(position, seed, turn)
        yield position
        if game.outcome(position):
            return
        _require(game.moves(position), "after chance(), an unfinished game must have a move")
        position = game.play(position, rng.choice(game.moves(position)))
    raise AssertionError(f"a random game did not end in {_MAX_MOVES} moves")


def _refuses(function: Callable[..., object], *arguments: Any) -> bool:
    try:
        function(*arguments)
    except UserError:
        return True
    return False


def check_game(game: Game[P], *, games: int = 5) -> None:
    """Hold `game` to the `Game` interface over some random games."""
    if isinstance(game, CompiledGame):
        check_rules(game, games)
    _require(pickle.loads(pickle.dumps(game)).name == game.name, "a game must survive pickling")
    defines_result = type(game).outcome != Game.outcome or type(game).outcomes != Game.outcomes
    _require(defines_result, "a game must define outcome() or outcomes()")
    _require(len(game.sides) == game.seats, "sides must give the side of each seat")
    _require(game.sides[0] == 0, "seat 0 must be on side 0")
    for nonsense in _NONSENSE:
        _require(_refuses(game.parse, nonsense), f"parse({nonsense!r}) must raise UserError")
    varies = []
    for seed in range(games):
        *positions, last = _random_game(game, seed)
        again = [game.dump(position) for position in _random_game(game, seed)]
        _require([*map(game.dump, [*positions, last])] == again, "one seed must give one game")
        outcome = _check_result(game, last)
        for position in positions:
            _check_position(game, position)
            if isinstance(game, TreeGame):
                _check_successors(game, position)
        varies += [_check_view(game, p, seat) for p in positions for seat in range(game.seats)]
        if isinstance(game, TreeGame):
            _check_learnable(game, positions, outcome)
    _require(any(varies) == game.hides, "hides must say whether sample() varies a position")


def _check_result(game: Game[P], last: P) -> Outcome:
    """Gives seat 0's."""
    outcomes = game.outcomes(last) or ()
    _require(len(outcomes) == game.seats, f"outcomes() must give one for each seat: {outcomes}")
    _require(game.outcome(last) == outcomes[0], "outcome() must be seat 0's of outcomes()")
    _require(not game.moves(last), "a finished game must have no moves")
    by_side = dict(zip(game.sides, outcomes, strict=True))
    is_shared = list(outcomes) == [by_side[side] for side in game.sides]
    _require(is_shared, f"partners must have one outcome: {outcomes}")
    winners = [own for own in by_side.values() if own.score]
    is_split = winners and all(math.isclose(own.score, 1 / len(winners)) for own in winners)
    _require(is_split, f"the winning sides must share a score of 1 equally: {outcomes}")
    most = max(own.points for own in outcomes)
    has_most = all(own.points == most for own in winners if len(by_side) > 2 or own.score == 1)
    _require(has_most, f"the winner has the most points: {outcomes}")
    if len(by_side) == 2:
        total = sum(own.points for own in by_side.values())
        _require(total == 0, f"between two sides, points are a margin, and sum to 0: {outcomes}")
    return outcomes[0]


def _check_view(game: Game[P], position: P, seat: int) -> bool:
    """Gives whether a position that was drawn to fit the view differs from the true one."""
    whole, view = game.dump(position), game.seen(position, seat)
    data = game.dump(view)
    if not game.hides:
        _require(data == whole, "a game whose seen() leaves something out must set hides")
        return False
    where = f"seat {seat} in {whole}"
    copy = game.parse(json.loads(json.dumps(data)))
    _require(game.dump(copy) == data, f"parse() must undo dump() of a view: {where}")
    drawn = game.sample(view, seat, 1)
    again = game.seen(drawn, seat)
    _require(game.dump(again) == data, f"sample() must fit the view: {where}")
    is_blind = game.dump(game.sample(copy, seat, 1)) == game.dump(drawn)
    _require(is_blind, f"sample() must use only its seed and what dump() shows of a view: {where}")
    for show in (game.draw, game.picture, game.board):
        is_same = show(view) == show(again) == show(copy)
        _require(is_same, f"{show.__name__}() shows what the seat cannot see: {where}")
    mover = game.to_move(position)
    _require(game.to_move(view) == mover, f"a view must show whose turn it is: {where}")
    if seat == mover:
        is_same = game.moves(view) == game.moves(drawn) == game.moves(position)
        _require(is_same, f"the mover's view must have its moves: {where}")
    game.play(drawn, game.moves(drawn)[0])
    _require(game.dump(position) == whole, "seen() must not change the position that it is given")
    return game.dump(drawn) != whole


def _check_learnable(game: TreeGame[P], positions: list[P], outcome: Outcome) -> None:
    same_sign = max(game.sides) > 1 or np.sign(outcome.points) == np.sign(outcome.score - 0.5)
    _require(same_sign, f"the search sees only the points, so they must show who won: {outcome}")
    rows = np.concatenate([game.successors(position).features for position in positions])
    _require(len(positions) < 3 or (rows != rows[0]).any(), "the features must vary in a game")


def _check_position(game: Game[P], position: P) -> None:
    data, moves = game.dump(position), game.moves(position)
    copy = game.parse(json.loads(json.dumps(data)))
    _require(game.dump(copy) == data, f"parse() must undo dump(): {data}")
    _require(game.moves(copy) == moves, f"a parsed position must have the same moves: {data}")
    _require(all(isinstance(move, str) for move in moves), f"moves must be text: {moves}")
    _require(len(set(moves)) == len(moves), f"moves must be distinct: {data}")
    _require(game.seats_in(position) == game.seats, "a game must keep its number of seats")
    _require(game.to_move(position) in range(game.seats), "to_move() must give one of the seats")
    _require(game.draw(position).strip(), "draw() must give some text")
    _require(_refuses(game.play, position, "nonsense"), "an illegal move must raise UserError")
    _require(game.dump(game.chance(position, 1, 1)) == data, "chance() must act only when due")
    for move in (moves[0], moves[-1]):
        afters = [game.dump(game.play(before, move)) for before in (position, copy)]
        _require(afters[0] == afters[1], f"{move} must do the same in a parsed position: {data}")
    _require(game.dump(position) == data, "play() must not change the position that it is given")


def _check_successors(game: TreeGame[P], position: P) -> None:
    data, moves, found = game.dump(position), game.moves(position), game.successors(position)
    rows, shape = found.features, (len(moves), len(game.features))
    _require(game.features.game == game.name, "the features must carry the game's name")
    _require(rows.dtype == "uint8" and rows.shape == shape, f"features must be uint8 {shape}")
    for index, move in enumerate(moves):
        after, where = game.play(position, move), f"{move} in {data}"
        outcome, same = game.outcome(after), game.dump(found.positions[index]) == game.dump(after)
        _require(same, f"successors() must agree with moves() and play(): {where}")
        points = outcome.points if outcome else None
        _require(found.finished.get(index) == points, f"finished must hold the ends: {where}")
        _require(abs(points or 0) <= game.max_points, f"a margin exceeds max_points: {where}")
        if not outcome:
            fits = (rows[index] <= game.features.limits).all()
            _require(fits, f"a feature exceeds its limit: {where}")
            chances = game.chances(after)
            _require(bool(chances) != bool(game.moves(after)), f"chances() is wrong: {where}")
            total = sum(chances.probabilities) if chances else 1
            _require(math.isclose(total, 1, abs_tol=1e-6), f"chances must sum to 1: {where}")
    _require(game.dump(position) == data, "successors() must not change its position")


def check_engine(engine: Engine[P], *, budget: Budget | None = None, positions: int = 10) -> None:
    """Hold `engine` to the `Engine` and `Player` interface on some positions of a random game."""
    game, budget = engine.game, budget or Budget(nodes=200)
    sample = list(_random_game(game, 0))[:-1]
    sample = [game.seen(p, game.to_move(p)) for p in sample[:: -(-len(sample) // positions)]]
    players = [engine.start(), pickle.loads(pickle.dumps(engine)).start()]
    try:
        answers = []
        for player in (*players, players[0]):
            player.new_game(1)
            answers.append([player.analyze(position, budget, top=0) for position in sample])
        _require(answers[0] == answers[1], "a pickled engine must give the same answers")
        _require(answers[0] == answers[2], "new_game() must forget all earlier searches")
        for position, analysis in zip(sample, answers[0], strict=True):
            listed = sorted(choice.move for choice in analysis.choices)
            legal = sorted(game.moves(position))
            follows_rules = len(listed) == 1 and analysis.choices[0].value is None
            is_whole = listed[0] in legal if follows_rules else listed == legal
            _require(is_whole, "top=0 must list each legal move once, or one move with no value")
            for choice in analysis.choices:
                _require(math.isfinite(choice.value or 0), "a value must be finite")
                _require(choice.line[:1] in ((), (choice.move,)), "a line must begin with its move")
        for position, analysis in zip(sample, players[0].analyze_many(sample, budget), strict=True):
            _require(len(analysis.choices) == 1, "analyze_many() must give one move a position")
            _require(
                analysis.choices[0].move in game.moves(position), "the best move must be legal"
            )
    finally:
        for player in players:
            player.close()
