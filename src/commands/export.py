"""`plyground export`: a network as an ONNX model or a C header."""

from pathlib import Path

from ..engines.inference.network import Network
from ..errors import SettingError, UserError
from ..runs.files import write_atomically
from ..settings import Settings, checked
from .composing import with_config
from .objects import plain_values


@checked
class Export(Settings):
    net: Path
    to: Path

    def __post_init__(self) -> None:
        if self.to.suffix not in (".onnx", ".h"):
            raise SettingError("to", f"={self.to} must end in .onnx or .h")

    def write(self) -> None:
        network = Network.load(self.net)
        write_atomically(self.to, self._content(network))
        shape = "x".join(map(str, (len(network.limits), *network.hidden, network.outputs)))
        print(f"Wrote {self.to}: {network.game} features '{network.features}', {shape}")

    def _content(self, network: Network) -> bytes:
        if self.to.suffix == ".h":
            from ..engines.inference.export.c_header import c_header

            return c_header(network, self.to.stem)
        try:
            from ..engines.inference.export.onnx_model import onnx_model
        except ImportError:
            raise UserError("ONNX needs the package onnx: pip install 'plyground[onnx]'") from None
        return onnx_model(network)


def export(arguments: list[str]) -> None:
    with_config("export", arguments, lambda config, _: Export(**plain_values(config)).write())
