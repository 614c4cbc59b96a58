"""Warnings for the ways in which a double-dummy comparison misleads, each when its sign shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from ...runs.result import Metric
from ..stats import intervals
from .comparison import Change
from .first_difference import FirstDifference, grouped
from .scales import IMPS, POINTS, Scale

_FEWEST = 10  # boards in a group from which anything is concluded
_SMALL_EDGE = 0.1  # IMPs a board
_SHARP_IMPS, _SHARP_ERRORS = 2, 3.5  # strict, since the best and worst of many groups are compared


def biases(
    metrics: Mapping[str, Metric],
    differences: Sequence[FirstDifference],
    change: Change,
    *,
    advertise: bool,
    blind: bool,
    scale: Scale = IMPS,
) -> Iterator[str]:
    by_deal = {each.record.copy_of or place: each for place, each in enumerate(differences)}
    differences = list(by_deal.values())
    if change.obstructive and not blind:
        yield (
            "the knob is obstructive: double dummy charges its overbids in full and sees nothing "
            "of what it hides or of the lead that it directs, so try scorer=single_dummy "
            "before you hold a loss against it"
        )
    divergent = [difference for difference in differences if difference.record.divergent]
    if not blind and 2 * (count := sum(map(_declarer_only, divergent))) > len(divergent):
        yield (
            f"{count:,} of {len(divergent):,} divergent boards differ in the declarer only, and "
            "double dummy sees little of the gain from putting the right hand on play: try "
            "scorer=single_dummy"
        )
    yield from _missing_continuations(divergent, change, scale)
    if change.knobs:
        yield from _loose_trigger(differences, scale)
    if not advertise:
        yield "advertise=false: opponents who cannot read a convention cannot punish it"
    for swing, points in zip(scale.swings, POINTS.swings, strict=True):
        if (metrics[swing].value or 0) * (metrics[points].value or 0) < 0:
            yield (
                f"{points} and {swing} disagree in sign: frequent small swings go one "
                "way, and rare large ones the other"
            )
    if "kept_rate" in metrics and (kept := metrics["kept_rate"].value or 0) < 1:
        yield (
            f"the filter kept {kept:.2%} of the deals, which inflates "
            f"{scale.unit} a board: quote {scale.plain}_unfiltered, or {scale.plain}_per_divergent"
        )
    edge = metrics.get(f"{scale.plain}_unfiltered", metrics[scale.plain]).value or 0
    unclear = all(intervals.verdict(metrics[f"{n}_per_fired"]) == "wash" for n in scale.swings)
    if divergent and abs(edge) < (small := _SMALL_EDGE * scale.imp) and unclear:
        yield (
            f"an edge under {small:g} {scale.unit} a board, with no interval clear of 0 for fired "
            "boards, is noise"
        )


def _declarer_only(difference: FirstDifference) -> bool:
    first, second = (table.contract for table in difference.record.tables)
    return bool(first != second and first[:-1] == second[:-1])


def _missing_continuations(
    divergent: Sequence[FirstDifference], change: Change, scale: Scale
) -> Iterator[str]:
    for arm, sign in ((0, 1), (1, -1)):  # whichever arm has the knob on
        answered = partial(FirstDifference.floor_answered, arm=arm, knobs=change.knobs)
        groups = grouped(divergent, answered)
        floored, agreed = (sign * _swings(groups[key], scale) for key in (True, False))
        if len(floored) < _FEWEST or floored.mean() >= 0:
            continue
        if intervals.verdict(intervals.mean(floored, outlier=scale.large)) == "loss" or (
            len(agreed) >= _FEWEST and _errors_apart(agreed, floored) > 2
        ):
            yield (
                f"the knob loses {-floored.mean():.1f} {scale.unit} a board on the "
                f"{len(floored):,} divergent boards where the floor answered its call: "
                "continuations may be missing"
            )


def _loose_trigger(differences: Sequence[FirstDifference], scale: Scale) -> Iterator[str]:
    groups = grouped(differences, lambda f: f"{f.context}: {f.arms[0][f.turn].call}")
    sizeable = {
        key: _swings(each, scale) for key, each in groups.items() if len(each) >= 2 * _FEWEST
    }
    ranked = sorted(sizeable, key=lambda key: sizeable[key].mean())
    if len(ranked) > 1:
        low, high = sizeable[ranked[0]], sizeable[ranked[-1]]
        is_sharp = high.mean() - low.mean() >= _SHARP_IMPS * scale.imp
        if is_sharp and _errors_apart(high, low) >= _SHARP_ERRORS:
            yield (
                f"{scale.unit} a fired board differ sharply by auction, from {low.mean():+.1f} for "
                f'"{ranked[0]}" to {high.mean():+.1f} for "{ranked[-1]}": the trigger may fire '
                "outside the hands that it is meant for"
            )


def _swings(differences: Sequence[FirstDifference], scale: Scale) -> np.ndarray:
    return np.array([difference.record.swings[scale.plain] for difference in differences])


def _errors_apart(high: np.ndarray, low: np.ndarray) -> float:
    error = math.sqrt(high.var(ddof=1) / len(high) + low.var(ddof=1) / len(low))
    return float((high.mean() - low.mean()) / max(error, 1e-9))
