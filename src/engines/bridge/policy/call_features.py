"""The policy network's inputs: one row for a hand and a call that it might make.

Everything is the caller's own hand or public. Suits appear by their part in the auction and never
by name, so what is learnt about one auction carries over to those like it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..hand_sets.reading import Reading
from ..hand_sets.valuation import needed
from ..laws.auction import DOUBLE, GAME_LEVEL, HEIGHT, PASS, STRAINS_FROM_SPADES
from ..pair import FLOOR, Decision
from ..rulebook.position import Force, Meaning, Position
from .hand_view import HIGH, LOW, MEAN, NOTRUMP, HandView
from .holdings import HAS, HCP, LOSERS, STOPS
from .networks import Ranges, ScaledFeatures


def _flags(names: str) -> Ranges:
    return dict.fromkeys(names.split(), (0, 1.5))


_POSITION = _flags("we_vulnerable they_vulnerable ours doubled in_game last_chance game_forced")
_POSITION |= _flags("forced i_acted partner_acted lho_acted rho_acted")
_POSITION |= _flags("partner_passed rho_passed partner_closed partner_doubled")
_POSITION |= {"height": (0, 28), "calls": (0, 16)} | {
    f"{seat}_hcp_{figure}": (0, 22)
    for seat in ("my", "lho", "partner", "rho")
    for figure in ("low", "high", "mean")
}
_HAND: Ranges = {"hcp": (0, 24), "our_hcp": (10, 36), "hcp_unshown": (-8, 8), "losers": (3, 11)}
_HAND |= dict.fromkeys(("aces", "kings", "queens", "jacks", "tens", "shortest"), (0, 4))
_HAND |= {"longest": (4, 9), "second_longest": (2, 6), "second_fit": (5, 10)}
_HAND |= {"working_hcp": (0, 16), "wasted_hcp": (0, 8), "open_suits": (0, 3)}
_SUIT: Ranges = {"length": (0, 8), "hcp": (0, 10), "stopper": (0, 1.5), "trumps": (2, 12)}
_SUIT |= {"points": (12, 38), "major": (0, 1.5), "shown": (0, 7), "partner_low": (0, 7)}
_SUIT |= dict.fromkeys(("lho_mean", "partner_mean", "rho_mean"), (0, 7))
_CALL = _flags("pass double bid ends notrump we_declare penalty game slam grand")
_CALL |= _flags("declarer_vulnerable new_strain closes forces alerted has_rule invites")
_CALL |= {"level": (1, 7), "jump": (0, 3), "below_game": (0, 4)}
_CALL |= {f"shows_hcp_{figure}": (0, 22) for figure in ("low", "high", "mean")}
_FIT: Ranges = {"our_margin": (-8, 8), "their_margin": (-10, 10), "trumps_margin": (-4, 4)}
_FIT |= {"game_margin": (-8, 8), "hcp_surplus": (-7, 7), "length_surplus": (-3, 3)}
_FIT |= _flags("as_shown ruled ruled_by_floor")
CALL_INPUTS = ScaledFeatures(
    "calls",
    _POSITION
    | _HAND
    | {
        f"{role}_suit_{name}": span
        for role in ("our", "their", "call")
        for name, span in _SUIT.items()
    }
    | {f"call_{name}": span for name, span in (_CALL | _FIT).items()},
)


def call_features(
    view: HandView,
    ruled: Sequence[Decision],
    explained: Mapping[str, tuple[Meaning, Reading]],
    pairs: Sequence[tuple[int, str]],
) -> np.ndarray:
    """[pair, feature] for pairs of a hand's index and a call. The position has a contract."""
    places = {call: place for place, call in enumerate(explained)}
    hand = np.array([index for index, _ in pairs])
    call = np.array([places[name] for _, name in pairs])
    described = [_call_values(view.position, *entry) for entry in explained.values()]
    of_call = np.array([values for values, _ in described], float)[call]
    strain, level, ours, need, game_need = np.array([c for _, c in described])[call].T
    strain = strain.astype(int)

    suits = _suit_values(view)
    points, trumps = view.points[hand, strain], suits[hand, strain, list(_SUIT).index("trumps")]
    in_a_suit = strain != NOTRUMP
    their_points = 40 - view.our_hcp[hand] + in_a_suit * 1.5 * (13 - trumps - 7)
    shows = np.array([reading.figures[:5, MEAN] for _, reading in explained.values()])[call]
    suit = np.minimum(strain, NOTRUMP - 1)
    fit = [
        ours * (points - need),
        (1 - ours) * (their_points - need),
        in_a_suit * (np.where(ours, trumps, 13 - trumps) - level - 6),
        ours * (points - game_need),
        view.hcp[hand] - shows[:, 0],
        in_a_suit * (view.lengths[hand, suit] - shows[np.arange(len(pairs)), 1 + suit]),
        [view.hands[index] in explained[name][1] for index, name in pairs],
        [ruled[index].call == name for index, name in pairs],
        [ruled[index].call == name and ruled[index].source == FLOOR for index, name in pairs],
    ]
    our_suit = (view.trumps + np.array([0.3, 0.29, 0.01, 0])).argmax(axis=1)
    their_suit = view.trumps.argmin(axis=1)
    parts = [
        np.tile(_position_values(view), (len(pairs), 1)),
        _hand_values(view)[hand],
        *(suits[hand, role] for role in (our_suit[hand], their_suit[hand], strain)),
        of_call,
        np.transpose(fit),
    ]
    return CALL_INPUTS.encode(np.hstack(parts))


def _position_values(view: HandView) -> list[float]:
    p = view.position
    assert p.contract is not None
    return [
        *(p.vulnerable, p.auction.vulnerable(p.auction.to_call + 1)),
        *(p.ours, bool(p.contract.penalty), p.in_game, p.last_chance, p.game_forced, p.forced),
        *(p.acted(4), p.acted(2), p.acted(3), p.acted(1)),
        *(p.said(2).call == PASS, p.said(1).call == PASS),
        *(p.said(2).force == Force.CLOSE, p.said(2).call == DOUBLE),
        *(HEIGHT[p.contract.bid], len(p.calls)),
        *view.shown[:, 0, [LOW, HIGH, MEAN]].ravel(),
    ]


def _hand_values(view: HandView) -> np.ndarray:
    holdings, partners = view.holdings, view.shown[2, 1:5, MEAN]
    lengths = np.sort(view.lengths, axis=1)
    lesser_honours = HCP[holdings] - 4 * HAS[holdings, 0]
    return np.column_stack(
        [
            *(view.hcp, view.our_hcp, view.hcp - view.shown[0, 0, MEAN]),
            LOSERS[holdings].sum(axis=1),
            HAS[holdings, :5].sum(axis=1),
            *(lengths[:, 0], lengths[:, 3], lengths[:, 2], np.sort(view.trumps, axis=1)[:, 2]),
            (HCP[holdings] * np.clip((view.trumps - 6) / 2, 0, 1)).sum(axis=1),
            (lesser_honours * np.clip((6.5 - view.trumps) / 2, 0, 1)).sum(axis=1),
            ~STOPS[holdings] @ np.clip(4 - partners, 0, 2) / 2,
        ]
    )


def _suit_values(view: HandView) -> np.ndarray:
    """[hand, strain, feature]; no-trump has only its points."""
    values = np.zeros((len(view.hands), 5, len(_SUIT)))
    own = (view.lengths, HCP[view.holdings], STOPS[view.holdings], view.trumps)
    values[:, :4, :4] = np.stack(own, axis=-1)
    values[:, :, 4] = view.points
    values[:, :2, 5] = 1
    values[:, :4, 6:8] = view.shown[[0, 2], 1:5, LOW].T
    values[:, :4, 8:] = view.shown[1:, 1:5, MEAN].T
    return values


def _call_values(p: Position, meaning: Meaning, shown: Reading) -> tuple[list[float], list[float]]:
    """The call's own features, and the facts of the contract that it leaves."""
    call, after = meaning.call, p.auction.then(meaning.call)
    assert after.contract is not None
    level, strain, penalty, declarer = after.contract
    is_bid, ours = call in HEIGHT, declarer % 2 == p.auction.to_call % 2
    values = [
        *(call == PASS, call == DOUBLE, is_bid, after.is_over, strain == "NT", ours, bool(penalty)),
        *(level >= GAME_LEVEL[strain], level >= 6, level == 7, after.vulnerable(declarer)),
        is_bid and all(earlier[1:] != strain for earlier in p.calls[-2::-2]),
        *(meaning.force == Force.CLOSE, meaning.force > Force.NONE, bool(meaning.alert)),
        *(bool(meaning.name), meaning.name.startswith("invites")),
        *(level, level - p.level(strain) if is_bid else 0, GAME_LEVEL[strain] - level),
        *shown.figures[0, [LOW, HIGH, MEAN]],
    ]
    needs = needed(level, strain), needed(GAME_LEVEL[strain], strain)
    return values, [STRAINS_FROM_SPADES.index(strain), level, ours, *needs]
