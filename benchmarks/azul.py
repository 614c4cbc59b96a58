"""Azul on one core: the time a searched node, and the SIMD forward pass beside plain loops."""

from functools import partial

import numba
import numpy as np
from support.azul_networks import azul_with_bag_features
from support.cpu_time import nanoseconds_each

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import encode
from plyground.engines.azul.game import Azul
from plyground.engines.compiler.jit import int64
from plyground.engines.inference.cpu import forward, plain
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.interface import Budget, Player

GAMES, NODES = 8, 50_000
STEPS, CHANGED = 200_000, 6


def positions() -> list[np.ndarray]:
    game, player, found = Azul(), AzulClassic().start(), []
    for seed in range(GAMES):
        position = game.initial()
        while not game.outcome(position):
            found.append(position := game.chance(position, seed, 0))
            position = game.play(position, player.analyze(position, Budget(2000)).choices[0].move)
    return found


def search(player: Player[np.ndarray], sample: list[np.ndarray]) -> int:
    player.new_game(0)
    return sum(player.analyze(position, Budget(NODES)).nodes for position in sample)


@numba.njit(error_model="numpy")
def simd_steps(nets: np.ndarray, features: np.ndarray, amounts: np.ndarray, out: np.ndarray) -> int:
    net = nets[0]
    start = forward.layer_at(net.layers, 0).biases
    for step in range(len(out)):
        count = int64(0)
        for i in range(CHANGED):
            count = forward.change(net, count, features[step, i], amounts[step, i])
        forward.update(net, count, start, net.zeros, net.accumulator)
        out[step] = forward.scalar_output(net)
    return len(out)


@numba.njit(error_model="numpy", _nrt=False)
def plain_steps(net: int, features: np.ndarray, amounts: np.ndarray, out: np.ndarray) -> int:
    for step in range(len(out)):
        plain.begin(net)
        for i in range(CHANGED):
            plain.add(net, features[step, i], amounts[step, i])
        out[step] = plain.finish(net)
    return len(out)


@numba.njit(error_model="numpy", _nrt=False)
def plain_rows(net: int, rows: np.ndarray, out: np.ndarray) -> int:
    for index in range(len(rows)):
        out[index] = plain.value(net, rows[index])
    return len(out)


def forward_passes(engine: AzulNet, rows: np.ndarray) -> list[float]:
    """SIMD and plain, on whole rows; then both on updates."""
    evaluator, loops = CpuEvaluator(engine.network), plain.PlainNetwork(engine.network)
    rng = np.random.default_rng(0)
    changes = (
        rng.integers(0, rows.shape[1], (STEPS, CHANGED)),
        rng.choice([-1, 1], (STEPS, CHANGED)),
    )
    rows = rng.choice(rows, STEPS)
    (ours, theirs), whole = np.empty((2, STEPS)), np.empty(STEPS, np.float32)
    times = nanoseconds_each(
        lambda: len(evaluator(rows)),
        partial(plain_rows, loops.address, rows, whole),
        partial(simd_steps, evaluator.net, *changes, ours),
        partial(plain_steps, loops.address, *changes, theirs),
    )
    np.testing.assert_array_equal(evaluator(rows)[:, 0], whole)
    np.testing.assert_array_equal(ours, theirs)
    return times


def main() -> None:
    sample, engine = positions(), AzulNet(backend="cpu")
    players = AzulClassic().start(), azul_with_bag_features().start(), engine.start()
    classic, one, two = nanoseconds_each(*(partial(search, player, sample) for player in players))
    print(f"A searched node ({len(sample)} positions, up to {NODES:,} nodes each)")
    print(f"  classic {classic:.0f} ns")
    print(f"  one network, bag features {one:.0f} ns: {one / classic:.2f}x (target: at most 2x)")
    print(f"  the two shipped networks {two:.0f} ns: {two / classic:.2f}x")
    rows = encode(np.concatenate(sample), engine.game.feature_set(engine.network.features))
    times = np.reshape(forward_passes(engine, rows), (2, 2))
    kinds = ("from a whole position", f"after a change of {CHANGED} features")
    print("The 64x16 forward pass (target: 3x)")
    for kind, (simd, loops) in zip(kinds, times, strict=True):
        print(f"  {kind}: SIMD {simd:.0f} ns, plain loops {loops:.0f} ns: {loops / simd:.1f}x")
    error = np.abs(CpuEvaluator(engine.network)(rows) - engine.network.reference(rows)).mean()
    print(f"Mean distance from the float model: {error:.4f} points (target: at most 0.05)")


if __name__ == "__main__":
    main()
