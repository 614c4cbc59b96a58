"""The text in a user's file."""

from .errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Left to choose among all encodings, the library misreads short Western texts."""


def decode(data: bytes) -> str:
    """The text that `data` holds as UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes  # most commands read no text file

    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise UserError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)
