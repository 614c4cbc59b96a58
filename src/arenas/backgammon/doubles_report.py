"""The doubles arena's records as arrays, figures and drawings. Shapes: T turns, G games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engines.backgammon.formats.xgid import xgid
from ...engines.backgammon.game import BACKGAMMON
from ...runs.result import Histogram, Metric, Picture, Result, Section, Table
from ..match.counts import ROLES, summed
from ..stats.intervals import mean, rate, ratio

SCORER = "concession/2"
_TERMS = (
    "A double is four checker moves. The joint arm chooses all four together. The greedy arm "
    "chooses the two that look best, and then two more. The concession is what that costs: the "
    "judge's equity after the joint play less that after the greedy play, in points."
)
_WORST = 5
_QUANTILES = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)


@dataclass(frozen=True, eq=False)
class DoublesTurns:
    """Every turn of the net, in the order of play."""

    game: np.ndarray  # int64 [T]
    two_step: np.ndarray  # bool [T]: OpenSpiel asks for two decisions
    disagreed: np.ndarray  # bool [T]: the arms' final boards differ
    concession: np.ndarray  # float64 [T]: points after the joint arm less after the greedy arm
    concession_0ply: np.ndarray  # float64 [T]: the same by the 0-ply judge
    n_paths: np.ndarray  # int64 [T]: OpenSpiel's action sequences; 0 on a one-step turn
    points: np.ndarray  # float64 [G]: what the net won; 0 in a capped game
    capped: np.ndarray  # bool [G]: the game reached `max_moves`
    seed: int | None = None

    @classmethod
    def of(cls, records: Sequence[dict[str, Any]], seed: int | None = None) -> "DoublesTurns":
        lengths = [len(record["n_paths"]) for record in records]
        n_paths = np.array([paths for record in records for paths in record["n_paths"]], np.int64)
        disagreed, concessions = np.zeros(len(n_paths), bool), np.zeros((2, len(n_paths)))
        for first, record in zip(np.cumsum(lengths) - lengths, records, strict=True):
            for found in record["disagreements"]:
                disagreed[first + found["turn"]] = True
                concessions[:, first + found["turn"]] = (
                    found["concession"],
                    found["concession_0ply"],
                )
        return cls(
            game=np.repeat(np.arange(len(records)), lengths),
            two_step=n_paths > 0,
            disagreed=disagreed,
            concession=concessions[0],
            concession_0ply=concessions[1],
            n_paths=n_paths,
            points=np.array([record["points"] for record in records], np.float64),
            capped=np.array([record["capped"] for record in records], bool),
            seed=seed,
        )

    def metrics(self) -> dict[str, Metric]:
        """The arena's figures. A game's turns are not independent, so the game is the unit."""

        def by_game(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(self.game, values, minlength=len(self.points))

        turns, two_steps = by_game(None), by_game(self.two_step)
        conceded, conceded_0ply = by_game(self.concession), by_game(self.concession_0ply)
        controls = int((self.disagreed & ~self.two_step).sum())
        return {
            "concession_per_game": mean(conceded),
            "concession_per_two_step_turn": ratio(conceded, two_steps),
            "concession_0ply_per_game": mean(conceded_0ply),
            "concession_0ply_per_two_step_turn": ratio(conceded_0ply, two_steps),
            "two_step_rate": rate(two_steps, turns),
            "disagreement_rate": rate(by_game(self.disagreed & self.two_step), two_steps),
            "control_disagreements": Metric(controls, n=len(self.points)),
            "capped_games": Metric(int(self.capped.sum()), n=len(self.points)),
            "ppg": mean(self.points),
        }


def doubles_result(title: str, records: Sequence[dict[str, Any]]) -> Result:
    turns = DoublesTurns.of(records)
    result = Result(title, turns.metrics(), scorer=SCORER, sections=_distribution(turns))
    for role, name in zip(ROLES, ("bg_net", "gnubg"), strict=True):
        counts = summed(record["engines"][role] for record in records)
        result.engines[role] = {"name": name, **counts}
    result.details = {
        "turns": len(turns.game),
        "two_step_turns": int(turns.two_step.sum()),
        "disagreements": int((turns.disagreed & turns.two_step).sum()),
    }
    result.failure = control_fault(records)
    if result.failure:
        result.warnings.append(result.failure)
    result.notes += [
        _TERMS,
        "Of the net's {turns:,} turns {two_step_turns:,} took two steps, and the arms disagreed "
        "on {disagreements:,} of those.".format(**result.details),
    ]
    if capped := int(turns.capped.sum()):
        result.warnings.append(f"{capped:,} games reached max_moves and score 0")
    found = [(record["index"], one) for record in records for one in record["disagreements"]]
    for game, one in sorted(found, key=lambda pair: -pair[1]["concession"])[:_WORST]:
        result.sections.append(_picture(game, one))
    return result


def control_fault(records: Sequence[dict[str, Any]]) -> str | None:
    """A message if the arms differ on a one-step turn, where both must make the same choice."""
    faults = [
        one
        for record in records
        for one in record["disagreements"]
        if not record["n_paths"][one["turn"]]
    ]
    if not faults:
        return None
    return (
        "harness fault: the arms disagree on {count:,} one-step turns, so the concessions mean "
        "nothing; the first is {position} (joint {joint}, greedy {greedy})"
    ).format(count=len(faults), **faults[0])


def _picture(game: int, disagreement: dict[str, Any]) -> Picture:
    position = BACKGAMMON.parse(disagreement["position"])
    joint, greedy = disagreement["joint"], disagreement["greedy"]
    caption = f"Green is joint: {joint}. Red is greedy: {greedy}."
    if "equities" in disagreement:  # older records have only their difference
        caption += " The judge's equities are {:+.3f} and {:+.3f}.".format(
            *disagreement["equities"]
        )
    title = f"Conceded {disagreement['concession']:.3f} in game {game}: {disagreement['position']}"
    return Picture(title, BACKGAMMON.picture(position, [joint, greedy]), caption, xgid(position))


def _distribution(turns: DoublesTurns) -> list[Section]:
    if not turns.disagreed.any():
        return []
    judges = {"judge": turns.concession, "0-ply judge": turns.concession_0ply}
    rows = [
        (name, *np.quantile(values[turns.disagreed], _QUANTILES).tolist())
        for name, values in judges.items()
    ]
    title = "Concession where the arms disagreed"
    return [
        Histogram(
            title,
            "points; below 0 the greedy arm did better",
            judges["judge"][turns.disagreed].tolist(),
        ),
        Table("Its quantiles", ("", *(f"{share:.0%}" for share in _QUANTILES)), rows),
    ]
