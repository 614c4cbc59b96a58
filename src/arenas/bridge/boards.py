"""The contracts that are played: those of a file, or fresh deals that `bridge_natural` bids."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...engines.bridge.card_costs import replay
from ...engines.bridge.deals.dealing import SeededBoards
from ...engines.bridge.game import Bridge
from ...engines.bridge.laws.auction import GAME_LEVEL, Contract
from ...engines.bridge.laws.cards import Board, Deal, parse_card
from ...engines.bridge.laws.play import Play
from ...engines.bridge.laws.state import State
from ...engines.bridge.pair import Pair, bid_board
from ...engines.bridge.pbn import PbnGame, TableResult, WrittenPlay, load_pbn
from ...engines.files.json_lines import json_value, read_lines, required
from ...errors import UserError

_REQUIRED = ("deal", "dealer", "vulnerability", "auction")
_MOST_WARNINGS = 20
CLASSES = {
    "notrump_partscores": "1NT and 2NT",
    "notrump_games": "3NT to 5NT",
    "suit_partscores": "Suit part-scores",
    "suit_games": "Suit games",
    "slams": "Slams",
}


def class_of(contract: Contract) -> str:
    if contract.level >= 6:
        return "slams"
    is_game = contract.level >= GAME_LEVEL[contract.strain]
    return (
        f"{'notrump' if contract.strain == 'NT' else 'suit'}_{'games' if is_game else 'partscores'}"
    )


class Contracted(NamedTuple):
    start: State  # all four hands, before the opening lead
    cards: tuple[str, ...] = ()  # as they were played, if a file has them
    tricks: int | None = None  # that its declarer took


def fresh_board(pair: Pair, seed: int, index: int) -> Contracted:
    """The board of this number, dealt again until it is not passed out."""
    board = SeededBoards(seed).board(index + 1)
    auction, _ = bid_board(board, pair, pair)
    if not auction.contract:
        return fresh_board(pair, seed + 1, index)
    return Contracted(State(board.deal, auction, Play(auction.contract)))


def read_boards(path: Path, most: int | None) -> tuple[list[Contracted], list[str]]:
    """The first boards of a file of JSON lines, PBN or LIN, and the warnings about them."""
    warnings: list[str] = []
    if {".json", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}:
        games: Iterable[PbnGame] = _from_json(read_lines(path, json_value), warnings)
    else:
        games, skipped, unread = load_pbn(path)
        warnings += skipped + unread
    boards = list(itertools.islice(_contracted(games, warnings), most))
    if not boards:
        why = f" ({warnings[0]})" if warnings else ""
        raise UserError(f"{path} has no board whose auction ends in a contract{why}")
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        warnings[_MOST_WARNINGS:] = [f"{more:,} more warnings about {path.name} are not shown"]
    return boards, warnings


def _contracted(games: Iterable[PbnGame], warnings: list[str]) -> Iterator[Contracted]:
    for board, auction, _, result, written, _ in games:
        if not (auction and auction.is_over and (contract := auction.contract)):
            warnings.append(f"board {board.number} is left out: no auction ends in a contract")
            continue
        play, faults = replay(board.deal, contract, written)
        warnings += [f"board {board.number}'s cards are left out: {fault}" for fault in faults[:1]]
        start = State(board.deal, auction, Play(contract))
        yield Contracted(start, () if faults else play.cards, result.tricks if result else None)


def _from_json(entries: list[Any], warnings: list[str]) -> Iterator[PbnGame]:
    for number, entry in enumerate(entries, 1):
        try:
            deal, auction, _ = Bridge().parse({key: required(entry, key) for key in _REQUIRED})
            cards, tricks = entry.get("play") or "", entry.get("tricks")
            words = cards if isinstance(cards, list) else str(cards).replace(",", " ").split()
            play = WrittenPlay(tuple(parse_card(str(word)) for word in words[:52]))
            if tricks not in (None, *range(14)):
                raise UserError("tricks must be a whole number from 0 to 13")
        except UserError as error:
            warnings.append(f"board {number} is left out: {error}")
            continue
        board = Board(number, cast(Deal, deal), auction.dealer, auction.vulnerability)
        yield PbnGame(board, auction, {}, TableResult(auction.contract, tricks), play)
