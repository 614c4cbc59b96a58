"""A PureTD checkpoint as a `Network` on the handmade features.

PureTD is Alex Strehl's engine (alexstrehl/backgammon-ai-engine, MIT). The user supplies its file.
Its 196 inputs are sums of our features, so only the first layer's columns change.
"""

from pathlib import Path

import numpy as np

from ....errors import UserError
from ...inference.heads import CUMULATIVE
from ...inference.network import CEILING, MAX_BYTES, Network
from ..features import HANDMADE, encode
from ..rules.board import BAR, CHECKERS, SHAPE

SUFFIX = ".pt"
SOURCE = {"source": "PureTD"}
"""What a converted network has as its `training`."""
_EXAMPLE = "cubeless_prob5_512_512_256_128.pt"
_INPUTS = 196
_HEADROOM = 1.5
_SAMPLE_BOARDS = 1000
_OUTPUT_SCALE = 16.0


def read_puretd(path: Path) -> Network:
    """`UserError`, naming the file, unless it is a cubeless network with five chances."""
    weights, biases = _read_layers(path)
    weights[0] = weights[0] @ _inputs_from_features()
    # Its ReLU has no ceiling and ours has, so each layer shrinks and the next makes up for it.
    activations = encode(_sample_boards()).astype(np.float64)
    for layer in range(len(weights) - 1):
        activations = np.maximum(activations @ weights[layer].T + biases[layer], 0)
        shrink = max(activations.max() * _HEADROOM / CEILING, 1)
        for part in (activations, weights[layer], biases[layer]):
            part /= shrink
        weights[layer + 1] *= shrink
    buckets = 2  # contact and race share its one output layer
    weights[-1] = np.tile(weights[-1], (buckets, 1)) / _OUTPUT_SCALE
    biases[-1] = np.tile(biases[-1], buckets) / _OUTPUT_SCALE
    return Network.of(
        HANDMADE,
        weights=tuple(weight.astype(np.float32) for weight in weights),
        biases=tuple(bias.astype(np.float32) for bias in biases),
        head=CUMULATIVE,
        scale=_OUTPUT_SCALE,
        training=dict(SOURCE),
    )


def _read_layers(path: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    if not path.is_file():
        raise UserError(f"{path}: no such file; PureTD's repository has {_EXAMPLE}")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: a network file may have {MAX_BYTES >> 20} MiB at most")
    import torch

    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        tensors = checkpoint["state_dict"]
        names = [f"trunk.{2 * layer}" for layer in range(len(tensors) // 2 - 1)] + ["head"]
        weights = [tensors[f"{name}.weight"].double().numpy() for name in names]
        biases = [tensors[f"{name}.bias"].double().numpy() for name in names]
        sizes = [_INPUTS, *map(len, biases[:-1]), CUMULATIVE.width]
        fits = [weight.shape for weight in weights] == list(zip(sizes[1:], sizes, strict=False))
        fits = fits and checkpoint.get("activation", "relu") == "relu"
    except Exception:  # torch reports a damaged or foreign file in many ways
        fits = False
    if not fits:
        raise UserError(f"{path}: not a whole PureTD network with five chances, such as {_EXAMPLE}")
    return weights, biases


def _inputs_from_features() -> np.ndarray:
    """[196, F]. PureTD numbers both sides' points as the side on roll does."""
    inputs: list[dict[str, float]] = []
    for side, points in (("mover", range(1, BAR)), ("other", range(BAR - 1, 0, -1))):
        for point in points:
            one, two, three, more = _planes(side, point)
            inputs += [{one: 1, two: 1}, {two: 1}, {three: 1}, {more: 1 / 2}]
        one, two, three, more = _planes(side, BAR)
        inputs += [{one: 1 / 2, two: 1, three: 1 / 2, more: 1 / 2}, {f"{side}.off": 1 / CHECKERS}]
    return np.array([[terms.get(label, 0) for label in HANDMADE.labels] for terms in inputs])


def _planes(side: str, place: int) -> list[str]:
    return [f"{side}.{plane}.{place}" for plane in ("one", "two", "three", "more")]


def _sample_boards() -> np.ndarray:
    """Checkers strewn at random, which is wilder than play."""
    rng, boards = np.random.default_rng(0), np.zeros((_SAMPLE_BOARDS, *SHAPE), np.uint8)
    for board in boards:
        points = rng.permutation(np.arange(1, BAR))
        for side, own in zip(board, (points[:8], BAR - points[8:16]), strict=True):
            side[[0, *own, BAR]] = rng.multinomial(CHECKERS, rng.dirichlet([1] * 9 + [0.3]))
    return boards
