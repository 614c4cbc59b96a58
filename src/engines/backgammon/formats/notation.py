"""Moves as players write them: `8/5 6/5`, `bar/22*`, `24/18*/13`, `13/7(2)`, `6/off`, `pass`."""

import functools
import itertools
import re
from collections import Counter

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, MOVER, OFF, OTHER
from ..rules.moves import Results, steps_of

PASS = "pass"
_NAMES = ["off", *map(str, range(1, BAR)), "bar"]
_PLACES = {
    name: place for names in (_NAMES, map(str, range(BAR + 1))) for place, name in enumerate(names)
}
_PATH = re.compile(r"(\w+(?:/\w+\*?)+)(?:\(([1-4])\))?")


def write_move(board: np.ndarray, play: int) -> str:
    """The text of a play on `board`. A checker's stops on the way are named only where it hits."""
    his = board[OTHER].tobytes()
    hits = [target for _, _, target in steps_of(play) if target != OFF and his[BAR - target]]
    return _text(int(play), frozenset(hits))


@functools.lru_cache(1 << 16)
def _text(play: int, hits: frozenset[int]) -> str:
    paths: list[list[int]] = []
    for step in steps_of(play):
        path = next((path for path in paths if path[-1] == step.source), None)
        if path is None:
            paths.append(path := [step.source])
        elif step.source not in hits:
            path.pop()
        path.append(step.target)
    words = []
    for places, times in sorted(Counter(map(tuple, paths)).items(), reverse=True):
        stops = "".join(f"/{_NAMES[place]}{'*' * (place in hits)}" for place in places[1:])
        hits = hits.difference(places[1:])
        words.append(_NAMES[places[0]] + stops + (f"({times})" if times > 1 else ""))
    return " ".join(words) or PASS


def read_move(board: np.ndarray, results: Results, text: str) -> int:
    """Which of `results` a move's text means, in any order and with or without its stars."""
    mine, his = board[MOVER].tolist(), board[OTHER].tolist()
    for source, target in _segments(text):
        mine[source] -= 1
        mine[target] += 1
        if target != OFF and his[BAR - target] == 1:
            his[BAR - target] = 0
            his[BAR] += 1
    fits = np.flatnonzero((results.boards[:, OTHER] == mine).all(axis=1))
    exact = [index for index in fits if results.boards[index, MOVER].tolist() == his]
    if exact:
        return int(exact[0])
    # A hit on the way may go unwritten when there is no other way.
    implied = [i for i in fits if (results.boards[i, MOVER, :BAR] <= his[:BAR]).all()]
    if len(implied) == 1:
        return int(implied[0])
    raise UserError(f"{text} " + ("must say where it hits" if implied else "is not a legal move"))


def _segments(text: str) -> list[tuple[int, int]]:
    words = text.lower().replace(",", " ").split() if isinstance(text, str) else []
    if words == [PASS]:
        return []
    segments: list[tuple[int, int]] = []
    for written in words or [""]:
        found = _PATH.fullmatch(written)
        names = found[1].replace("*", "").split("/") if found else []
        if not found or not all(name in _PLACES for name in names):
            raise UserError(f"{text!r:.60} is not a move like 8/5 6/5, bar/22*, 6/off or pass")
        segments += list(itertools.pairwise(_PLACES[name] for name in names)) * int(found[2] or 1)
    if any(target >= source for source, target in segments):
        raise UserError(f"{text} is not a legal move")
    return segments
