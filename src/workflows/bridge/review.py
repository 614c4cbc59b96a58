"""The review of a session's real results, calls and cards, for analyze.py's `boards=`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ...engines.bridge.call_costs import Tricks, call_costs
from ...engines.bridge.card_costs import card_costs, replay
from ...engines.bridge.formats.drawing import draw_play
from ...engines.bridge.laws.cards import SEAT_NAMES, SEATS
from ...engines.bridge.pbn import PbnGame
from ...engines.bridge.scoring import ns_score_contract
from ...runs.result import Section, Table

Record = dict[str, Any]
_ROLES = ("lead", "declarer", "defence")
_PRINTED_ROWS = 10


def calls(game: PbnGame, tricks: Tricks) -> list[Record]:
    """Who made each of the file's calls, and what it cost."""
    return [
        {"player": _name(game, cost.seat), "imps": cost.imps, "better": list(cost.better)}
        for cost in (call_costs(game.auction, tricks) if game.auction else ())
    ]


def _name(game: PbnGame, seat: int) -> str:
    return game.players[seat] or SEAT_NAMES[seat]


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
    vulnerability = game.board.vulnerability
    return {
        "contract": str(contract),
        "tricks": tricks,
        "ns_score": None if tricks is None else ns_score_contract(contract, tricks, vulnerability),
        "double_dummy_at_the_end": at_the_end,
        "cards": [
            cost._asdict()
            | {"seat": SEATS[cost.seat], "player": _name(game, cost.seat), "trick": turn // 4 + 1}
            for turn, cost in enumerate(costs)
        ],
        "drawn": draw_play(play, [cost.tricks for cost in costs]) if costs else "",
        "faults": faults,
    }


def warnings(records: Sequence[Record]) -> list[str]:
    played = ((record["board"], record["played"]) for record in records if record.get("played"))
    return [f"board {board}: {fault}" for board, table in played for fault in table["faults"]]


def players(records: Sequence[Record]) -> list[Record]:
    """Each player's cards that were judged, the tricks and IMPs that they cost, and the IMPs that
    the player's calls cost. Worst first."""
    cards, call_imps = defaultdict(list), Counter[str]()
    for card in _judged(records):
        cards[card["player"]].append(card)
    for call in _calls(records):
        call_imps[call["player"]] += call["imps"]
    totals = [
        {"player": player, "cards": len(own := cards[player])}
        | {role: sum(card["tricks"] for card in own if card["role"] == role) for role in _ROLES}
        | {"imps": sum(card["imps"] for card in own), "call_imps": call_imps[player]}
        for player in dict.fromkeys([*cards, *call_imps])
    ]
    return sorted(totals, key=lambda total: -total["imps"] - total["call_imps"])


def sections(records: Sequence[Record]) -> list[Section]:
    by_player = [list(total.values()) for total in players(records)]
    header = ("player", "cards", "tricks on lead", "as declarer", "in defence")
    by_board: list[tuple[Any, ...]] = [
        (str(r["board"]), *(sum(m["imps"] for m in moves([r])) for moves in (_judged, _calls)))
        for r in records
    ]
    by_board = sorted((row for row in by_board if any(row[1:])), key=lambda row: -sum(row[1:]))
    costs = ("cards' IMPs", "calls' IMPs")
    cards = [card for card in _judged(records) if card["tricks"]]
    calls = [call for call in _calls(records) if call["imps"]]
    tables = [
        Table(
            "What each player's cards and calls cost", (*header, *costs), by_player, printed=True
        ),
        *_worst_first("boards", ("board", *costs), by_board),
        *_costliest("cards", cards, ("board", "contract", "trick", "player", "card", "tricks")),
        *_costliest("calls", calls, ("board", "after", "player", "call")),
    ]
    return [table for table in tables if table.rows]


def _costliest(name: str, moves: list[Record], keys: Sequence[str]) -> list[Table]:
    moves.sort(key=lambda move: (-move["imps"], -move.get("tricks", 0)))
    rows = [
        [*(move[key] for key in keys), move["imps"], " ".join(move["better"])] for move in moves
    ]
    return _worst_first(name, (*keys, "IMPs", "better"), rows)


def _worst_first(name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Table]:
    return [
        Table(f"The costliest {name}", header, rows[:_PRINTED_ROWS], printed=True),
        Table(f"The other costly {name}", header, rows[_PRINTED_ROWS:]),
    ]


def _calls(records: Sequence[Record]) -> list[Record]:
    return [
        call | {"board": str(record["board"]), "after": " ".join(made["auction"].split()[:turn])}
        for record in records
        if (made := record["file"])
        for turn, call in enumerate(made["calls"])
        if "imps" in call
    ]


def _judged(records: Sequence[Record]) -> list[Record]:
    return [
        card | {"board": str(record["board"]), "contract": played["contract"]}
        for record in records
        if (played := record.get("played"))
        for card in played["cards"]
        if card["tricks"] is not None
    ]
