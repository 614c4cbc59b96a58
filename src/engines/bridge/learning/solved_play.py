"""The card network's training rows: positions of our own play, solved double dummy."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from ....settings import checked, loaded
from ...inference.network import Network
from ...interface import Columns, DataSource
from ...selfplay import Share
from ..card_game import BridgeWithCards
from ..cardplay.features import CARD_INPUTS
from ..cardplay.network import CardNetwork, open_card_network
from ..cardplay.solving import solve_options
from ..cardplay.table import NO_CARD, SPREAD, TABLE, new_table, options_of, play_cards
from ..deals.dealing import random_board
from ..laws.auction import Contract
from ..natural import NaturalBidder, NaturalPair

_LAST_CHOICE = 48  # the last trick plays itself
_LATE_STARTS = 4, 16  # turns
_MISREAD = 0.05  # the share of hands whose suits are misread, and of those whose points are
_COMMON_KEPT = 0.3  # the share that is kept of contracts other than slams, 1NT and 2NT
_SLIPS = 0.1  # the share of the solver's cards that are random
_TEMPERATURE = 0.6


@checked
class SolvedPlay(DataSource):
    """A game is one deal. A row is a position in which the options differ, with the `tricks` [13]
    that the mover's side takes from there after each."""

    tabular = False
    features = CARD_INPUTS
    positions_of = BridgeWithCards()
    batch_size = 32

    net: Path | Network | None = None
    """The card network that plays. Without one the solver does, and every trick is solved."""
    lines: Annotated[int, Field(ge=1, le=100)] = 3
    """How often each deal is played. The solver is quicker on a deal that it has seen."""
    from_the_lead: Share = 0.1
    """The share of a network's deals that are solved from the opening lead, which costs as much as
    all the other cards. The rest begin in the second, third or fourth trick."""

    @loaded
    def network(self) -> Network | None:
        return open_card_network(self.net) if self.net else None

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        player = CardNetwork(open_card_network(self.network)) if self.network else None
        return partial(self._games, NaturalBidder().start(), player)

    def _games(
        self, pair: NaturalPair, player: CardNetwork | None, seeds: Sequence[int]
    ) -> list[Columns]:
        rngs = [np.random.default_rng(seed) for seed in seeds]
        starts = _contracts(pair, rngs).repeat(self.lines)
        played: Sequence[np.ndarray | None] = [None] * len(starts)
        if player:
            noise = np.concatenate([rng.gumbel(size=(self.lines, 52, 13)) for rng in rngs])
            played = list(_play(player, starts.copy(), _TEMPERATURE * noise))
        games = []
        for first, rng in zip(range(0, len(starts), self.lines), rngs, strict=True):
            is_whole = rng.random() < self.from_the_lead or not player
            lines = played[first : first + self.lines]
            start = 0 if is_whole else int(rng.integers(*_LATE_STARTS))
            rows = list(_solved(starts[first : first + 1], lines, start, rng))
            positions = np.frombuffer(b"".join(position for position, _ in rows), np.uint8)
            tricks = np.array([tricks for _, tricks in rows], np.int8).reshape(-1, 13)
            games.append({"position": positions.reshape(-1, TABLE.itemsize), "tricks": tricks})
        return games


def _contracts(pair: NaturalPair, rngs: Sequence[np.random.Generator]) -> np.ndarray:
    """A table for each generator. Some hands are misread, as they are against other systems."""
    tables = np.zeros(len(rngs), TABLE)
    while waiting := np.flatnonzero(tables["level"] == 0).tolist():
        boards = [random_board(rngs[row]) for row in waiting]
        for row, board, (auction, _) in zip(
            waiting, boards, pair.bid_against(pair, boards), strict=True
        ):
            if auction.contract and rngs[row].random() < _share_kept(auction.contract):
                tables[row] = new_table(board.deal, auction, pair.read(auction, 0))[0]
    for readings, rng in zip(tables["shown"], rngs, strict=True):
        for shown in readings:
            if rng.random() < _MISREAD:
                shown[1:] = rng.permutation(shown[1:])
            if rng.random() < _MISREAD:
                shown[0, :SPREAD] = (shown[0, :SPREAD] + rng.integers(-5, 6)).clip(0)
    return tables


def _share_kept(contract: Contract) -> float:
    """Rare kinds of contract would otherwise be too few to learn from."""
    is_rare = contract.level >= 6 or contract.bid in ("1NT", "2NT")
    return 1 if is_rare else _COMMON_KEPT


def _play(player: CardNetwork, tables: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """[table, turn] the cards that the network plays when `noise` is added to their merits."""
    for turn in range(_LAST_CHOICE):
        options, merits, _ = player.judge(tables)
        play_cards(tables, options[np.arange(len(tables)), (merits + noise[:, turn]).argmax(1)])
    return tables["cards"]


def _solved(
    start: np.ndarray, lines: Sequence[np.ndarray | None], first: int, rng: np.random.Generator
) -> Iterator[tuple[bytes, np.ndarray]]:
    """The rows along each line of cards, from the turn `first`. The solver plays a line of None."""
    solved: dict[bytes, np.ndarray] = {}
    for line in lines:
        table = start.copy()
        for turn in range(_LAST_CHOICE):
            [options], key = options_of(table), table["cards"][0, :turn].tobytes()
            if turn >= first and options[1] != NO_CARD and key not in solved:
                solved[key] = tricks = solve_options(table[0], options, bool(solved))[0]
                if tricks.min() < tricks.max():
                    yield _bytes_of(table), tricks
            card = _good_card(options, solved.get(key), rng) if line is None else line[turn]
            play_cards(table, np.array([card], np.int8))


def _bytes_of(table: np.ndarray) -> bytes:
    """With zeros between the fields, where a copy of a record has whatever was in memory."""
    clean = np.zeros(1, TABLE)
    clean[:] = table
    return clean.tobytes()


def _good_card(options: np.ndarray, tricks: np.ndarray | None, rng: np.random.Generator) -> int:
    """The lowest of the best cards in some suit, or now and then the lowest of any suit."""
    is_open = options != NO_CARD
    if tricks is not None and rng.random() >= _SLIPS:
        is_open &= tricks == tricks.max()
    cards = options[is_open]
    return int(cards[cards // 13 == rng.choice(cards) // 13][-1])
