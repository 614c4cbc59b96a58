"""Moves as players write them: `8/5 6/5`, `bar/22*`, `24/18*/13`, `13/7(2)`, `6/off`, `pass`."""

import functools
import itertools
import re
from collections import Counter

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, MOVER, OFF, OTHER, Dice
from ..rules.moves import Results, legal_results, steps_of
from ..rules.position import CUBE_MOVES, DOUBLE, DROP, ROLL, TAKE

PASS = "pass"
_NAMES = ["off", *map(str, range(1, BAR)), "bar"]
_PLACES = {name: place for place, name in enumerate(_NAMES)}
_PLACES |= {"0": OFF, "o": OFF, "25": BAR, "b": BAR}
_NO_MOVE = {PASS, "cannot move", "can't move", "no move", "no play", "dance", "fan"}
_UNUSED_DIE = {PASS, "0/0"}
"""How OpenSpiel and some sites fill the place of a die that is not played."""
_CUBE_WORDS = {move: move for move in CUBE_MOVES}
_CUBE_WORDS |= {"no double": ROLL, "no redouble": ROLL, "redouble": DOUBLE, "accept": TAKE}
_SPELLINGS = str.maketrans("-\N{EN DASH},;\N{MULTIPLICATION SIGN}", "//  x")
_PATH = re.compile(r"([a-z0-9]+?(?:/[a-z0-9]+?)+?)(?:\(([1-4])\)|x([1-4]))?")
_DICE_FIRST = re.compile(r"\s*([1-6])-?([1-6]):")
_LONGEST = 200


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
    for source, target in segments_of(text):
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


def read_play(board: np.ndarray, dice: Dice, text: str) -> tuple[np.ndarray, int]:
    """The result and the play of a move's text, which may begin with its dice."""
    results = legal_results(board, dice)
    index = read_move(board, results, without_dice(text, dice))
    return results.boards[index], results.plays[index]


def read_cube_move(text: str, doubled: bool) -> str | None:
    """The one of `CUBE_MOVES` that `text` names, if any. After a double, `pass` is a drop."""
    words = " ".join(text.lower().split()) if isinstance(text, str) else ""
    return DROP if doubled and words == PASS else _CUBE_WORDS.get(words)


def without_dice(text: str, dice: Dice) -> str:
    """`8/5 6/5` from `31: 8/5 6/5`, provided that those are the dice."""
    found = _DICE_FIRST.match(text) if isinstance(text, str) else None
    if found is None:
        return text
    if sorted(map(int, found.groups())) != sorted(dice):
        raise UserError(f"{text:.60} is not a legal move: the dice are {dice[0]}{dice[1]}")
    return text[found.end() :].strip() or PASS


def segments_of(text: str) -> list[tuple[int, int]]:
    """Each (from, to) that a move's text names. One may cover several dice, as 24/13 does."""
    malformed = UserError(f"{text!r:.60} is not a move like 8/5 6/5, bar/22*, 6/off or pass")
    if not isinstance(text, str) or len(text) > _LONGEST or not text.strip():
        raise malformed
    if " ".join(text.lower().split()) in _NO_MOVE:
        return []
    plain = re.sub(r"\*(?=[0-9])", "/", text.lower().translate(_SPELLINGS)).replace("*", "")
    plain = re.sub(r" *(/) *| +(?=\(|x[1-4])", r"\1", plain)
    segments: list[tuple[int, int]] = []
    for word in plain.split():
        if word in _UNUSED_DIE:
            continue
        found = _PATH.fullmatch(word)
        if not found or not set(names := found[1].split("/")) <= _PLACES.keys():
            raise malformed
        times = int(found[2] or found[3] or 1)
        segments += list(itertools.pairwise(_PLACES[name] for name in names)) * times
    if any(target >= source for source, target in segments):
        raise UserError(f"{text} is not a legal move")
    return segments
