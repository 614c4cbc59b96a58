"""Portable Bridge Notation: the boards of a file as programs write it, and our own export."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...errors import UserError
from .auction import Auction
from .cards import SEATS, Board, format_deal, parse_deal, parse_seat, parse_vulnerability, rotation

T = TypeVar("T")

_TOKEN = re.compile(
    r"""^[ \t]*%.*  |  ;.*  |  \{[^}]*\}                         # the three kinds of comment
    | \[[ \t]*(?P<name>\w+)[ \t]*"(?P<value>.*?)"[ \t]*\]
    | (?P<broken>^[ \t]*\[[ \t]*(?:Deal|Dealer|Vulnerable)\b.*)
    | (?P<gap>\n[ \t]*(?=\n))""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_READ = ("board", "dealer", "vulnerable", "deal")


class _Tag(NamedTuple):
    value: str
    line: int


def read_pbn(path: Path) -> list[Board]:
    """Every board of a file, in order.

    A missing dealer or vulnerability is that of the board's number, and a missing number is the
    board's place in the file.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read the deals in {path}: {error.strerror}") from None
    try:
        games = [game for game in _games(_decode(data)) if _is_board(game)]
        boards = [_board(game, place) for place, game in enumerate(games, 1)]
    except UserError as error:
        raise UserError(f"{path}, {error}") from None
    if not boards:
        raise UserError(f'{path} holds no deals: expected PBN, with tags such as [Deal "N:..."]')
    return boards


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    return re.sub(r"\r*\n|\r", "\n", text).replace("\ufeff", "").replace("\xa0", " ")


def _games(text: str) -> Iterator[dict[str, _Tag]]:
    """Sections that repeat none of each other's tags are one game with stray empty lines in it."""
    game: dict[str, _Tag] = {}
    for section in _sections(text):
        if game.keys() & section.keys():
            yield game
            game = {}
        game |= section
    yield game


def _sections(text: str) -> Iterator[dict[str, _Tag]]:
    section: dict[str, _Tag] = {}
    latest: dict[str, str] = {}
    line, seen = 1, 0
    for token in _TOKEN.finditer(text):
        line, seen = line + text.count("\n", seen, token.start()), token.start()
        name = (token["name"] or "").lower()
        if token["broken"]:
            raise UserError(f"line {line}: {token['broken'].strip()} is not a whole tag")
        if token["gap"] or name in section:
            yield section
            section = {}
        if name in _READ:
            value = token["value"].strip()
            latest[name] = (
                latest.get(name, "") if value in ("#", "##") else value.removeprefix("##")
            )
            section[name] = _Tag(latest[name], line)
    yield section


def _is_board(game: Mapping[str, _Tag]) -> bool:
    """A game with no deal is a heading, unless it has an empty one and a board number."""
    given = {name for name, tag in game.items() if tag.value not in ("", "?")}
    return "deal" in given or ("deal" in game and "board" in given)


def _board(game: Mapping[str, _Tag], place: int) -> Board:
    def read(name: str, parse: Callable[[str], T], default: T | None = None) -> T:
        value, line = game.get(name, ("", 0))
        if default is not None and value in ("", "?"):
            return default
        try:
            return parse(value)
        except UserError as error:
            raise UserError(f"line {line}: {error}") from None

    number = read("board", lambda text: int(text) if text.isdecimal() else place, place)
    dealer, vulnerability = rotation(number)
    return Board(
        number,
        read("deal", parse_deal),
        read("dealer", lambda text: dealer if text == "-" else parse_seat(text), dealer),
        read("vulnerable", parse_vulnerability, vulnerability),
    )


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
