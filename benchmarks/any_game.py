"""The searches that any game can use, on one core, beside Azul's own search."""

from functools import partial
from itertools import pairwise
from typing import Any
from unittest.mock import patch

import numpy as np
from support.azul_networks import azul_with_bag_features
from support.cpu_time import nanoseconds_each

from plyground.engines.azul import features as azul_features
from plyground.engines.azul.game import Azul
from plyground.engines.azul.rules import moves as azul_rules
from plyground.engines.azul.rules.state import STATE
from plyground.engines.compiler.jit import Record, int64
from plyground.engines.connect_four.engine import ConnectFourNet
from plyground.engines.inference.heads import policy
from plyground.engines.inference.network import Network
from plyground.engines.interface import Budget, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.search.compiled import UNFINISHED, CompiledGame, CompiledNet, Rules
from plyground.engines.search.tree import TreeNet

GAMES, NODES, TREE_NODES = 2, 50_000, 500
_FIRST_DEAL = Azul().chance(Azul().initial(), seed=0, turn=0)


def _legal_moves(state: Record, moves: np.ndarray) -> int:
    return azul_rules.list_moves(state, moves, True)


def _play(state: Record, move: int) -> None:
    azul_rules.make_move(state, move)


def _outcome(state: Record) -> float:
    return UNFINISHED if state.table else int64(state.boards[0].score) - state.boards[1].score


def _write_features(state: Record, row: np.ndarray) -> None:
    azul_features.write_features(state, int64(0), len(row), row)


class AzulRound(CompiledGame):
    """A round of Azul on the compiled game interface, to time its nodes there."""

    name = "azul"
    rules = Rules(
        state=STATE,
        actions=6 << 6,
        legal_moves=_legal_moves,
        play=_play,
        outcome=_outcome,
        write_features=_write_features,
    )
    features = azul_features.BAG
    max_points = 255.0

    def initial(self) -> Any:
        return self.position_of(_FIRST_DEAL)


def played_positions(engine: Engine[Any]) -> list[Any]:
    """Every position of a few games, each begun with as many first-listed moves as its seed."""
    game, player, found = engine.game, engine.start(), []
    for seed in range(GAMES):
        position, turn = game.initial(), 0
        while not game.outcome(position):
            found.append(position := game.chance(position, seed, turn))
            best = player.analyze(position, Budget(200)).choices[0].move
            position = game.play(position, best if turn >= seed else game.moves(position)[0])
            turn += 1
    return found


def search(player: Player[Any], positions: list[Any], nodes: int) -> int:
    player.new_game(0)
    return sum(player.analyze(position, Budget(nodes)).nodes for position in positions)


def alpha_beta() -> None:
    azul, four = azul_with_bag_features(), ConnectFourNet(backend="cpu")
    generic = CompiledNet(plays=AzulRound(), net=azul.network, backend="cpu")
    states = played_positions(azul)[::2]
    own, *others = nanoseconds_each(
        partial(search, azul.start(), states, NODES),
        partial(search, four.start(), played_positions(four), NODES),
        partial(search, generic.start(), [*map(generic.game.position_of, states)], NODES),
    )
    print(f"A node of alpha-beta, at up to {NODES:,} nodes a position")
    print(f"  azul_net with the bag features {own:.0f} ns")
    print(f"  connect_four_net {others[0]:.0f} ns: {others[0] / own:.2f}x (target: at most 1.5x)")
    print(f"  Azul as a compiled game {others[1]:.0f} ns: {others[1] / own:.2f}x")


def _random_network(game: OpenSpielGame, actions: int) -> Network:
    features = (game.policy_game if actions else game).features
    outputs = features.buckets * (1 + actions)
    rng, sizes = np.random.default_rng(0), [len(features), 128, 32, outputs]
    return Network.of(
        features,
        weights=tuple(rng.normal(0, 0.5 / i**0.5, (o, i)).astype("f4") for i, o in pairwise(sizes)),
        biases=tuple(np.zeros(size, np.float32) for size in sizes[1:]),
        extra_heads=(policy(actions),) if actions else (),
    )


def _bare_calls(game: OpenSpielGame, expanded: list[Any]) -> int:
    """The calls that expanding these positions makes into OpenSpiel, and nothing else."""
    observe, nodes = game.survey.encoder.observers[0], 0
    for state in expanded:
        state.current_player()
        actions = state.legal_actions()
        for action in actions:
            child = state.child(action)
            if child.current_player() >= 0:
                observe(child, 0)
        state.child(actions[0])  # the next leaf
        nodes += len(actions)
    return nodes


def tree(name: str) -> None:
    game = OpenSpielGame(name)
    plain, guided = (
        TreeNet(plays=game, net=_random_network(game, actions), backend="cpu")
        for actions in (0, game.spiel.num_distinct_actions())
    )
    states = played_positions(guided)[::6]
    player, writer = plain.start(), game.survey.encoder
    with patch.object(writer, "expand", wraps=writer.expand) as write:
        search(player, states, TREE_NODES)
    expanded = [call.args[0] for call in write.call_args_list]
    node, guided_node, calls = nanoseconds_each(
        *(partial(search, engine.start(), states, TREE_NODES) for engine in (plain, guided)),
        partial(_bare_calls, game, expanded),
    )
    print(
        f"  {name}: {node / 1000:.1f} µs, of which OpenSpiel's calls are {calls / node:.0%}; "
        f"{guided_node / 1000:.1f} µs with a policy head"
    )


def main() -> None:
    alpha_beta()
    print("A node of openspiel_net, with a 128x32 network of random weights")
    for name in ("connect_four", "othello"):
        tree(name)


if __name__ == "__main__":
    main()
