"""Plain Monte Carlo tree search over compiled rules: a baseline that needs no network.

It is UCT (Kocsis and Szepesvári, 2006) with one random rollout a simulation. Chance events are
drawn on the way down. Hidden cards are drawn anew for each simulation, and a move's bonus counts
only the simulations in which it was legal (Cowling, Powley and Whitehouse, 2012).
"""

import math
import random
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeFloat

from ....errors import UserError
from ....settings import checked
from ...compiler.jit import Record, inline, int64, kernel
from ...interface import Analysis, Budget, Choice, Engine, Player
from . import calls
from .game import CompiledGame, Position

_DEFAULT_SIMULATIONS = 2000
_MAX_NODES = 1 << 20  # a full tree grows no further, and its simulations go on
_MAX_PLIES = 10_000
_NODE = np.dtype(
    [
        *[(name, "i4") for name in ("action", "seat", "parent", "child", "sibling")],  # 0 for none
        ("visits", "i8"),
        ("offers", "i8"),  # the simulations in which its move was legal
        ("wins", "f8"),  # this and the next are sums, for the seat that made the move
        ("points", "f8"),
    ]
)


class _Memory(NamedTuple):
    """Node 0 is the root, whose `action` counts the nodes in use."""

    nodes: np.ndarray
    functions: np.ndarray  # one `FUNCTIONS`
    state: np.ndarray  # uint8: the simulation's
    seat_offset: int
    actions: np.ndarray  # int32 [actions]
    shares: np.ndarray  # float64 [actions]
    child_of: np.ndarray  # int32 [actions], all 0 between uses
    partners: np.ndarray  # [seats]: the size of each one's side
    points: np.ndarray  # [seats]
    exploration: float


@inline
def _child(nodes: np.ndarray, parent: int, action: int, seat: int) -> int:
    """The node for this action, which is added if need be; 0 if the tree is full."""
    child = int64(nodes[parent].child)
    while child and nodes[child].action != action:
        child = int64(nodes[child].sibling)
    if child == 0 and nodes[0].action < len(nodes):
        child = int64(nodes[0].action)
        new = nodes[child]
        new.action, new.seat, new.parent, new.sibling = action, seat, parent, nodes[parent].child
        new.child, new.visits, new.offers, new.wins, new.points = 0, 0, 1, 0.0, 0.0
        nodes[parent].child, nodes[0].action = child, child + 1
    return child


@inline
def _chosen_move(memory: _Memory, parent: int, count: int) -> int:
    """Any untried one of the `count` listed moves, or else the one with the best upper bound."""
    nodes, child = memory.nodes, int64(memory.nodes[parent].child)
    while child:
        memory.child_of[nodes[child].action], child = child, int64(nodes[child].sibling)
    best, chosen = -1.0, int64(0)
    for move in memory.actions[:count]:
        bound = 1e9 + random.random()
        if memory.child_of[move]:
            node = nodes[memory.child_of[move]]
            node.offers += 1
            bonus = memory.exploration * math.sqrt(math.log(node.offers) / node.visits)
            bound = node.wins / node.visits + bonus
        if bound > best:
            best, chosen = bound, int64(move)
    child = int64(nodes[parent].child)
    while child:
        memory.child_of[nodes[child].action], child = 0, int64(nodes[child].sibling)
    return chosen


@inline
def _drawn_event(memory: _Memory, count: int) -> int:
    left, index = random.random() - memory.shares[0], 0
    while left >= 0 and index < count - 1:
        index += 1
        left -= memory.shares[index]
    return int64(memory.actions[index])


@inline
def _play_out(memory: _Memory, rules: Record, state: int) -> int:
    """Play to the game's end, and give the last node on the way."""
    node, in_tree = int64(0), True
    for _ in range(_MAX_PLIES):
        if not math.isnan(calls.call_outcome(rules.outcome, state, ())):
            return node
        seat, count = int64(memory.state[memory.seat_offset]), int64(0)
        if rules.chances:
            count = calls.call_chances(rules.chances, state, memory.actions, memory.shares)
        if count:
            play, action = rules.play_chance, _drawn_event(memory, count)
        else:
            play, count = rules.play, calls.call_moves(rules.legal_moves, state, memory.actions)
            if in_tree:
                action = _chosen_move(memory, node, count)
            else:
                action = int64(memory.actions[int64(random.random() * count)])
        if in_tree:
            child = _child(memory.nodes, node, action, seat)
            node, in_tree = child or node, child != 0 and memory.nodes[child].visits > 0
        calls.call_play(play, state, (action,))
    raise ValueError("a game did not end")


@inline
def _pass_back(memory: _Memory, rules: Record, state: int, node: int) -> None:
    points, most, winners = memory.points, -math.inf, 0
    for seat in range(len(points)):
        points[seat] = calls.call_points_of(rules, state, seat)
        most = max(most, points[seat])
    for own in points:
        winners += own == most
    while node:
        passed = memory.nodes[node]
        passed.visits += 1
        passed.points += points[passed.seat]
        passed.wins += (points[passed.seat] == most) * memory.partners[passed.seat] / winners
        node = int64(passed.parent)


@kernel
def _simulate(memory: _Memory, root: np.ndarray, simulations: int, seed: int) -> None:
    """From `root`, the bytes of a state as its mover sees it."""
    random.seed(seed)  # compiled code has a generator of its own
    rules, state = memory.functions[0], int64(memory.state.ctypes.data)
    for _ in range(simulations):
        for i in range(len(root)):
            memory.state[i] = root[i]
        if rules.fill:
            for i in range(len(memory.shares)):
                memory.shares[i] = random.random()
            calls.call_fill(rules.fill, state, (int64(root[memory.seat_offset]), memory.shares))
        _pass_back(memory, rules, state, _play_out(memory, rules, state))


@checked
class Mcts(Engine[Position]):
    """A node is a simulation."""

    name = "mcts"

    plays: CompiledGame
    exploration: NonNegativeFloat = 1.0
    """UCT's constant, where a win counts 1 and a loss 0."""

    @property
    def game(self) -> CompiledGame:
        return self.plays

    def start(self) -> Player[Position]:
        return _MctsPlayer(self.plays, self.exploration)


class _MctsPlayer(Player[Position]):
    def __init__(self, game: CompiledGame, exploration: float) -> None:
        self._game, self._rng, rules = game, random.Random(0), game.rules
        self._memory = _Memory(
            nodes=np.zeros(_MAX_NODES, _NODE),
            functions=np.array([tuple(game.compiled.addresses.values())], calls.FUNCTIONS),
            state=np.zeros(rules.state.itemsize, np.uint8),
            seat_offset=rules.seat_offset,
            actions=np.zeros(rules.actions, np.int32),
            shares=np.zeros(rules.actions),
            child_of=np.zeros(rules.actions, np.int32),
            partners=np.bincount(game.sides)[list(game.sides)],
            points=np.zeros(game.seats),
            exploration=exploration,
        )
        self.analyze(game.chance(game.initial(), seed=0, turn=0), Budget(nodes=1))  # compiles

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        game, nodes = self._game, self._memory.nodes
        done = self._search(game.seen(position, game.to_move(position)), budget)
        tried, child = {}, nodes[0]["child"]
        while child:
            tried[int(nodes[child]["action"])], child = nodes[child], nodes[child]["sibling"]
        ranking = sorted(tried, key=lambda m: (tried[m]["visits"], tried[m]["wins"]), reverse=True)
        ranking += [move for move in position.actions if move not in tried]
        values = {move: float(node["points"] / node["visits"]) for move, node in tried.items()}
        return Analysis(
            [Choice(game.move_text(m), values.get(m)) for m in ranking[: top or None]], done
        )

    def _search(self, view: Position, budget: Budget) -> int:
        """Gives the number of simulations."""
        most = budget.nodes or (2**62 if budget.time_ms else _DEFAULT_SIMULATIONS)
        self._memory.nodes[0] = np.zeros((), _NODE)
        self._memory.nodes["action"][0] = 1
        began, done, batch = self.seconds(), 0, 1 if budget.time_ms else most
        while batch > 0:
            try:
                _simulate(self._memory, view.data, batch, self._rng.randrange(2**32))
            except Exception as error:
                reason = f"{type(error).__name__}: {error}; check_game shows where"
                raise UserError(f"the rules of {self._game.name} failed with {reason}") from error
            done, batch = done + batch, most - done - batch
            if budget.time_ms:  # half of what would fit, at the pace so far
                used = max(self.seconds() - began, 1e-9)
                batch = min(batch, math.ceil(done * (budget.time_ms / 1000 - used) / used / 2))
        return done
