"""Bridge Base Online's LIN, turned into the tags of PBN. A file is a run of `key|value|` pairs."""

import re
from collections.abc import Iterator

from .pbn_tags import Tag, Tags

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
    line, start = 1, 0
    for pair in _PAIR.finditer(text):
        key, value = pair[1].lower(), pair[2].strip()
        line, start = line + text.count("\n", start, pair.start()), pair.start()
        if key in _HEADINGS and (key in seen or "mb" in seen) and seen & {"md", "mb"}:
            yield game
            game, seen = {}, set()
        seen.add(key)
        _add(game, key, value, line)
    yield game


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
    elif key == "mc":  # a claim, of the declarer's tricks in all
        game["result"] = Tag(value, line)
