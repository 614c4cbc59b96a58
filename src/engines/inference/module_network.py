"""A network whose layers are a user's own `nn.Module`. Importing this loads no torch.

Its file holds weights alone. The code comes from the settings, as `architecture`, unless it is
Plyground's own `resnet`.
"""

import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import safetensors.numpy

from ...errors import SettingError, UserError
from ...settings import unwrapped, with_defaults
from .heads import Head
from .network import MODULE_KIND, Network, reading_network

if TYPE_CHECKING:
    from torch import nn

FORMAT = 1
Board: TypeAlias = tuple[int, int, int]


def resnet(inputs: int, hidden: tuple[int, ...], outputs: int, board: Board | None) -> "nn.Module":
    """The shipped architecture. `hidden` has each block's channels, then a dense layer's size."""
    from .resnet import Layers

    if board is None:
        raise UserError("a ResNet needs features that declare their board, and these have none")
    if len(hidden) < 2 or len(set(hidden[:-1])) > 1:
        raise SettingError("hidden", "must give each block the same channels, such as [32,32,64]")
    return Layers(inputs, hidden, outputs, board)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModuleNetwork(Network):
    """The module maps features [N, F], divided by `typical`, to what a last layer would give."""

    weights: tuple[np.ndarray, ...] = ()
    biases: tuple[np.ndarray, ...] = ()
    state: dict[str, np.ndarray]
    """The module's `state_dict`."""
    typical: np.ndarray
    sizes: tuple[int, ...]
    """The model's `hidden`, which the architecture gets if it takes it."""
    architecture: Callable[..., Any] = field(repr=False)
    board: Board | None = None
    """That of its features, which the architecture gets if it takes it."""

    def check_layers(self) -> None:
        for name, tensor in self.state.items():
            if not np.isfinite(tensor).all():
                raise UserError(f"{name} holds a value that is not finite")

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.sizes

    def build(self) -> "nn.Module":
        """The module with these weights, ready to evaluate."""
        outputs = self.buckets * self.head_width
        module = build_module(self.architecture, len(self.limits), self.sizes, outputs, self.board)
        load_state(module, self.state)
        return module.eval().requires_grad_(False)

    def last_layer(self, rows: np.ndarray) -> np.ndarray:
        import torch

        return self.build().double()(torch.tensor(rows / self.typical).double()).numpy()

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self._shape()).encode())
        for name, tensor in sorted(self._tensors().items()):
            digest.update(name.encode() + tensor.tobytes())
        return digest.hexdigest()

    def to_bytes(self) -> bytes:
        header = {"kind": MODULE_KIND, "format": FORMAT, "game": self.game}
        header |= {"features": self.features, "sha256": self.fingerprint, "training": self.training}
        header |= {"board": self.board, "is_resnet": unwrapped(self.architecture)[0] is resnet}
        metadata = {"plyground": json.dumps(header | self._shape())}
        return safetensors.numpy.save(self._tensors(), metadata)

    def _shape(self) -> dict[str, Any]:
        shape = {"heads": self._listed_heads(), "hidden": self.sizes}
        return shape | {"scale": float(self.scale), "bucket": self.bucket}

    def _tensors(self) -> dict[str, np.ndarray]:
        state = {f"module.{name}": tensor for name, tensor in self.state.items()}
        return state | {"limits": self.limits, "typical": self.typical}


def load_network(source: Path | Network, architecture: Callable[..., Any] | None) -> Network:
    """The network in a file of either kind, or `source` itself if it is one already."""
    if isinstance(source, Network):
        return source
    with reading_network(source) as (header, _):
        architecture = architecture or (resnet if header.get("is_resnet") else None)
    if architecture is None:
        return Network.load(source)
    network = read_module_network(source, architecture)
    try:
        network.build()  # refuses an architecture that these weights do not fit
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    return network


def read_module_network(path: Path, architecture: Callable[..., Any]) -> ModuleNetwork:
    """The weights in a file, without making the module, and so without torch."""
    with reading_network(path) as (header, tensors):
        if header["kind"] != MODULE_KIND:
            raise UserError("it holds Plyground's own layers, so it takes no architecture")
        if header["format"] != FORMAT:
            raise UserError(f"network format {header['format']} needs a newer Plyground")
        first, *others = (Head(**listed) for listed in header["heads"])
        network = ModuleNetwork(
            **{key: header[key] for key in ("game", "features", "scale", "bucket", "training")},
            limits=tensors.pop("limits"),
            typical=tensors.pop("typical"),
            state={name.removeprefix("module."): tensor for name, tensor in tensors.items()},
            head=first,
            extra_heads=tuple(others),
            sizes=tuple(header["hidden"]),
            architecture=architecture,
            board=header.get("board") and tuple(header["board"]),
        )
        if network.fingerprint != header["sha256"]:
            raise UserError("its weights do not match their checksum: the file was altered")
    return network


def architecture_name(architecture: Callable[..., Any]) -> str:
    maker, _ = unwrapped(architecture)
    if not (inspect.isclass(maker) or inspect.isroutine(maker)):
        raise UserError(
            "architecture must make a module, not be one: give its class, or add _partial_: true"
        )
    return maker.__name__


def build_module(
    architecture: Callable[..., Any],
    inputs: int,
    hidden: tuple[int, ...],
    outputs: int,
    board: Board | None,
) -> "nn.Module":
    """Call `architecture` with those of these sizes that it takes, and try the module."""
    import torch

    name = architecture_name(architecture)
    try:
        sizes = {"inputs": inputs, "hidden": hidden, "outputs": outputs, "board": board}
        module = with_defaults(architecture, **sizes)()
        with torch.no_grad():
            shape = list(module.eval()(torch.zeros(2, inputs)).shape)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise UserError(f"architecture {name} cannot take {inputs} features: {error}") from None
    if shape != [2, outputs]:
        raise UserError(f"architecture {name} must give [2, {outputs}] for 2 rows, not {shape}")
    return module.train()


def load_state(module: "nn.Module", state: dict[str, np.ndarray]) -> None:
    import torch

    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise UserError(f"the weights do not fit the architecture ({reason})") from None
