"""The network file: float weights in safetensors, specified in docs/formats.md.

Shapes: N rows, F features, O outputs of a layer, I its inputs.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ...errors import UserError
from .features import FeatureSet
from .heads import NAMED, OUTCOMES, SCALAR, Head, head_named

FORMAT = 3
"""Format 1 names its only head, and 2 lists its heads. 3 is written for int8 networks alone."""
_DIGESTED_BY_NAME = ((SCALAR,), (OUTCOMES,))  # so that they have one fingerprint in both formats
MODULE_KIND = "module_network"
"""The `kind` of a file that holds the weights of a user's own module."""
MAX_BYTES = 256 * 2**20
CEILING = 6.0
"""Every hidden layer ends in ReLU6, so that its quantised output has a known range."""


@dataclass(frozen=True, eq=False)
class Network:
    """A multi-layer perceptron from integer features to a value, as a rule for the side to move.

    Every back end gives [N, `outputs`]: what each of its `heads` gives, side by side. For the
    `scalar` head that is the value in the game's points, and `outcomes` adds six chances.
    """

    game: str
    features: str
    weights: tuple[np.ndarray, ...]  # float32 [O, I], the first on unscaled features
    biases: tuple[np.ndarray, ...]  # float32 [O]
    limits: np.ndarray  # uint8 [F], the greatest value of each feature
    head: str | Head = "scalar"  # the first head; one of `heads.NAMED` is kept as its name
    scale: float = 1.0  # multiplies the last layer's output
    bucket: int | None = None  # the feature whose value picks a slice of the last layer
    training: dict[str, Any] = field(default_factory=dict)
    extra_heads: tuple[Head, ...] = ()
    int8: bool = False  # the CPU takes the layers between the first and the last in 8 bits

    def __post_init__(self) -> None:
        if isinstance(self.head, Head) and self.head in NAMED.values():
            object.__setattr__(self, "head", self.head.name)
        if len({head.name for head in self.heads}) < len(self.heads):
            raise UserError("two of its heads have the same name")
        if self.bucket is not None and not 0 <= self.bucket < len(self.limits):
            raise UserError(f"its bucket feature {self.bucket} does not exist")
        self.check_layers()

    def check_layers(self) -> None:
        if len(self.weights) < 2:
            raise UserError("it has no hidden layer")
        inputs = len(self.limits)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if bias.ndim != 1 or weight.shape != (len(bias), inputs) or not weight.size:
                raise UserError(f"layer {layer} has shape {weight.shape} after {inputs} inputs")
            if not all(np.isfinite(part).all() for part in (weight, bias, self.scale)):
                raise UserError(f"layer {layer} holds a value that is not finite")
            inputs = len(bias)
        if inputs != (wanted := self.buckets * self.head_width):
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
    def heads(self) -> tuple[Head, ...]:
        first = head_named(self.head) if isinstance(self.head, str) else self.head
        return (first, *self.extra_heads)

    @property
    def head_width(self) -> int:
        """The numbers in one bucket of the last layer."""
        return sum(head.width for head in self.heads)

    @property
    def outputs(self) -> int:
        return sum(head.outputs for head in self.heads)

    def columns_of(self, head_name: str) -> slice:
        """Where the head with this name stands in a back end's outputs."""
        start = 0
        for head in self.heads:
            if head.name == head_name:
                return slice(start, start + head.outputs)
            start += head.outputs
        raise UserError(f"the network has no {head_name} head")

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of everything that decides the outputs."""
        heads = self.head if self.heads in _DIGESTED_BY_NAME else json.dumps(self._listed_heads())
        text = f"{heads} {float(self.scale)!r} {self.bucket}{' int8' * self.int8}"
        digest = hashlib.sha256(text.encode())
        for _, tensor in sorted(self._tensors().items()):
            digest.update(tensor.tobytes())
        return digest.hexdigest()

    def reference(self, rows: np.ndarray) -> np.ndarray:
        """The float64 forward pass that back ends are held to: [N, F] to [N, `outputs`]."""
        x = self.last_layer(rows) * self.scale
        if self.bucket is not None:
            x = x.reshape(len(rows), self.buckets, self.head_width)
            x = x[np.arange(len(rows)), rows[:, self.bucket]]
        parts = np.split(x, np.cumsum([head.width for head in self.heads[:-1]], dtype=int), axis=1)
        return np.hstack([head.apply(part) for head, part in zip(self.heads, parts, strict=True)])

    def last_layer(self, rows: np.ndarray) -> np.ndarray:
        x = rows.astype(np.float64)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = np.clip(x @ weight.T + bias, 0, CEILING)
        return x @ self.weights[-1].T + self.biases[-1]

    def centred(self) -> "Network":
        """The same function with smaller weights, which round better: a softmax ignores what its
        numbers have in common, so training lets that drift."""
        last = np.column_stack([self.weights[-1], self.biases[-1]]).astype(np.float64, order="C")
        by_bucket, start = last.reshape(self.buckets, self.head_width, -1), 0
        for head in self.heads:
            own, start = by_bucket[:, start : start + head.width], start + head.width
            if head.activation == "softmax":
                own -= np.median(own, axis=1, keepdims=True)
        weights, biases = last[:, :-1].astype(np.float32), last[:, -1].astype(np.float32)
        return replace(
            self, weights=(*self.weights[:-1], weights), biases=(*self.biases[:-1], biases)
        )

    def require(self, features: FeatureSet) -> None:
        """Refuse a network whose inputs are not `features`."""
        if tuple(self.limits) != features.limits or self.bucket != features.bucket:
            raise UserError(f"its inputs are not the {len(features)} features '{features.name}'")

    def to_bytes(self) -> bytes:
        """The contents of the network file."""
        header: dict[str, Any] = {
            "kind": "network",
            "format": FORMAT if self.int8 else 2,
            "int8": self.int8,
            "game": self.game,
            "features": self.features,
            "activation": "relu6",
            "head": self.heads[0].name,
            "heads": self._listed_heads(),
            "scale": float(self.scale),
            "bucket": self.bucket,
            "sha256": self.fingerprint,
            "training": self.training,
        }
        return safetensors.numpy.save(self._tensors(), {"plyground": json.dumps(header)})

    @classmethod
    def load(cls, path: str | Path) -> "Network":
        """Read a network file; `UserError`, naming the file, if it is missing, cut or altered."""
        with reading_network(path) as (header, tensors):
            if header["kind"] == MODULE_KIND:
                raise UserError("it holds a module's weights, so it needs that `architecture`")
            if header["format"] not in range(1, FORMAT + 1):
                raise UserError(f"network format {header['format']} needs a newer Plyground")
            if header["activation"] != "relu6":
                raise UserError(f"its activation is {header['activation']}, not relu6")
            layers = range(len(tensors) // 2)
            if header["format"] == 1:
                heads = [head_named(header["head"])]
            else:
                heads = [Head(**listed) for listed in header["heads"]]
            network = cls(
                weights=tuple(tensors[f"layers.{i}.weight"] for i in layers),
                biases=tuple(tensors[f"layers.{i}.bias"] for i in layers),
                limits=tensors["limits"],
                **{k: header[k] for k in ("game", "features", "scale", "bucket")},
                head=heads[0],
                extra_heads=tuple(heads[1:]),
                training=header["training"],
                int8=header["format"] >= 3 and header["int8"],
            )
            if network.fingerprint != header["sha256"]:
                raise UserError("its weights do not match their checksum: the file was altered")
        return network

    def _listed_heads(self) -> list[dict[str, Any]]:
        return [asdict(head) for head in self.heads]

    def _tensors(self) -> dict[str, np.ndarray]:
        tensors = {"limits": np.ascontiguousarray(self.limits, np.uint8)}
        for i, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            tensors[f"layers.{i}.weight"] = np.ascontiguousarray(weight, np.float32)
            tensors[f"layers.{i}.bias"] = np.ascontiguousarray(bias, np.float32)
        return tensors


@contextmanager
def reading_network(path: str | Path) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """A network file's header and tensors. Any fault found in them is reported with its name."""
    path = Path(path).expanduser()
    if not path.is_file():
        inside = path / "net.safetensors"
        hint = f"; did you mean {inside}?" if inside.is_file() else ""
        raise UserError(f"{path}: no such network file{hint}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"a network file may have {MAX_BYTES >> 20} MiB at most")
        with safetensors.safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {}).get("plyground", "{}"))
        if "kind" not in header or header["kind"] not in ("network", MODULE_KIND):
            raise UserError("not a Plyground network file")
        yield header, safetensors.numpy.load_file(path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError) as error:
        raise UserError(f"{path}: not a whole Plyground network file ({error})") from None
