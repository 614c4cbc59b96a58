"""Bridge Base Online's LIN, turned into the tags of PBN. A file is a run of `key|value|` pairs."""

import re
from collections.abc import Iterator

from .pbn_tags import PLAYERS, Tag, Tags

DEAL_PAIR = re.compile(r"md\|", re.IGNORECASE)
_PAIR = re.compile(r"\b([a-z]{2})\|([^|]*)\|?", re.IGNORECASE)
_CALL = re.compile(r"[1-7](?:NT?|[CDHS])|pass|r?dbl|xx|\S", re.IGNORECASE)
_HEADINGS = ("qx", "pn", "md", "ah", "sv")
_DEALERS = {"1": "S", "2": "W", "3": "N", "4": "E"}
_VULNERABLE = {"n": "NS", "e": "EW"}


def games(text: str) -> Iterator[Tags]:
    """A game ends where a heading comes again, or comes after its calls."""
    game: Tags = {}
    seen: set[str] = set()
    names: list[str] = []  # from South; in a match, the closed room's follow the open room's
    line, start, room = 1, 0, 0
    for pair in _PAIR.finditer(text):
        key, value = pair[1].lower(), pair[2].strip()
        line, start = line + text.count("\n", start, pair.start()), pair.start()
        if key in _HEADINGS and (key in seen or "mb" in seen) and seen & {"md", "mb"}:
            yield game | _players(names[room:] or names)
            game, seen = {}, set()
        seen.add(key)
        if key == "pn":
            names = value.split(",")
        elif key == "qx":
            room = 4 if value.lower().startswith("c") else 0
        _add(game, key, value, line)
    yield game | _players(names[room:] or names)


def _players(names: list[str]) -> Tags:
    seats = PLAYERS[2:] + PLAYERS[:2]
    return {seat: Tag(name.strip(), 0) for seat, name in zip(seats, names, strict=False)}


def _add(game: Tags, key: str, value: str, line: int) -> None:
    if key == "md":  # the dealer's digit, and the hands from South; the last may be left out
        hands = ["".join(hand.split()) or "-" for hand in value.lstrip("01234").split(",")]
        game["deal"] = Tag("S:" + " ".join([*hands, "-"][:4]), line)
        game["dealer"] = Tag(_DEALERS.get(value[:1], ""), line)
    elif key in ("qx", "ah") and (numbers := re.findall(r"\d+", value)):
        game.setdefault("board", Tag(numbers[-1], line))
    elif key == "sv":
        game["vulnerable"] = Tag(_VULNERABLE.get(value.lower(), value), line)
    elif key == "mb":
        game.setdefault("auction", Tag("", line)).text += _CALL.findall(value)
    elif key == "an" and value and (auction := game.get("auction")):
        number = str(len(auction.notes) + 1)
        auction.text.append(f"={number}=")
        auction.notes[number] = value
    elif key == "pc" and value:  # with no first seat, since its cards are in the order played
        game.setdefault("play", Tag("", line)).text.append(value)
    elif key == "mc":  # a claim, of the declarer's tricks in all
        game["result"] = Tag(value, line)
