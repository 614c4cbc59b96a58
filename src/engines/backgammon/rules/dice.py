"""The dice of a seed."""

import hashlib


def throw(seed: int, rolls: int, game: int = 0, opening: bool = False) -> tuple[int, int]:
    """The dice after so many `rolls` of a match's `game`. An opening's differ, and are by seat."""
    key = f"{seed} {rolls} game {game}" if game else f"{seed} {rolls}"
    draw = int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest())
    first, second = divmod(draw % 30, 5) if opening else divmod(draw % 36, 6)
    return first + 1, second + 1 + (opening and second >= first)
