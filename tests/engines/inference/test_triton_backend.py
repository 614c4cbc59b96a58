"""These run on the GPU if there is one, and otherwise in Triton's interpreter."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from plyground.engines.inference import heads
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.features import FeatureSet
from plyground.engines.inference.triton.layout import Blocks, candidates, lay_out, shape_of
from plyground.errors import UserError

triton_backend = pytest.importorskip("plyground.engines.inference.triton.backend")
TritonEvaluator, RESIDENT = triton_backend.TritonEvaluator, Blocks(64, 4, 3, True)
STREAMING = Blocks(64, 4, 1, False)


def feature_set(size, bucket=None):
    limits = tuple((2, 1, 5, 255)[i % 4] for i in range(size))
    return FeatureSet("toy", "toy", tuple(map(str, range(size))), limits, limits, bucket)


def some_rows(network, count):
    size = count, len(network.limits)
    return np.random.default_rng(1).integers(1, network.limits, size, np.uint8, endpoint=True)


def assert_close(found, wanted):
    assert found.shape == wanted.shape
    assert np.abs(found - wanted).max() < 0.01 * np.sqrt(np.mean(wanted**2)) + 1e-3


def assert_fills_only_its_output(evaluator, count):
    rows = some_rows(evaluator.network, count)
    poisoned = torch.full((count + 2, evaluator.network.outputs), torch.nan).to(evaluator.device)
    evaluator.forward(torch.tensor(rows, device=evaluator.device), out=poisoned[1:-1])
    assert poisoned[[0, -1]].isnan().all()
    assert_close(poisoned[1:-1].cpu().numpy(), evaluator.network.reference(rows))


@pytest.mark.parametrize("blocks", [RESIDENT, STREAMING], ids=["resident", "streaming"])
@pytest.mark.parametrize(
    ("size", "hidden", "head", "bucket"),
    [
        (118, (32, 16), "scalar", None),
        (96, (100, 96, 32), "outcomes", 1),
        (3, (1,), "scalar", None),
        (44, (50, 7, 33, 20), "scalar", 2),
        (66, (40,), "outcomes", 2),
        (64, (24, 8), "outcomes", None),
    ],
)
def test_the_kernel_matches_float64(random_network, blocks, size, hidden, head, bucket):
    network = random_network(feature_set(size, bucket), hidden, head, scale=1.5)
    assert_fills_only_its_output(TritonEvaluator(network, blocks=blocks), 203)


@pytest.mark.parametrize("bucket", [None, 1])
@pytest.mark.parametrize(
    "listed",
    [
        (heads.CUMULATIVE,),
        (heads.SCALAR, heads.policy(37)),
        (heads.WIN_DRAW_LOSS, heads.SCALAR, heads.Head("own", 4, "softmax", (0, 1, 2, 3), 6)),
    ],
)
def test_any_heads(random_network, listed, bucket):
    network = random_network(feature_set(32, bucket), (16,), listed[0], extra_heads=listed[1:])
    assert_fills_only_its_output(TritonEvaluator(network, blocks=RESIDENT), 70)


def test_heads_that_are_too_wide_are_refused(random_network):
    with pytest.raises(UserError, match=r"256 outputs of the last layer.* has 300"):
        shape_of(random_network(feature_set(32), (16,), heads.policy(300)))


@pytest.mark.parametrize("backend", ["torch", "triton"])
def test_a_tensor_on_the_device_is_answered_there(random_network, backend):
    network = random_network(feature_set(24), (16,), "outcomes")
    evaluator, rows = open_evaluator(network, backend), some_rows(network, 20)
    found = evaluator(torch.tensor(rows, device=evaluator.device))
    assert (found.device, found.dtype) == (evaluator.device, torch.float32)
    assert_close(found.cpu().numpy(), network.reference(rows))
    for wrong in (torch.ones(4, 23, dtype=torch.uint8), torch.ones(4, 24)):
        with pytest.raises(UserError, match="rows must be"):
            evaluator(wrong.to(evaluator.device))


@pytest.mark.parametrize("count", [1, 63, 128, 129, 777])
@pytest.mark.parametrize("blocks", [RESIDENT, STREAMING], ids=["resident", "streaming"])
def test_any_number_of_rows(random_network, blocks, count):
    network = random_network(feature_set(40), (20,), "outcomes")
    assert_fills_only_its_output(TritonEvaluator(network, blocks=blocks), count)


def test_large_tiles_of_a_network_with_wide_later_layers(random_network):
    network = random_network(feature_set(64), (200, 256, 128), "outcomes")
    largest = max(candidates(shape_of(network), 227 * 2**10))
    assert largest.rows == 128
    assert_fills_only_its_output(TritonEvaluator(network, blocks=largest), 300)


def test_a_wide_first_layer_is_taken_in_slices(random_network):
    evaluator = TritonEvaluator(random_network(feature_set(80), (600, 40)))
    assert not evaluator.blocks_for(100).resident
    assert_fills_only_its_output(evaluator, 100)


@pytest.mark.parametrize("backend", ["torch", "triton"])
@pytest.mark.parametrize(("head", "bucket"), [("scalar", None), ("scalar", 0), ("outcomes", 0)])
def test_batches_in_flight_keep_their_own_results(random_network, backend, head, bucket):
    network = random_network(feature_set(24, bucket), (48, 16), head, scale=3)
    evaluator, rows = open_evaluator(network, backend), some_rows(network, 90)
    buffer = evaluator.buffer(100)
    buffer[:90] = rows
    parts = [slice(0, 50), slice(50, 50), slice(51, 90), slice(89, 0, -2)]
    waits = [evaluator.submit(buffer[part]) for part in parts]
    assert waits[1]().shape == (0, network.outputs)
    for index in (3, 0, 2):
        assert_close(waits[index](), network.reference(rows[parts[index]]))


def test_a_value_does_not_depend_on_the_place_or_the_neighbours_of_its_row(random_network):
    network = random_network(feature_set(170), (128, 32))
    evaluator, rows = TritonEvaluator(network, blocks=RESIDENT), some_rows(network, 400)
    # Each row changes phase but keeps its line in a tile, on which the interpreter's BLAS depends.
    order = np.arange(len(rows)).reshape(-1, evaluator.shape.PHASES)[:, ::-1].ravel()
    np.testing.assert_array_equal(evaluator(rows[order]), evaluator(rows)[order])


@pytest.mark.parametrize("factor", [1e-4, 1, 50])
def test_first_layer_sums_are_exact_in_float32(random_network, factor):
    network = random_network(feature_set(170), (64,))
    network = replace(network, weights=(np.abs(network.weights[0]) * factor, network.weights[1]))
    shape = shape_of(network)
    (weights, _), (biases, _) = lay_out(network, shape)
    terms = some_rows(network, 20)[:, :, None] * weights[shape.ALIGN :][:170].astype(np.float32)
    exact = terms.sum(axis=1, dtype=np.float64) + biases
    np.testing.assert_array_equal(terms.cumsum(axis=1)[:, -1] + biases, exact)


def test_tensors_that_the_kernel_would_misread_are_refused(random_network):
    evaluator = TritonEvaluator(random_network(feature_set(16), (8,)))
    rows = torch.ones(4, 16, dtype=torch.uint8, device=evaluator.device)
    for wrong in (rows.int(), rows[:, :15], rows[::2]):
        with pytest.raises(UserError, match="rows must be contiguous"):
            evaluator.forward(wrong)
    with pytest.raises(UserError, match=r"out must be .* \[4, 1\]"):
        evaluator.forward(rows, out=torch.empty(3, 1, device=evaluator.device))
