"""Portable Bridge Notation: the boards of a file as programs write it, and our own export."""

import json
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...errors import UserError
from .formats import pbn_tags
from .formats.pbn_tags import Tags
from .laws.auction import Auction, continue_auction
from .laws.cards import (
    SEATS,
    Board,
    format_deal,
    parse_deal,
    parse_seat,
    parse_vulnerability,
    rotation,
)

T = TypeVar("T")

MAX_BYTES = 100_000_000
_UNKNOWN = ("", "?")
_MOST_WARNINGS = 20
_MOST_AUCTION_TEXT = 10_000  # characters; the longest legal auction has 319 calls
_NOTE_MARK = re.compile(r"=(\d+)=")


class PbnGame(NamedTuple):
    """A board, and the file's own auction if it has one. That may be unfinished."""

    board: Board
    auction: Auction | None
    notes: Mapping[int, str]  # the file's notes, by the index of their call


class PbnFile(NamedTuple):
    games: list[PbnGame]
    warnings: list[str]  # about boards that were skipped or renumbered
    auction_warnings: list[str]  # about auctions that were left out of their games


def read_pbn(path: Path) -> list[Board]:
    """Every board of a file, in order. One that has no deal is skipped with a warning.

    A missing dealer or vulnerability is that of the board's number, and a missing number is the
    board's place in the file.
    """
    file = load_pbn(path)
    for message in file.warnings:
        warnings.warn(message, stacklevel=2)
    return [game.board for game in file.games]


def load_pbn(path: Path) -> PbnFile:
    try:
        with Path(path).open("rb") as file:
            return parse_pbn(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise UserError(f"cannot read the deals in {path}: {error.strerror}") from None


def parse_pbn(data: bytes | str, name: str = "the file") -> PbnFile:
    """The games in the content of a PBN file. Messages call it `name`."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is too large: a PBN file has at most {MAX_BYTES:,} bytes")
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
    text = re.sub(r"\r\r?\n|\r", "\n", text).replace("\ufeff", "")
    text = re.sub("[\xa0\ufffd]", " ", text)  # what is not Unicode is Latin-1, in a name or a space
    games: list[PbnGame] = []
    skipped: list[str] = []
    unread: list[str] = []
    try:
        for tags in list(pbn_tags.games(text, skipped)):
            given = {key: tag for key, tag in tags.named.items() if tag.value not in _UNKNOWN}
            if "deal" in given or ("deal" in tags.named and "board" in given):
                games.append(_game(tags, len(games) + 1, skipped, unread))
            elif tag := given.get("board") or given.get("auction"):  # otherwise it is a heading
                skipped.append(f"line {tag.line}: this board has no Deal tag, and was skipped")
    except UserError as error:
        raise UserError(f"{name}, {error}") from None
    if not games:
        hint = skipped[0] if skipped else 'expected PBN, with tags such as [Deal "N:..."]'
        raise UserError(f"{name} holds no deals: {hint}")
    return PbnFile(games, _first_few(name, skipped), _first_few(name, unread))


def _first_few(name: str, messages: list[str]) -> list[str]:
    shown = [f"{name}, {message}" for message in messages[:_MOST_WARNINGS]]
    if len(messages) > len(shown):
        shown.append(f"{name} has {len(messages) - len(shown):,} more such faults")
    return shown


def _game(tags: Tags, place: int, faults: list[str], unread: list[str]) -> PbnGame:
    def read(name: str, parse: Callable[[str], T], default: T | None = None) -> T:
        value, line = tags.named.get(name, ("", 0))
        if default is not None and value in _UNKNOWN:
            return default
        try:
            return parse(value)
        except UserError as error:
            raise UserError(f"line {line}: {error}") from None

    label, line = tags.named.get("board", ("", 0))
    is_number = label.isdecimal() and len(label) < 19
    number = int(label) if is_number else place
    if not is_number and label not in _UNKNOWN:
        faults.append(f"line {line}: the board {label!r:.20} is no number, and is called {place}")
    dealer, vulnerability = rotation(number)
    board = Board(
        number,
        read("deal", parse_deal),
        read("dealer", lambda text: dealer if text == "-" else parse_seat(text), dealer),
        read("vulnerable", parse_vulnerability, vulnerability),
    )
    try:
        return _with_auction(board, tags)
    except UserError as error:
        unread.append(f"line {tags.named['auction'].line}: the auction was left out, since {error}")
        return PbnGame(board, None, {})


def _with_auction(board: Board, tags: Tags) -> PbnGame:
    text = " ".join(tags.calls).strip()[:_MOST_AUCTION_TEXT]
    text = re.split(r"^\*|\s\*", text)[0]  # a star ends an auction that is cut short
    if not text.strip("- \t\n"):
        return PbnGame(board, None, {})
    first = tags.named["auction"].value
    if first not in _UNKNOWN:
        idle_seats = text[: len(text) - len(text.lstrip("- \t\n"))].count("-")
        opener = (parse_seat(first) + idle_seats) % 4
        if tags.named.get("dealer", ("",))[0] in _UNKNOWN:
            board = board._replace(dealer=opener)
        elif opener != board.dealer:
            raise UserError(f"it begins with {SEATS[opener]}, and {SEATS[board.dealer]} dealt")
    auction, notes = Auction(board.dealer, board.vulnerability), {}
    for line in text.splitlines():
        for place, part in enumerate(_NOTE_MARK.split(line)):  # calls and note numbers, in turn
            if place % 2 == 0:
                auction = continue_auction(auction, part)
            elif part in tags.notes:
                notes[len(auction.calls) - 1] = tags.notes[part]
        if auction.is_over:  # any further lines are stray text
            break
    return PbnGame(board, auction, notes)


def format_game(
    board: Board, auction: Auction, tricks: int, tags: Mapping[str, str], notes: Sequence[str]
) -> str:
    """One table's game in export format. `notes` has a text for each call, most of them empty."""
    contract = auction.contract
    header = dict.fromkeys(
        ("Event", "Site", "Date", "Board", "West", "North", "East", "South"), "?"
    )
    header |= {
        "Board": str(board.number),
        "Dealer": SEATS[board.dealer],
        "Vulnerable": board.vulnerability,
        "Deal": format_deal(board.deal),
        "Scoring": "IMP",
        "Declarer": SEATS[contract.declarer] if contract else "",
        "Contract": contract.bid + contract.penalty if contract else "Pass",
        "Result": str(tricks) if contract else "",
        **tags,
        "Auction": SEATS[board.dealer],
    }
    calls, footnotes = [], list[str]()
    for call, note in zip(auction.calls, notes, strict=True):
        if note:
            footnotes.append(_tag("Note", f"{len(footnotes) + 1}:{note}"))
        calls.append(f"{call} ={len(footnotes)}=" if note else call)
    rounds = [" ".join(calls[turn : turn + 4]) for turn in range(0, len(calls), 4)]
    return "\n".join([*(_tag(*item) for item in header.items()), *rounds, *footnotes]) + "\n"


def _tag(name: str, value: str) -> str:
    text = " ".join(value.replace("\\", "\\\\").replace('"', '\\"').split())
    return f'[{name} "{text}"]'
