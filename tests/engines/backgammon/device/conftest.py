"""These tests run on the GPU if there is one, and otherwise in Triton's interpreter."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from plyground.engines.backgammon.features import BOARD_ONLY
from plyground.engines.backgammon.rules.board import START, make_board

collect_ignore_glob = [] if find_spec("triton") else ["test_*.py"]


@pytest.fixture(autouse=True)
def quicker_interpreter(monkeypatch):
    """It spends a quarter of its time on overflow checks, whose results it then ignores."""
    from triton.runtime.interpreter import interpreter_builder

    options = replace(interpreter_builder.options, sanitize_overflow=False)
    monkeypatch.setattr(interpreter_builder, "options", options)


@pytest.fixture(scope="session")
def exact_net(random_network):
    """Float16 holds its weights and activations exactly, so near-ties fall as with `backend=torch`.

    It has no handmade inputs, which cost the interpreter a quarter of a second for any batch.
    """
    network = random_network(BOARD_ONLY, (48,), "outcomes")
    weights, biases = (
        tuple(np.round(layer * 256) / 256 for layer in part)
        for part in (network.weights, network.biases)
    )
    return replace(network, weights=weights, biases=biases)


@pytest.fixture
def short_games():
    """Games begin a few turns from their end, with contact, as each turn takes half a second."""
    opening, side = START.copy(), {15: 1, 7: 1, 2: 1}
    START[:] = make_board(side, side)
    yield
    START[:] = opening
