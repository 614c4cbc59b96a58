"""Duplicate scoring. Every score is for North-South, and `tricks` are the declarer's."""

from bisect import bisect_right

from .laws.auction import DOUBLE, Contract
from .laws.cards import is_vulnerable

SCORER_VERSION = 1
"""Raised whenever the same auctions on the same deal could get another score."""

_IMP_STEPS = (
    *(20, 50, 90, 130, 170, 220, 270, 320, 370, 430, 500, 600),
    *(750, 900, 1100, 1300, 1500, 1750, 2000, 2250, 2500, 3000, 3500, 4000),
)


def imps(points: int) -> int:
    """A difference in points on the IMP scale, keeping its sign."""
    steps = bisect_right(_IMP_STEPS, abs(points))
    return steps if points >= 0 else -steps


def matchpoints(points: int) -> int:
    """A difference in points as a percentage over average: +50 for a top, and -50 for a bottom."""
    return 50 * ((points > 0) - (points < 0))


def ns_score_contract(contract: Contract | None, tricks: int, vulnerability: str) -> int:
    """Plain scoring: the penalty is the one on the table. A pass-out is 0."""
    if contract is None:
        return 0
    vulnerable = is_vulnerable(vulnerability, contract.declarer)
    extra = tricks - contract.level - 6
    if extra >= 0:
        score = _made(contract, extra, vulnerable)
    else:
        score = -_undertricks(-extra, len(contract.penalty), vulnerable)
    return -score if contract.declarer % 2 else score


def ns_score_pd(contract: Contract | None, tricks: int, vulnerability: str) -> int:
    """Perfect defence: as plain, but an undoubled contract that fails is doubled."""
    if contract and not contract.penalty and tricks < contract.level + 6:
        contract = contract._replace(penalty=DOUBLE)
    return ns_score_contract(contract, tricks, vulnerability)


def ns_score_bid(contract: Contract | None, tricks: int, vulnerability: str) -> int:
    """The price of a bid: doubled if it fails, undoubled if it makes, whatever the table did."""
    return ns_score_pd(contract._replace(penalty="") if contract else None, tricks, vulnerability)


def _made(contract: Contract, overtricks: int, vulnerable: bool) -> int:
    doubles = len(contract.penalty)
    a_trick = 20 if contract.strain in ("C", "D") else 30
    trick_score = (a_trick * contract.level + 10 * (contract.strain == "NT")) * 2**doubles
    game = (300, 500)[vulnerable] if trick_score >= 100 else 50
    slam = {6: (500, 750), 7: (1000, 1500)}.get(contract.level, (0, 0))[vulnerable]
    an_overtrick = (100, 200)[vulnerable] * doubles if doubles else a_trick
    return trick_score + game + slam + 50 * doubles + overtricks * an_overtrick


def _undertricks(down: int, doubles: int, vulnerable: bool) -> int:
    if not doubles:
        return down * (50, 100)[vulnerable]
    if vulnerable:
        return doubles * (300 * down - 100)
    return doubles * (200 * down - 100 + 100 * max(down - 3, 0))
