"""Seeds: a fresh one for an experiment, and an independent one for each part of it."""

import hashlib
import secrets


def fresh_seed() -> int:
    return secrets.randbelow(2**31)


def derive(seed: int, *path: str | int) -> int:
    """The seed of the part that `path` names. It has 53 bits, so any JSON reader keeps it whole."""
    digest = hashlib.blake2b("/".join(map(str, (seed, *path))).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 11
