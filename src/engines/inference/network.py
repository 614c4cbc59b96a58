"""The network file: float weights in safetensors, specified in docs/formats.md.

Shapes: N rows, F features, O outputs of a layer, I its inputs.
"""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy

from ...errors import UserError
from .features import FeatureSet

FORMAT = 1
MAX_BYTES = 256 * 2**20
CEILING = 6.0
"""Every hidden layer ends in ReLU6, so that its quantised output has a known range."""
OUTCOME_POINTS = (1.0, 2.0, 3.0, -1.0, -2.0, -3.0)
"""What each probability of the `outcomes` head is worth to the side to move."""
HEAD_SIZES = {"scalar": 1, "outcomes": len(OUTCOME_POINTS)}


@dataclass(frozen=True, eq=False)
class Network:
    """A multi-layer perceptron from integer features to a value, as a rule for the side to move.

    Every back end gives [N, `outputs`]: the value in the game's points, followed for the
    `outcomes` head by its six probabilities.
    """

    game: str
    features: str
    weights: tuple[np.ndarray, ...]  # float32 [O, I], the first on unscaled features
    biases: tuple[np.ndarray, ...]  # float32 [O]
    limits: np.ndarray  # uint8 [F], the greatest value of each feature
    head: Literal["scalar", "outcomes"] = "scalar"
    scale: float = 1.0  # multiplies the last layer's output
    bucket: int | None = None  # the feature whose value picks a slice of the last layer
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.head not in HEAD_SIZES:
            raise UserError(f"its head is {self.head}, not one of {', '.join(HEAD_SIZES)}")
        if len(self.weights) < 2:
            raise UserError("it has no hidden layer")
        if self.bucket is not None and not 0 <= self.bucket < len(self.limits):
            raise UserError(f"its bucket feature {self.bucket} does not exist")
        inputs = len(self.limits)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if bias.ndim != 1 or weight.shape != (len(bias), inputs) or not weight.size:
                raise UserError(f"layer {layer} has shape {weight.shape} after {inputs} inputs")
            if not all(np.isfinite(part).all() for part in (weight, bias, self.scale)):
                raise UserError(f"layer {layer} holds a value that is not finite")
            inputs = len(bias)
        if inputs != (wanted := self.buckets * HEAD_SIZES[self.head]):
            raise UserError(f"its last layer has {inputs} outputs, and its head needs {wanted}")

    @classmethod
    def of(cls, features: FeatureSet, **parts: Any) -> "Network":
        """A network that takes `features`; `parts` are its weights, biases and other fields."""
        limits = np.array(features.limits, np.uint8)
        return cls(features.game, features.name, limits=limits, bucket=features.bucket, **parts)

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(bias) for bias in self.biases[:-1])

    @property
    def buckets(self) -> int:
        return 1 if self.bucket is None else int(self.limits[self.bucket]) + 1

    @property
    def outputs(self) -> int:
        return 1 if self.head == "scalar" else 1 + len(OUTCOME_POINTS)

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of everything that decides the outputs."""
        digest = hashlib.sha256(f"{self.head} {float(self.scale)!r} {self.bucket}".encode())
        for _, tensor in sorted(self._tensors().items()):
            digest.update(tensor.tobytes())
        return digest.hexdigest()

    def reference(self, rows: np.ndarray) -> np.ndarray:
        """The float64 forward pass that back ends are held to: [N, F] to [N, `outputs`]."""
        x = rows.astype(np.float64)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = np.clip(x @ weight.T + bias, 0, CEILING)
        x = (x @ self.weights[-1].T + self.biases[-1]) * self.scale
        if self.bucket is not None:
            x = x.reshape(len(rows), self.buckets, HEAD_SIZES[self.head])
            x = x[np.arange(len(rows)), rows[:, self.bucket]]
        if self.head == "scalar":
            return x
        odds = np.exp(x - x.max(axis=1, keepdims=True))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        return np.column_stack([probabilities @ OUTCOME_POINTS, probabilities])

    def require(self, features: FeatureSet) -> None:
        """Refuse a network whose inputs are not `features`."""
        if tuple(self.limits) != features.limits or self.bucket != features.bucket:
            raise UserError(f"its inputs are not the {len(features)} features '{features.name}'")

    def to_bytes(self) -> bytes:
        """The contents of the network file."""
        header = {
            "kind": "network",
            "format": FORMAT,
            "game": self.game,
            "features": self.features,
            "activation": "relu6",
            "head": self.head,
            "scale": float(self.scale),
            "bucket": self.bucket,
            "sha256": self.fingerprint,
            "training": self.training,
        }
        return safetensors.numpy.save(self._tensors(), {"plyground": json.dumps(header)})

    @classmethod
    def load(cls, path: str | Path) -> "Network":
        """Read a network file; `UserError`, naming the file, if it is missing, cut or altered."""
        path = Path(path).expanduser()
        if not path.is_file():
            inside = path / "net.safetensors"
            hint = f"; did you mean {inside}?" if inside.is_file() else ""
            raise UserError(f"{path}: no such network file{hint}")
        try:
            return cls._read(path)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError) as error:
            raise UserError(f"{path}: not a whole Plyground network file ({error})") from None

    @classmethod
    def _read(cls, path: Path) -> "Network":
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"a network file may have {MAX_BYTES >> 20} MiB at most")
        with safetensors.safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {}).get("plyground", "{}"))
            if "kind" not in header or header["kind"] != "network":
                raise UserError("not a Plyground network file")
            if header["format"] != FORMAT:
                raise UserError(f"network format {header['format']} needs a newer Plyground")
            if header["activation"] != "relu6":
                raise UserError(f"its activation is {header['activation']}, not relu6")
            layers = range(len(file.keys()) // 2)
            network = cls(
                weights=tuple(file.get_tensor(f"layers.{i}.weight") for i in layers),
                biases=tuple(file.get_tensor(f"layers.{i}.bias") for i in layers),
                limits=file.get_tensor("limits"),
                **{k: header[k] for k in ("game", "features", "head", "scale", "bucket")},
                training=header["training"],
            )
        if network.fingerprint != header["sha256"]:
            raise UserError("its weights do not match their checksum: the file was altered")
        return network

    def _tensors(self) -> dict[str, np.ndarray]:
        tensors = {"limits": np.ascontiguousarray(self.limits, np.uint8)}
        for i, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            tensors[f"layers.{i}.weight"] = np.ascontiguousarray(weight, np.float32)
            tensors[f"layers.{i}.bias"] = np.ascontiguousarray(bias, np.float32)
        return tensors
