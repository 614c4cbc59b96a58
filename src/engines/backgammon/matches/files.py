"""A match from a file's bytes, whichever of the formats it has."""

import re
from pathlib import Path

from ....errors import UserError
from ....text import decode
from .mat_reader import read_mat
from .played import PlayedMatch
from .replay import replay
from .sgf_reader import read_sgf

MAX_BYTES = 16 * 2**20
_SGF = re.compile(r"^[ \t]*\([ \t\r\n]*;", re.MULTILINE)
_XG_BINARY = b"RGMH"


def read_match(data: bytes) -> PlayedMatch:
    """A `.mat`, `.txt` or `.sgf` file. Faults that leave something to review are its `warnings`."""
    if len(data) > MAX_BYTES:
        raise UserError(f"it is longer than the limit of {MAX_BYTES:,} bytes")
    if data.startswith(_XG_BINARY):
        raise UserError("eXtreme Gammon's own format is not read; export the match as text")
    text = decode(data)
    return replay(read_sgf(text) if _SGF.search(text) else read_mat(text))


def read_match_file(path: Path) -> PlayedMatch:
    try:
        with path.expanduser().open("rb") as file:
            return read_match(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
