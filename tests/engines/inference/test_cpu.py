import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from llvmlite import binding

from plyground.engines.inference.cpu import processor
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.inference.cpu.quantise import output_unit, quantise
from plyground.engines.inference.features import FeatureSet
from plyground.errors import UserError

EVALUATE = """
import pickle, sys
from plyground.engines.inference.cpu.backend import CpuEvaluator
networks, rows = pickle.load(sys.stdin.buffer)
pickle.dump([CpuEvaluator(network)(rows) for network in networks], sys.stdout.buffer)
"""
INT8_LAYER_FOR_ARM = """
import numba, numpy as np
from plyground.engines.inference.cpu import processor
vars(processor).update(AVX2=False, AVX512=False, VNNI=False, COMPRESS=False, REGISTER_LANES=8)
vars(processor).update(ARM_DOT=True, MULTIPLIES_BYTES=True)
from plyground.engines.inference.cpu import quantise, tiles
weights, ones = np.ones((8, 8), np.int16), np.ones(8, np.int32)
room, _ = tiles.lay_out([quantise.QuantisedLayer(weights, ones, ones, 9, 255, 1.0, ones)])
signature = numba.typeof(room), numba.typeof(room.layers[0]), numba.int64
tiles._run_int8.compile(signature)
print(tiles._run_int8.inspect_llvm(signature))
"""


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


def in_plain_integers(network, rows):
    *hidden, last = quantise(network)
    x = rows.astype(np.int64)
    for layer in hidden:
        sums = x * layer.steps @ layer.weights.T + layer.biases
        x = (sums >> layer.shift).clip(0, layer.ceiling)
    return ((x @ last.weights.T + last.biases) * output_unit(network, last)).astype(np.float32)


@pytest.fixture(scope="module")
def of_every_kind(random_network):
    """Networks that take each size of block, in int16 and int8, by rows and by tiles; and rows."""
    features, shapes = feature_set(70), [(32, 16), (224, 112, 48, 9), (200, 130, 70)]
    networks = [random_network(features, s, int8=int8) for s in shapes for int8 in (False, True)]
    return networks, np.vstack([some_rows(features), features.limits]).astype(np.uint8)


def test_the_kernels_give_exactly_the_integers_of_plain_arithmetic(of_every_kind):
    networks, rows = of_every_kind
    for network in networks:
        evaluator, wanted = CpuEvaluator(network), in_plain_integers(network, rows)
        assert np.array_equal(evaluator(rows), wanted)
        assert np.array_equal([evaluator(row[None])[0] for row in rows], wanted)


@pytest.mark.parametrize("features", ["", "+avx2", "+avx2,+avxvnni", "+avx2,+avx512bw,+avx512vnni"])
def test_other_processors_give_the_same_integers(of_every_kind, features):
    if features and not all(map(binding.get_host_cpu_features().get, features[1:].split(",+"))):
        pytest.skip(f"this processor lacks {features}")
    networks, rows = of_every_kind
    printed = subprocess.check_output(
        [sys.executable, "-c", EVALUATE],
        input=pickle.dumps(of_every_kind),
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features},
    )
    assert np.array_equal(pickle.loads(printed), [in_plain_integers(n, rows) for n in networks])


@pytest.fixture
def arm_triple():
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return "aarch64-linux-gnu"


def test_arms_dot_product_is_found_by_the_processors_name(arm_triple):
    names = "neoverse-n1", "apple-m1", "cortex-a72"
    assert [processor.has_arm_dot(arm_triple, name, "+neon") for name in names] == [1, 1, 0]


def test_an_int8_layer_compiles_to_arms_dot_product(arm_triple):
    code = subprocess.check_output([sys.executable, "-c", INT8_LAYER_FOR_ARM], text=True)
    arm = binding.Target.from_triple(arm_triple).create_target_machine("neoverse-n1")
    module = binding.parse_assembly(code)
    module.triple, module.data_layout = arm.triple, str(arm.target_data)
    assert arm.emit_assembly(module).count("\tsdot\t") >= 16


def test_int8_layers_are_held_in_bytes_where_the_processor_multiplies_those(of_every_kind):
    weights, _ = quantise(of_every_kind[0][1])[1].for_processor()
    assert weights.dtype == (np.int8 if processor.MULTIPLIES_BYTES else np.int16)


def test_weights_that_are_called_int8_and_are_not_are_refused(random_network):
    with pytest.raises(UserError, match="layer 1 of the network is not int8"):
        quantise(replace(random_network(feature_set(40), (32, 16)), int8=True))
