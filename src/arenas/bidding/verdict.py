"""The decision table: from plain and perfect-defence results to a verdict and its reasons."""

import math
from collections.abc import Mapping

from ...runs.result import Metric, Verdict
from ..stats import intervals
from .scales import IMPS, Scale

FEWEST_DIVERGENT = 30
_USUAL_DEVIATION = 7  # of a divergent board, in IMPs
_POWER = 2.8  # standard errors at which a 95% interval clears 0 four times in five

_TABLE: dict[tuple[str, str], Verdict] = {
    ("win", "win"): Verdict.SHIP,
    ("wash", "win"): Verdict.SHIP_ONE_SIDED,
    ("win", "wash"): Verdict.DOUBLING_ARTIFACT,
    ("win", "loss"): Verdict.DOUBLING_ARTIFACT,
    ("loss", "win"): Verdict.PD_ARTIFACT,
    ("loss", "wash"): Verdict.LOSS,
    ("loss", "loss"): Verdict.LOSS,
    ("wash", "loss"): Verdict.LOSS,
    ("wash", "wash"): Verdict.NO_EVIDENCE,
}
_ADVICE = {
    Verdict.SHIP: "Make it the default.",
    Verdict.SHIP_ONE_SIDED: "It costs nothing and pays against good doublers: make it the default.",
    Verdict.SHIP_ADDITIVE: "It uses an idle call, and both intervals rule out a loss of {harm} a "
    "divergent board: make it the default, for a worth that double dummy cannot see.",
    Verdict.DOUBLING_ARTIFACT: "The gain rests on failing contracts that went undoubled: do not "
    "ship it on this run.",
    Verdict.PD_ARTIFACT: "Its only gain is from doubles that were never made: do not ship it.",
    Verdict.LOSS: "Keep it opt-in, and look through the worst boards for a gap before dropping it.",
}


def judge(
    metrics: Mapping[str, Metric], additive: bool, scale: Scale = IMPS
) -> tuple[Verdict, list[str]]:
    """The verdict, and the sentences that explain it."""
    plain, pd = (metrics[f"{name}_per_divergent"] for name in scale.swings)
    divergent, boards = plain.n or 0, metrics[scale.plain].n or 0
    if divergent < FEWEST_DIVERGENT:
        few = f"{divergent} of {boards:,} deals diverged, and a verdict takes {FEWEST_DIVERGENT}."
        return Verdict.NO_EVIDENCE, [few, *_to_settle(plain, boards, scale)]
    results = (intervals.verdict(plain), intervals.verdict(pd))
    verdict = _TABLE[results]
    harmless = all((m.ci95[0] if m.ci95 else m.value or 0) > -scale.imp for m in (plain, pd))
    if verdict == Verdict.NO_EVIDENCE and additive and harmless:
        verdict = Verdict.SHIP_ADDITIVE
    found = "Plain scoring is a {}, and perfect defence a {}.".format(*results)
    if verdict == Verdict.NO_EVIDENCE:
        return verdict, [found, *_to_settle(plain, boards, scale)]
    harm = "1 IMP" if scale == IMPS else f"{scale.imp} {scale.unit}"
    return verdict, [f"{found} {_ADVICE[verdict].format(harm=harm)}"]


def _to_settle(plain: Metric, boards: int, scale: Scale) -> list[str]:
    if not plain.n:
        return ["With no divergent board there is no telling how many boards would settle it."]
    deviation = _USUAL_DEVIATION * scale.imp
    if measured := plain.n >= FEWEST_DIVERGENT and plain.ci95:
        deviation = (measured[1] - measured[0]) / (2 * intervals.Z95) * math.sqrt(plain.n)

    def boards_for(error: float) -> int:
        count = max((deviation / error) ** 2, FEWEST_DIVERGENT) * boards / (plain.n or 1)
        return int(float(f"{count:.2g}"))

    notes = []
    if measured and plain.value:
        count = boards_for(abs(plain.value) / _POWER)
        notes.append(
            f"If the plain edge seen here is real, about {count:,} boards would settle it."
        )
    if (count := boards_for(scale.imp / 2 / intervals.Z95)) > boards:
        margin = f"±{scale.imp / 2:g} {scale.unit}"
        notes.append(f"About {count:,} boards would give {margin} a divergent board.")
    return notes or ["There is no edge left to settle."]
