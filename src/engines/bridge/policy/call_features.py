"""The policy network's inputs: one row for a cell and a call that a hand of that cell might make.

The public inputs come first, and are the same for all the rows of a call. Suits appear by their
part in the auction and never by name, so what is learnt about one auction carries over to others.
"""

import numpy as np

from ..hand_sets.reading import HIGH, LOW, MAX, MEAN, POINTS, VARIANCE
from ..hand_sets.valuation import needed
from ..laws.auction import DOUBLE, GAME_LEVEL, HEIGHT, PASS, STRAINS_FROM_SPADES
from ..laws.cards import MAJORS, SUITS
from ..rulebook.facts import LHO, ME, PARTNER, RHO
from ..rulebook.position import Force, Position
from .alternatives import Choice
from .hand_features import CHOICE, HAND_RANGES, write_hand_features
from .networks import Ranges, ScaledFeatures


def _flags(names: str) -> Ranges:
    return dict.fromkeys(names.split(), (0, 1.5))


def _prefixed(prefix: str, ranges: Ranges) -> Ranges:
    return {f"{prefix}_{name}": span for name, span in ranges.items()}


_PLAYERS = ("my", "lho", "partner", "rho")
_STRAIN = _flags("notrump major") | dict.fromkeys(("my_low", "partner_low", "partner_high"), (0, 7))
_STRAIN |= {f"{player}_mean": (0, 7) for player in _PLAYERS[1:]}
_POSITION = _flags("we_vulnerable they_vulnerable ours doubled in_game their_game last_chance")
_POSITION |= _flags("game_forced forced needs_stopper i_acted partner_acted lho_acted rho_acted")
_POSITION |= _flags("partner_passed rho_passed partner_closed partner_doubled they_forced")
_POSITION |= {"height": (0, 28), "calls": (0, 16), "partner_max": (5, 30), "partner_width": (0, 5)}
_POSITION |= {f"{who}_hcp_{part}": (0, 22) for who in _PLAYERS for part in ("low", "high", "mean")}
_POSITION |= _prefixed("contract", _STRAIN)
_CALL = _flags("pass double bid ends we_declare penalty game slam grand declarer_vulnerable")
_CALL |= _flags("new_strain closes forces alerted has_rule invites ruled ruled_by_floor")
_CALL |= {"level": (1, 7), "jump": (0, 3), "below_game": (0, 4)}
_CALL |= {f"shows_hcp_{part}": (0, 22) for part in ("low", "high", "mean")} | _STRAIN

PUBLIC_INPUTS = ScaledFeatures("public", _POSITION | _prefixed("call", _CALL))
_HAND_INPUTS = ScaledFeatures("hand", HAND_RANGES)
_HAND_SCALE = _HAND_INPUTS.low.astype(np.float32), _HAND_INPUTS.factor.astype(np.float32)
CALL_INPUTS = ScaledFeatures("calls", _POSITION | _prefixed("call", _CALL) | HAND_RANGES)


class CallFeatures:
    """The inputs for the choices of one position."""

    def __init__(self, p: Position, choices: list[Choice]) -> None:
        figures = p.figures.tolist()
        of_position = _position_values(p, figures)
        described = [_call_values(p, figures, choice) for choice in choices]
        values = np.array([of_position + of_call for of_call, _ in described], np.float32)
        self.public = PUBLIC_INPUTS.encode(values)
        """[choice, feature]"""
        records = np.array([record for _, record in described], CHOICE)
        self._given = p.figures, p.facts.strain_number, p.facts.their_suit_bits, records

    def of_hands(self, rows: np.ndarray) -> np.ndarray:
        """[row, feature] the others, for [row, 3] a choice's index, a shape's, and the points."""
        values = np.empty((len(rows), len(HAND_RANGES)), np.float32)
        write_hand_features(*self._given, *_HAND_SCALE, rows, values)
        return values

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """[row, feature] all the inputs, as bytes."""
        return np.hstack([self.public[rows[:, 0]], self.of_hands(rows).astype(np.uint8)])


def _strain_values(figures: list, strain: str) -> list[float]:
    if strain == "NT":
        return [1.0] + [0.0] * (len(_STRAIN) - 1)
    suit = [player[1 + SUITS.index(strain)] for player in figures]
    lengths = suit[ME][LOW], suit[PARTNER][LOW], suit[PARTNER][HIGH]
    return [0, strain in MAJORS, *lengths, *(suit[player][MEAN] for player in (LHO, PARTNER, RHO))]


def _position_values(p: Position, figures: list) -> list[float]:
    assert p.contract is not None
    level, strain, penalty, _ = p.contract
    partners = figures[PARTNER][POINTS]
    return [
        *(p.vulnerable, p.auction.vulnerable(p.auction.to_call + 1), p.ours, bool(penalty)),
        *(p.in_game, not p.ours and level >= GAME_LEVEL[strain], p.last_chance),
        *(p.game_forced, p.forced, p.facts.needs_stopper),
        *(p.acted(4), p.acted(2), p.acted(3), p.acted(1)),
        *(p.said(2).call == PASS, p.said(1).call == PASS),
        *(p.said(2).force == Force.CLOSE, p.said(2).call == DOUBLE, p.said(1).force > Force.NONE),
        *(HEIGHT[p.contract.bid], len(p.calls), partners[MAX], abs(partners[VARIANCE]) ** 0.5),
        *(player[POINTS][part] for player in figures for part in (LOW, HIGH, MEAN)),
        *_strain_values(figures, strain),
    ]


def _call_values(p: Position, figures: list, choice: Choice) -> tuple[list[float], tuple]:
    """The call's own public inputs, and its `CHOICE`."""
    (call, name, force, alert), shown = choice.meaning, choice.shown
    after = p.auction.then(call)
    assert after.contract is not None
    level, strain, penalty, declarer = after.contract
    is_bid, ours = call in HEIGHT, declarer % 2 == p.auction.to_call % 2
    values = [
        *(call == PASS, call == DOUBLE, is_bid, after.is_over, ours, bool(penalty)),
        *(level >= GAME_LEVEL[strain], level >= 6, level == 7, after.vulnerable(declarer)),
        is_bid and all(earlier[1:] != strain for earlier in p.calls[-2::-2]),
        *(force == Force.CLOSE, force > Force.NONE, bool(alert), bool(name)),
        *(name.startswith("invites"), choice.ruled, choice.by_floor),
        *(level, level - p.level(strain) if is_bid else 0, GAME_LEVEL[strain] - level),
        *(shown.hcp.low, shown.hcp.high, shown.hcp.mean),
        *_strain_values(figures, strain),
    ]
    needs = needed(level, strain), needed(GAME_LEVEL[strain], strain)
    number = STRAINS_FROM_SPADES.index(strain)
    return values, (number, level, ours, *needs, shown.figures[:5, MEAN], shown.cells)
