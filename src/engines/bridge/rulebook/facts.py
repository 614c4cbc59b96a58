"""The plain facts of a position, found by compiled code from its calls and readings.

There a call goes by its place in `CALLS`, and strains run from spades, with no-trump last.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, subroutine
from ..hand_sets.reading import HIGH, LOW, POINTS
from ..laws import auction
from ..laws.cards import SUITS
from .meanings import Force, Meaning, call_of, force_of, is_alerted

PASS, DOUBLE, REDOUBLE, ONE_CLUB = map(int64, range(4))
CALL_COUNT = len(auction.CALLS)
ME, LHO, PARTNER, RHO = range(4)
"""The order of the four players' figures."""

_STRAINS = auction.STRAINS_FROM_SPADES
STRAIN_OF = np.array([_STRAINS.index(c[1:]) if c in auction.HEIGHT else -1 for c in auction.CALLS])
LEVEL_OF = np.array([int(call[0]) if call in auction.HEIGHT else 0 for call in auction.CALLS])
_IS_GAME = (LEVEL_OF > 0) & (np.array([4, 4, 5, 5, 3])[STRAIN_OF] <= LEVEL_OF)
_CLOSE, _ROUND, _GAME = map(int, (Force.CLOSE, Force.ROUND, Force.GAME))
_NOTHING_SAID = Meaning().code()
_SUIT_SETS = [tuple(s for i, s in enumerate(SUITS) if bits >> i & 1) for bits in range(16)]


class Facts(NamedTuple):
    """From the caller's point of view. A yes or no is 1 or 0."""

    level: int  # of the contract; 0 while nobody has bid
    strain_number: int
    doubled: int
    ours: int
    in_game: int  # the contract is ours, and is game or more
    legal: int  # bits by call
    calls: int  # from the opening bid on, counted up to five
    last_chance: int  # a pass would end the auction
    vulnerable: int
    game_forced: int  # our side has forced to game and has not yet bid one
    forced: int  # a pass would leave partner in a forcing or artificial call, or short of that game
    closed: int  # partner has placed the contract, and nobody has bid since
    partner_acted: int  # has done anything but pass
    partner_alerted: int
    partner_doubled: int  # with the last call
    acted: int
    just_doubled: int  # the caller's last call was a double
    their_suit_bits: int  # the suits that an opponent has shown and we have not
    needs_stopper: int  # they have a suit, and partner has not bid no-trump over it
    their_hcp: int  # the opponents' `low` points, added up
    low_hcp: int  # the caller's own range
    high_hcp: int

    @property
    def strain(self) -> str:
        return _STRAINS[self.strain_number]

    @property
    def their_suits(self) -> tuple[str, ...]:
        return _SUIT_SETS[self.their_suit_bits]


FACTS = np.dtype([(name, np.int64) for name in Facts._fields])


@subroutine
def last_bid(said: np.ndarray) -> tuple[int, int]:
    """The turn of the last bid among some codes, or -1, and how often it has been doubled."""
    doubles = 0
    for turn in range(len(said) - 1, -1, -1):
        if call_of(said[turn]) >= ONE_CLUB:
            return turn, doubles
        doubles += call_of(said[turn]) != PASS
    return -1, 0


@inline
def _said(said: np.ndarray, turns_ago: int) -> int:
    return said[len(said) - turns_ago] if turns_ago <= len(said) else _NOTHING_SAID


@subroutine
def _contract_facts(said: np.ndarray, f: Record) -> None:
    turn, doubles = last_bid(said)
    call = call_of(said[turn]) if turn >= 0 else REDOUBLE
    f.level, f.strain_number, f.doubled = LEVEL_OF[call], STRAIN_OF[call], doubles > 0
    f.ours = turn >= 0 and (len(said) - turn) % 2 == 0
    f.in_game = f.ours and _IS_GAME[call]
    f.legal = (1 << CALL_COUNT) - (2 << call) | 1 << PASS
    if turn >= 0 and doubles == f.ours:
        f.legal |= 1 << (REDOUBLE if f.ours else DOUBLE)


@subroutine
def _their_suits(said: np.ndarray, figures: np.ndarray, f: Record) -> None:
    named, bits = 0, 0
    for turn in range(len(said) - 1, -1, -2):
        if call_of(said[turn]) >= ONE_CLUB:
            named |= 1 << STRAIN_OF[call_of(said[turn])]
    for suit in range(4):
        held = max(figures[LHO, 1 + suit, LOW], figures[RHO, 1 + suit, LOW])
        ours = max(figures[ME, 1 + suit, LOW], figures[PARTNER, 1 + suit, LOW])
        if held >= (3 if named >> suit & 1 else 5) and ours <= max(held, 4.0):
            bits |= 1 << suit
    f.their_suit_bits, f.needs_stopper = bits, bits != 0
    for turns_ago in range(1, len(said) + 1):
        code = said[len(said) - turns_ago]
        strain = STRAIN_OF[call_of(code)]
        if turns_ago % 4 == 2 and strain == 4 and not is_alerted(code):
            f.needs_stopper = False
        if turns_ago % 2 and strain >= 0 and bits >> strain & 1:
            break


@subroutine
def write_facts(said: np.ndarray, figures: np.ndarray, vulnerable: bool, f: Record) -> None:
    """From the code of each call so far, and the figures of the four readings."""
    _contract_facts(said, f)
    _their_suits(said, figures, f)
    calls, acted, forces_game, bid_game = 0, 0, False, False
    for turn in range(len(said)):
        call, turns_ago = call_of(said[turn]), len(said) - turn
        if call != PASS:
            calls = max(calls, turns_ago)
            acted |= 1 << turns_ago % 4
        if turns_ago % 2 == 0:
            forces_game |= force_of(said[turn]) == _GAME
            bid_game |= _IS_GAME[call]
    partners, rhos = _said(said, int64(2)), _said(said, int64(1))
    f.calls, f.vulnerable = min(calls, 5), vulnerable
    f.last_chance = calls > 0 and call_of(partners) == PASS and call_of(rhos) == PASS
    f.acted, f.partner_acted, f.partner_alerted = acted & 1, acted >> 2 & 1, is_alerted(partners)
    f.partner_doubled = call_of(partners) == DOUBLE
    f.just_doubled = call_of(_said(said, int64(4))) == DOUBLE
    f.game_forced = forces_game and not bid_game
    stands = call_of(rhos) < ONE_CLUB
    f.closed = stands and force_of(partners) == _CLOSE
    must_answer = stands and (force_of(partners) >= _ROUND or is_alerted(partners))
    f.forced = must_answer or (f.game_forced and (f.ours or (f.last_chance and not f.doubled)))
    f.their_hcp = figures[LHO, POINTS, LOW] + figures[RHO, POINTS, LOW]
    f.low_hcp, f.high_hcp = figures[ME, POINTS, LOW], figures[ME, POINTS, HIGH]


@kernel
def find_facts(said: np.ndarray, figures: np.ndarray, vulnerable: bool, out: np.ndarray) -> None:
    write_facts(said, figures, vulnerable, out[0])
