"""`torch.save` and `torch.load` for plain values and float32 arrays, without importing torch.

The file is a zip archive of a pickle, in which each tensor refers to another member for its bytes.
"""

import io
import pickle
import zipfile
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...runs.files import replacing

_STORAGE, _TENSOR = ("torch", "FloatStorage"), ("torch._utils", "_rebuild_tensor_v2")


@dataclass(frozen=True)
class _Name:
    """Stands for a class or function, which pickle would import in order to name it."""

    module: str
    name: str

    def __call__(self) -> None:
        """Pickle only takes a constructor that can be called."""


class _Pickler(pickle._Pickler):  # the one written in Python, since `save` must be overridden
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=2)
        self.storages: list[bytes] = []

    def save(self, value: Any, save_persistent_id: bool = True) -> None:
        if isinstance(value, _Name):
            self.write(pickle.GLOBAL + f"{value.module}\n{value.name}\n".encode())  # type: ignore[attr-defined]
        else:
            super().save(value, save_persistent_id)  # type: ignore[misc]

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return NotImplemented
        array = np.array(value, "<f4", order="C")
        strides = tuple(stride // array.itemsize for stride in array.strides)
        return _Name(*_TENSOR), (array.tobytes(), 0, array.shape, strides, False, OrderedDict())

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, bytes):
            return None
        self.storages.append(value)
        return "storage", _Name(*_STORAGE), str(len(self.storages) - 1), "cpu", len(value) // 4


class _Unpickler(pickle.Unpickler):
    def __init__(self, folder: zipfile.Path) -> None:
        super().__init__(io.BytesIO((folder / "data.pkl").read_bytes()))
        self._folder = folder

    def find_class(self, module: str, name: str) -> Any:
        known = {_STORAGE: "<f4", _TENSOR: _array, ("collections", "OrderedDict"): OrderedDict}
        if (module, name) not in known:
            raise pickle.UnpicklingError(f"{module}.{name} needs trainer=lightning")
        return known[module, name]

    def persistent_load(self, storage: tuple[Any, ...]) -> np.ndarray:
        _, dtype, key, *_ = storage
        return np.frombuffer((self._folder / "data" / key).read_bytes(), dtype)


def _array(
    storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any
) -> np.ndarray:
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [s * size for s in strides])


def save(content: dict[str, Any], path: Path) -> None:
    pickled = io.BytesIO()
    pickler = _Pickler(pickled)
    pickler.dump(content)
    members = {"data.pkl": pickled.getvalue(), "byteorder": b"little", "version": b"3\n"}
    members |= {f"data/{key}": storage for key, storage in enumerate(pickler.storages)}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            archive.writestr(f"archive/{name}", member)


def load(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        (folder,) = zipfile.Path(archive).iterdir()
        return _Unpickler(folder).load()
