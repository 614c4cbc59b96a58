import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.inference.cpu.quantise import quantise
from plyground.engines.inference.features import FeatureSet
from plyground.errors import UserError


def feature_set(size, bucket=None):
    limits = tuple((2, 1, 5, 255)[i % 4] for i in range(size))
    return FeatureSet("toy", "toy", tuple(map(str, range(size))), limits, limits, bucket)


def some_rows(features, count=300):
    rng = np.random.default_rng(1)
    values = rng.integers(0, np.array(features.limits) + 1, (count, len(features)))
    return (values * (rng.random(values.shape) < 0.6)).astype(np.uint8)


@pytest.mark.parametrize("size", [3, 32, 170])
@pytest.mark.parametrize(
    "hidden", [(1,), (32, 16), (64, 16), (128, 32), (50, 7, 33), (200, 112, 130, 9)]
)
def test_any_shape_is_within_a_twentieth_of_a_point_of_float(random_network, size, hidden):
    features = feature_set(size)
    network, rows = random_network(features, hidden, scale=20), some_rows(features)
    assert np.abs(CpuEvaluator(network)(rows) - network.reference(rows)).mean() < 0.02


@pytest.mark.parametrize("head", ["scalar", "outcomes"])
def test_a_bucket_picks_its_own_output_layer(random_network, head):
    features = feature_set(45, bucket=4)
    network, rows = random_network(features, (96, 48), head), some_rows(features)
    np.testing.assert_allclose(CpuEvaluator(network)(rows), network.reference(rows), atol=3e-3)


@pytest.mark.parametrize(("size", "hidden"), [(3, (64, 64)), (170, (200, 112, 130))])
def test_a_wide_network_gives_a_batch_what_it_gives_each_row(random_network, size, hidden):
    features = feature_set(size, bucket=0)
    evaluator, rows = (
        CpuEvaluator(random_network(features, hidden, "outcomes")),
        some_rows(features),
    )
    rows[1::2, 2:] = rows[::2, 2:]  # like siblings, which take the first layer's shorter way
    rows[7] = 0
    assert np.array_equal(evaluator(rows), np.vstack([evaluator(row[None]) for row in rows]))


def test_the_worst_input_does_not_overflow(random_network):
    features = feature_set(170)
    network = random_network(features, (64, 16))
    network = replace(network, weights=tuple(30 * np.abs(w) for w in network.weights))
    rows = np.array([features.limits], np.uint8)
    np.testing.assert_allclose(CpuEvaluator(network)(rows), network.reference(rows), rtol=1e-3)


@pytest.mark.parametrize("layer", range(3))
def test_weights_that_could_overflow_are_refused(random_network, layer):
    network = random_network(feature_set(170), (64, 16))
    network.weights[layer][0, 3] = 1e5
    with pytest.raises(UserError, match=f"layer {layer} of the network could overflow"):
        quantise(network)


def test_rows_of_another_shape_are_refused(random_network):
    with pytest.raises(UserError, match=r"uint8 \[N, 40\]"):
        CpuEvaluator(random_network(feature_set(40), (8,)))(np.zeros((2, 39), np.uint8))


def test_a_processor_without_avx2_gives_the_same_numbers(random_network):
    features = feature_set(70)
    network, rows = random_network(features, (96, 112)), some_rows(features)
    program = (
        "import pickle, sys; from plyground.engines.inference.cpu.backend import CpuEvaluator;"
        "network, rows = pickle.load(sys.stdin.buffer);"
        "sys.stdout.buffer.write(CpuEvaluator(network)(rows).tobytes())"
    )
    portable = subprocess.check_output(
        [sys.executable, "-c", program],
        input=pickle.dumps((network, rows)),
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
    )
    assert portable == CpuEvaluator(network)(rows).tobytes()
