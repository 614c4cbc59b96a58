"""A match from a file's bytes, whichever of the formats it has."""

import re

from ....errors import UserError
from ....text import decode
from .binary_reader import is_binary_match, read_binary
from .mat_reader import read_mat
from .played import PlayedMatch
from .replay import replay
from .sgf_reader import read_sgf

MAX_BYTES = 16 * 2**20
_SGF = re.compile(r"^[ \t]*\([ \t\r\n]*;", re.MULTILINE)


def read_match(data: bytes) -> PlayedMatch:
    """Faults that leave something to review are its `warnings`."""
    if len(data) > MAX_BYTES:
        raise UserError(f"it is longer than the limit of {MAX_BYTES:,} bytes")
    if is_binary_match(data):
        return replay(read_binary(data))
    text = decode(data)
    return replay(read_sgf(text) if _SGF.search(text) else read_mat(text))
