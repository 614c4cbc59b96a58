"""Azul on one core: the time a searched node, and the SIMD forward pass beside plain loops."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np

from plyground.engines.azul.engines import AzulClassic, AzulNet
from plyground.engines.azul.features import SCORED, encode
from plyground.engines.azul.game import Azul
from plyground.engines.inference import forward
from plyground.engines.inference.cpu import CpuEvaluator
from plyground.engines.inference.quantise import MAX_ACTIVATION, quantise
from plyground.engines.interface import Budget, Player
from plyground.engines.jit import int64

GAMES, NODES, REPEATS = 8, 50_000, 5
STEPS, CHANGED = 200_000, 6


def positions() -> list[np.ndarray]:
    game, player, found = Azul(), AzulClassic().start(), []
    for seed in range(GAMES):
        position = game.initial()
        while not game.outcome(position):
            found.append(position := game.chance(position, seed, 0))
            position = game.play(position, player.analyze(position, Budget(2000)).choices[0].move)
    return found


def nanoseconds_each(*works: Callable[[], int]) -> list[float]:
    """The least CPU time for one of the items that each work counts. They take turns."""
    best = [np.inf] * len(works)
    for _ in range(REPEATS):
        for number, work in enumerate(works):
            began = time.thread_time_ns()
            items = work()
            best[number] = min(best[number], (time.thread_time_ns() - began) / items)
    return best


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


# The same integer arithmetic, in loops over contiguous rows that LLVM is free to vectorise.
plain_part = numba.njit(error_model="numpy", inline="always")


@plain_part
def plain_add(sums: np.ndarray, first: Any, feature: int, amount: int) -> None:
    column, scaled = first[0][feature], np.int32(amount * first[1][feature])
    for j in range(len(sums)):
        sums[j] += np.int32(column[j] * scaled)


@plain_part
def plain_output(sums: np.ndarray, active: np.ndarray, later: Any) -> float:
    shift, hidden, biases, hidden_shift, last, last_bias, unit = later
    for j in range(len(sums)):
        active[j] = min(max(np.int32(sums[j] >> shift), np.int32(0)), np.int32(MAX_ACTIVATION))
    total = np.int64(last_bias)
    for k in range(len(biases)):
        dot, row = biases[k], hidden[k]
        for j in range(len(active)):
            dot = np.int32(dot + np.int32(row[j]) * np.int32(active[j]))
        total += last[k] * min(max(dot >> hidden_shift, 0), MAX_ACTIVATION)
    return total * unit


@numba.njit(error_model="numpy", _nrt=False)
def plain_steps(net: Any, features: np.ndarray, amounts: np.ndarray, out: np.ndarray) -> int:
    first, later, start, sums, active = net
    for step in range(len(out)):
        for j in range(len(sums)):
            sums[j] = start[j]
        for i in range(CHANGED):
            plain_add(sums, first, features[step, i], amounts[step, i])
        out[step] = plain_output(sums, active, later)
    return len(out)


@numba.njit(error_model="numpy", _nrt=False)
def plain_rows(net: Any, rows: np.ndarray, out: np.ndarray) -> int:
    first, later, start, sums, active = net
    for index in range(len(rows)):
        for j in range(len(sums)):
            sums[j] = start[j]
        for feature in range(rows.shape[1]):
            if rows[index, feature]:
                plain_add(sums, first, feature, rows[index, feature])
        out[index] = plain_output(sums, active, later)
    return len(out)


def forward_passes(engine: AzulNet, rows: np.ndarray) -> list[float]:
    """SIMD and plain, on whole rows; then both on updates."""
    evaluator, (first, hidden, last) = CpuEvaluator(engine.network), quantise(engine.network)
    later = (
        *(np.int32(first.shift), hidden.weights, hidden.biases, hidden.shift),
        *(last.weights[0], last.biases[0], evaluator.net["unit"][0]),
    )
    room = (np.empty_like(first.biases), np.empty_like(first.biases, np.int16))
    net = ((np.ascontiguousarray(first.weights.T), first.steps), later, first.biases, *room)
    rng = np.random.default_rng(0)
    changes = rng.integers(0, len(SCORED), (STEPS, CHANGED)), rng.choice([-1, 1], (STEPS, CHANGED))
    rows = rng.choice(rows, STEPS)
    (ours, theirs), whole = np.empty((2, STEPS)), np.empty(STEPS, np.float32)
    times = nanoseconds_each(
        lambda: len(evaluator(rows)),
        partial(plain_rows, net, rows, whole),
        partial(simd_steps, evaluator.net, *changes, ours),
        partial(plain_steps, net, *changes, theirs),
    )
    np.testing.assert_array_equal(evaluator(rows)[:, 0], whole)
    np.testing.assert_array_equal(ours, theirs)
    return times


def main() -> None:
    sample, engine = positions(), AzulNet(backend="cpu")
    players = AzulClassic().start(), engine.start()
    classic, net = nanoseconds_each(*(partial(search, player, sample) for player in players))
    print(f"A searched node ({len(sample)} positions, up to {NODES:,} nodes each)")
    print(
        f"  classic {classic:.0f} ns, net {net:.0f} ns: {net / classic:.2f}x (target: at most 2x)"
    )
    rows = encode(np.concatenate(sample), SCORED)
    times = np.reshape(forward_passes(engine, rows), (2, 2))
    kinds = ("from a whole position", f"after a change of {CHANGED} features")
    print("The 64x16 forward pass (target: 3x)")
    for kind, (simd, plain) in zip(kinds, times, strict=True):
        print(f"  {kind}: SIMD {simd:.0f} ns, plain loops {plain:.0f} ns: {plain / simd:.1f}x")
    error = np.abs(CpuEvaluator(engine.network)(rows) - engine.network.reference(rows)).mean()
    print(f"Mean distance from the float model: {error:.4f} points (target: at most 0.05)")


if __name__ == "__main__":
    main()
