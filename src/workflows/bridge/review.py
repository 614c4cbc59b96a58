"""The review of a session's real results and cards, for analyze.py's `boards=`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engines.bridge.card_costs import card_costs, replay
from ...engines.bridge.formats.drawing import draw_play
from ...engines.bridge.laws.cards import SEAT_NAMES, SEATS
from ...engines.bridge.pbn import PbnGame
from ...engines.bridge.scoring import ns_score_contract
from ...runs.result import Section, Table

Record = dict[str, Any]
_ROLES = ("lead", "declarer", "defence")
_PRINTED_CARDS = 10


def review(game: PbnGame) -> Record | None:
    """What happened at the table, if the file has a contract with its tricks or its cards."""
    contract, tricks = game.result or (None, None)
    if not contract or (tricks is None and not game.play.cards):
        return None
    play, faults = replay(game.board.deal, contract, game.play)
    costs, at_the_end = card_costs(game.board, play)
    if play.is_over and tricks is None:
        tricks = play.won
    still_to_play = 13 - len(play.cards) // 4
    if tricks is not None and not play.won <= tricks <= play.won + still_to_play:
        faults.append(f"the result is {tricks} tricks, which the cards do not give")
    names = [name or seat for name, seat in zip(game.players, SEAT_NAMES, strict=True)]
    vulnerability = game.board.vulnerability
    return {
        "contract": str(contract),
        "tricks": tricks,
        "ns_score": None if tricks is None else ns_score_contract(contract, tricks, vulnerability),
        "double_dummy_at_the_end": at_the_end,
        "cards": [
            cost._asdict()
            | {"seat": SEATS[cost.seat], "player": names[cost.seat], "trick": turn // 4 + 1}
            for turn, cost in enumerate(costs)
        ],
        "drawn": draw_play(play, [cost.tricks for cost in costs]) if costs else "",
        "faults": faults,
    }


def warnings(records: Sequence[Record]) -> list[str]:
    played = ((record["board"], record["played"]) for record in records if record.get("played"))
    return [f"board {board}: {fault}" for board, table in played for fault in table["faults"]]


def players(records: Sequence[Record]) -> list[Record]:
    """Each player's cards that were judged, and the tricks and IMPs that they cost. Worst first."""
    by_player = defaultdict(list)
    for card in _judged(records):
        by_player[card["player"]].append(card)
    totals = [
        {"player": player, "cards": len(cards)}
        | {role: sum(card["tricks"] for card in cards if card["role"] == role) for role in _ROLES}
        | {"imps": sum(card["imps"] for card in cards)}
        for player, cards in by_player.items()
    ]
    return sorted(totals, key=lambda total: -total["imps"])


def sections(records: Sequence[Record]) -> list[Section]:
    costly = [card for card in _judged(records) if card["tricks"]]
    costly.sort(key=lambda card: (-card["imps"], -card["tricks"]))
    keys = ("board", "contract", "trick", "player", "card", "tricks", "imps")
    rows = [[*(card[key] for key in keys), " ".join(card["better"])] for card in costly]
    header = (*keys[:-1], "IMPs", "better")
    by_player = [list(total.values()) for total in players(records)]
    player_header = ("player", "cards", "tricks on lead", "as declarer", "in defence", "IMPs")
    tables = [
        Table("What each player's cards cost", player_header, by_player, printed=True),
        Table("The costliest cards", header, rows[:_PRINTED_CARDS], printed=True),
        Table("The other cards that cost a trick", header, rows[_PRINTED_CARDS:]),
    ]
    return [table for table in tables if table.rows]


def _judged(records: Sequence[Record]) -> list[Record]:
    return [
        card | {"board": str(record["board"]), "contract": played["contract"]}
        for record in records
        if (played := record.get("played"))
        for card in played["cards"]
        if card["tricks"] is not None
    ]
