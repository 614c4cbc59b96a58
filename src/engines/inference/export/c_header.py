"""A network as a C header, with the integers and the arithmetic of the CPU back end."""

import re
import textwrap
from pathlib import Path

import jinja2
import numpy as np

from ..cpu.backend import CpuEvaluator
from ..cpu.quantise import output_unit, quantise
from ..network import Network

_TEST_ROWS = 8


def c_header(network: Network, name: str) -> bytes:
    """Every name in the header begins with `name`, made into an identifier."""
    layers, rows = quantise(network), _test_rows(network)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    pages.filters.update(braced=_braced, word=_word)
    prefix = re.sub(r"^(?=[\d_])", "net_", _word(name))
    return (
        pages.get_template("header.h.jinja")
        .render(
            p=prefix,
            P=prefix.upper(),
            network=network,
            labels=network.training.get("inputs", ()),
            layers=layers,
            unit=output_unit(network, layers[-1]),
            test_rows=rows,
            test_outputs=CpuEvaluator(network)(rows),
        )
        .encode()
    )


def _test_rows(network: Network) -> np.ndarray:
    """Mostly small and zero, as positions' features are, and through the buckets in turn."""
    shape = _TEST_ROWS, len(network.limits)
    rows = np.minimum(np.random.default_rng(0).geometric(0.6, shape) - 1, network.limits)
    if network.bucket is not None:
        rows[:, network.bucket] = np.arange(_TEST_ROWS) % network.buckets
    return rows.astype(np.uint8)


def _word(text: object) -> str:
    """A user's text, as one that is safe in an identifier or a comment."""
    return re.sub(r"\W", "_", str(text), flags=re.ASCII)


def _braced(values: np.ndarray) -> str:
    """A C initialiser for an array of one or two dimensions."""
    if np.ndim(values) > 1:
        return "{\n" + ",\n".join(map(_braced, values)) + "}"
    return "{" + textwrap.fill(", ".join(map(str, values)), 96, break_on_hyphens=False) + "}"
