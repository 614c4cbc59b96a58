"""The text in a user's file."""

import io
import math
from typing import Any, TextIO

from .errors import UserError

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""Left to choose among all encodings, the library misreads short Western texts."""
_BY_FIRST_ZERO = {0: ["utf_16_be"], 1: ["utf_16_le"]}
"""UTF-16 without a byte order mark, by where the zero byte of its first character is."""


def _encoding_of(data: bytes) -> str | None:
    from charset_normalizer import from_bytes  # most commands read no text file

    candidates = _BY_FIRST_ZERO.get(data.find(b"\0", 0, 2), _ENCODINGS)
    matches = from_bytes(
        data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False
    )
    found = [match.encoding for match in matches]
    return "utf_8" if "utf_8" in found else next(iter(found), None)  # valid UTF-8 is no accident


def decode(data: bytes) -> str:
    """The text that `data` holds as UTF-8, UTF-16 or Windows-1252."""
    if not (encoding := _encoding_of(data)):
        raise UserError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return data.decode(encoding).removeprefix("\ufeff")


def decoded(file: Any) -> TextIO:
    """A binary file of any size as a stream of text, in the encoding of its first 64 KB.

    Bytes of any other encoding become escapes such as `\\x81`, so they stay distinct.
    """
    head = file.read(2**16)
    while len(head) > 2**15 and not head[-2:].isascii():  # end between two characters
        head = head[:-2]
    file.seek(0)
    return io.TextIOWrapper(file, _encoding_of(head) or "utf_8", "backslashreplace")
