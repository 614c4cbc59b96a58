"""What each call of an auction cost, against bidding with all four hands in view."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .laws.auction import BIDS, CALLS, HEIGHT, PASS, STRAINS, Auction, Contract
from .scoring import imps, ns_score_contract

Tricks: TypeAlias = Mapping[str, Sequence[int]]
"""Double dummy, by strain and then by the declarer's seat."""
_Named: TypeAlias = frozenset[tuple[str, int]]
"""Strains, each with a seat that was the first of its side to bid it."""


class CallCost(NamedTuple):
    call: str
    seat: int
    imps: int
    better: Sequence[str] = ()  # calls that would have cost nothing; of the bids, the highest


class Par:
    """North-South's score when everyone goes on from an auction knowing the tricks."""

    def __init__(self, tricks: Tricks, vulnerability: str) -> None:
        self._tricks, self._vulnerability = tricks, vulnerability
        self._solver = functools.cache(self._new_solver)

    def after(self, auction: Auction) -> int:
        first: dict[tuple[str, int], int] = {}
        for turn, call in enumerate(auction.calls):
            if call in HEIGHT:
                first.setdefault((call[1:], auction.seat(turn) % 2), auction.seat(turn))
        tricks = self._tricks
        named = {
            (s, seat) for (s, _), seat in first.items() if tricks[s][seat] != tricks[s][seat ^ 2]
        }
        passes = next((n for n, c in enumerate(reversed(auction.calls)) if c != PASS), None)
        passes = len(auction.calls) if passes is None else passes
        return self._solver(frozenset(named))(auction.contract, auction.to_call, passes)

    def _new_solver(self, named: _Named) -> Callable[[Contract | None, int, int], int]:
        @functools.cache
        def bidding(seat: int, lowest: int) -> int:
            """The best that `seat` can do by a bid of this height or more."""
            strain = STRAINS[lowest % 5]
            declarer = seat ^ 2 if (strain, seat ^ 2) in named else seat
            score = value(Contract(lowest // 5 + 1, strain, "", declarer), (seat + 1) % 4, 0)
            higher = [bidding(seat, lowest + 1)] if lowest + 1 < len(BIDS) else []
            return (min if seat % 2 else max)([score, *higher])

        @functools.cache
        def value(contract: Contract | None, seat: int, passes: int) -> int:
            if passes == (3 if contract else 4):
                taken = self._tricks[contract.strain][contract.declarer] if contract else 0
                return ns_score_contract(contract, taken, self._vulnerability)
            scores = [value(contract, (seat + 1) % 4, passes + 1)]
            if (lowest := HEIGHT[contract.bid] + 1 if contract else 0) < len(BIDS):
                scores.append(bidding(seat, lowest))
            if contract and contract.penalty == "X" * (contract.declarer % 2 == seat % 2):
                doubled = contract._replace(penalty=contract.penalty + "X")
                scores.append(value(doubled, (seat + 1) % 4, 0))
            return (min if seat % 2 else max)(scores)

        for lowest in reversed(range(len(BIDS))):  # from the top, so that no recursion is deep
            for seat in range(4):
                bidding(seat, lowest)
        return value


def call_costs(auction: Auction, tricks: Tricks) -> list[CallCost]:
    par, costs = Par(tricks, auction.vulnerability), []
    for turn, made in enumerate(auction.calls):
        before, seat = auction.before(turn), auction.seat(turn)
        sign = -1 if seat % 2 else 1
        scores = {
            call: sign * par.after(before.then(call)) for call in CALLS if before.allows(call)
        }
        best = max(scores.values())
        cost = imps(best - scores[made])
        better = [call for call, score in scores.items() if cost and score == best]
        lower_bids = [call for call in better if call in HEIGHT][:-1]
        costs.append(CallCost(made, seat, cost, [c for c in better if c not in lower_bids]))
    return costs
