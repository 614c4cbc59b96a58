"""The boards of a PBN or LIN file as programs write them, and our own export as PBN."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from ...errors import UserError
from ...text import decode
from .formats import lin, pbn_tags
from .formats.pbn_tags import Tags, known
from .laws.auction import Auction, Contract, continue_auction, parse_contract
from .laws.cards import (
    SEATS,
    Board,
    format_deal,
    parse_card,
    parse_deal,
    parse_seat,
    parse_vulnerability,
    rotation,
)

T = TypeVar("T")

MAX_BYTES = 100_000_000
MAX_BOARDS = 1_000_000
_MOST_WARNINGS = 20
_MOST_SECTION_TEXT = 10_000  # characters; the longest legal auction has 319 calls
_NOTE_MARK = re.compile(r"=(\d+)=?")
_NOT_CARDS = re.compile(r"=\d+=?|\$\d+|\^[A-Z]|[!?+]")  # notes and marks
_RESULT = re.compile(r"\^?(?:(NS|EW) ?)?(1[0-3]|0?\d)(?: (?:NS|EW) ?\d+)?", re.IGNORECASE)


class TableResult(NamedTuple):
    """What a file says that a table reached."""

    contract: Contract | None  # None if the board was passed out
    tricks: int | None = None  # the declarer's, if the file has them


class WrittenPlay(NamedTuple):
    """A file's cards, not yet checked against the deal. One that is not given is None."""

    cards: tuple[str | None, ...] = ()
    leader: int | None = None  # in PBN each trick is written from this seat, whoever led to it


class PbnGame(NamedTuple):
    """A board, and whatever the file has of one table's play of it."""

    board: Board
    auction: Auction | None  # it may be unfinished
    notes: Mapping[int, str]  # the file's notes, by the index of their call
    result: TableResult | None = None  # by the `Contract` tag, or else by a finished auction
    play: WrittenPlay = WrittenPlay()
    players: tuple[str, ...] = ("",) * 4  # by seat


class PbnFile(NamedTuple):
    games: list[PbnGame]
    warnings: list[str]  # about boards that were skipped or renumbered
    auction_warnings: list[
        str
    ]  # about auctions, results and plays that were left out of their games


def read_pbn(path: Path) -> list[Board]:
    """Every board of a file, in order. One with no deal, or a wrong one, is skipped with a warning.

    A missing dealer or vulnerability is that of the board's number, and a missing number is the
    board's place in the file.
    """
    file = load_pbn(path)
    for message in file.warnings:
        warnings.warn(message, stacklevel=2)
    return [game.board for game in file.games]


def load_pbn(path: Path, most: int = MAX_BOARDS) -> PbnFile:
    try:
        with Path(path).open("rb") as file:
            return parse_pbn(file.read(MAX_BYTES + 1), str(path), most)
    except OSError as error:
        raise UserError(f"cannot read the deals in {path}: {error.strerror}") from None


def parse_pbn(data: bytes | str, name: str = "the file", most: int = MAX_BOARDS) -> PbnFile:
    """The games in the content of a file, if it has at most `most`. Messages call it `name`."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is too large: a file of deals has at most {MAX_BYTES:,} bytes")
    try:
        text = data if isinstance(data, str) else decode(data)
    except UserError as error:
        raise UserError(f"{name} holds no deals: {error}") from None
    games: list[PbnGame] = []
    skipped: list[str] = []
    unread: list[str] = []
    place, last_deal = 0, None
    for tags in _boards(text, name, most, skipped):
        place += "deal" not in tags or tags["deal"] is not last_deal  # or it is another table
        last_deal = tags.get("deal")
        try:
            board = _board(tags, place, skipped)
        except UserError as error:
            skipped.append(f"{error}, so board {known(tags, 'board')[:20] or place} was skipped")
        else:
            games.append(_game(board, tags, unread))
    if not games:
        hint = skipped[0] if skipped else 'expected LIN, or PBN with tags such as [Deal "N:..."]'
        raise UserError(f"{name} holds no deals: {hint}")
    return PbnFile(games, _first_few(name, skipped), _first_few(name, unread))


def _boards(text: str, name: str, most: int, warnings: list[str]) -> list[Tags]:
    """The games that are more than headings. They are counted before any is checked."""

    def is_board(tags: Tags) -> bool:
        return any(known(tags, key) for key in ("deal", "board", "auction", "contract"))

    too_many = UserError(f"{name} has more than {most:,} boards, which is the limit")
    for mark in (pbn_tags.DEAL_TAG, lin.DEAL_PAIR):  # far quicker than reading the tags
        if next(islice(mark.finditer(text), most, None), None):
            raise too_many
    boards = list(islice(filter(is_board, _games(text, warnings)), most + 1))
    if len(boards) > most:
        raise too_many
    return boards


def _games(text: str, warnings: list[str]) -> Iterator[Tags]:
    text = re.sub(r"\r\r?\n|\r", "\n", text).replace("\ufeff", "").replace("\xa0", " ")
    if not pbn_tags.DEAL_TAG.search(text):
        for spelt in (text, unquote(text)):  # a link to BBO's hand viewer is LIN too
            if lin.DEAL_PAIR.search(spelt):
                return lin.games(spelt)
    return pbn_tags.games(text, warnings)


def _first_few(name: str, messages: list[str]) -> list[str]:
    shown = [f"{name}, {message}" for message in messages[:_MOST_WARNINGS]]
    if len(messages) > len(shown):
        shown.append(f"{name} has {len(messages) - len(shown):,} more such faults")
    return shown


def _board(tags: Tags, place: int, faults: list[str]) -> Board:
    def read(name: str, parse: Callable[[str], T], default: T | None = None) -> T:
        if default is not None and not known(tags, name):
            return default
        try:
            if not tags[name].is_whole:
                raise UserError(f"{tags[name].value[:100]} is not a whole tag")
            return parse(tags[name].value[:1000])
        except UserError as error:
            raise UserError(f"line {tags[name].line}: {error}") from None

    if "deal" not in tags:
        raise UserError(f"line {min(tag.line for tag in tags.values())}: there is no Deal tag")
    label = known(tags, "board")
    is_number = label.isdecimal() and len(label) < 19
    number = int(label) if is_number else place
    if label and not is_number:
        line = tags["board"].line
        faults.append(f"line {line}: the board {label!r:.20} is no number, and is called {place}")
    dealer, vulnerability = rotation(number)
    return Board(
        number,
        read("deal", parse_deal),
        read("dealer", lambda text: dealer if text == "-" else parse_seat(text), dealer),
        read("vulnerable", parse_vulnerability, vulnerability),
    )


def _game(board: Board, tags: Tags, unread: list[str]) -> PbnGame:
    game = PbnGame(board, None, {})
    for part, add in (
        ("auction", _with_auction),
        ("contract", _with_contract),
        ("result", _with_tricks),
        ("play", _with_play),
    ):
        try:
            game = add(game, tags) if part in tags else game
        except UserError as error:
            unread.append(f"line {tags[part].line}: the {part} was left out, since {error}")
    if game.auction and game.auction.is_over and game.result:
        bid, given = game.auction.contract or "Pass", game.result.contract or "Pass"
        if bid != given:
            line = tags["contract"].line
            unread.append(f"line {line}: the contract is {given}, but the auction gives {bid}")
    return game._replace(players=tuple(known(tags, seat).strip("-") for seat in pbn_tags.PLAYERS))


def _with_auction(game: PbnGame, tags: Tags) -> PbnGame:
    board, tag = game.board, tags["auction"]
    text = " ".join(tag.text).strip()[:_MOST_SECTION_TEXT]
    text = re.split(r"^\*|\s\*", text)[0]  # a star ends an auction that is cut short
    if not text.strip("- \t\n"):
        return game
    if first := known(tags, "auction"):
        idle_seats = text[: len(text) - len(text.lstrip("- \t\n"))].count("-")
        opener = (parse_seat(first) + idle_seats) % 4
        if not known(tags, "dealer"):
            board = board._replace(dealer=opener)
        elif opener != board.dealer:
            raise UserError(f"it begins with {SEATS[opener]}, and {SEATS[board.dealer]} dealt")
    auction, notes = Auction(board.dealer, board.vulnerability), {}
    for line in text.splitlines():
        for place, part in enumerate(_NOTE_MARK.split(line)):  # calls and note numbers, in turn
            if place % 2 == 0:
                auction = continue_auction(auction, part)
            elif part in tag.notes:
                notes[len(auction.calls) - 1] = tag.notes[part]
        if auction.is_over:  # any further lines are stray text
            return PbnGame(board, auction, notes, TableResult(auction.contract))
    return PbnGame(board, auction, notes)


def _with_contract(game: PbnGame, tags: Tags) -> PbnGame:
    if not (text := known(tags, "contract").strip("-")):
        return game
    bid = game.result and game.result.contract
    declarer = known(tags, "declarer").strip("^-") or (SEATS[bid.declarer] if bid else "")
    return game._replace(result=TableResult(parse_contract(text, declarer)))


def _with_tricks(game: PbnGame, tags: Tags) -> PbnGame:
    """`Result` has the declarer's tricks, or a side's, as in `EW 4`."""
    text = known(tags, "result").strip("-")
    if not (text and game.result and game.result.contract):
        return game
    if not (found := _RESULT.fullmatch(text)):
        raise UserError(f"{text[:40]!r} is not a number of tricks")
    defenders = ("EW", "NS")[game.result.contract.declarer % 2]
    tricks = 13 - int(found[2]) if (found[1] or "").upper() == defenders else int(found[2])
    return game._replace(result=game.result._replace(tricks=tricks))


def _with_play(game: PbnGame, tags: Tags) -> PbnGame:
    text = " ".join(tags["play"].text)[:_MOST_SECTION_TEXT].partition("*")[0]  # a star ends it
    words = _NOT_CARDS.sub(" ", text).split()[:52]
    cards = tuple(parse_card(word) if word.strip("-") else None for word in words)
    if not any(cards):
        return game
    if not (game.result and game.result.contract):
        raise UserError("the board has no contract")
    leader = known(tags, "play")
    return game._replace(play=WrittenPlay(cards, parse_seat(leader) if leader else None))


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
        "Deal": format_deal(board.deal, board.dealer),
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
