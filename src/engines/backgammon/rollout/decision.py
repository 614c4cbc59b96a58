"""The rollout of one decision: its candidates, their results so far, and the answer.

Shapes: G games, K candidates.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...interface import Analysis, Choice
from ..cube.payoffs import worth_scale
from ..game import BACKGAMMON, DOUBLE, ROLL, TAKE, Position
from ..search.answers import analysis_of, before_roll
from ..search.cubeful import CubeEquities
from ..search.values import (
    CHANCES,
    CUBEFUL_WIDTH,
    DOUBLED,
    EQUITY,
    NODES,
    VALUE_WIDTH,
    named_chances,
    opposite,
)


class Rollout:
    """The candidates are `moves` if there are dice; else playing on, and a double that is taken."""

    def __init__(self, position: Position, moves: Sequence[Choice], cubeful: bool) -> None:
        self.position, self._moves = position, moves
        played = position if cubeful else replace(position, stakes=None)
        self._stakes = played.stakes
        if position.dice:
            self.starts = [BACKGAMMON.play(played, choice.move) for choice in moves]
        else:
            self.starts = [replace(played, doubled=False, rolling=True)]
            if played.stakes and (played.doubled or played.may_double):
                self.starts.append(replace(played, doubled=True).after_cube_move(TAKE))
        self.running = list(range(len(self.starts)))
        """The candidates that still get games."""
        self._values = [np.empty((0, VALUE_WIDTH)) for _ in self.starts]

    @property
    def games(self) -> int:
        return max(map(len, self._values))

    @property
    def nodes(self) -> int:
        return int(sum(values[:, NODES].sum() for values in self._values))

    def add(self, results: np.ndarray) -> None:
        """Take [G, K, 8] further results of `play_out`, for the `running` candidates."""
        middle, unit = worth_scale(self._stakes, self.starts[0].seat)
        values = results.copy()
        values[..., EQUITY] = (results[..., EQUITY] - middle) / unit
        if self.position.dice:
            values = opposite(values)
        for column, candidate in enumerate(self.running):
            self._values[candidate] = np.vstack([self._values[candidate], values[:, column]])

    def stop_what_is_clear(self, z: float) -> None:
        """End the candidates that are `z` standard errors behind, and all once one is left."""
        if len(self.starts) == 1:
            return
        equities = {candidate: self._values[candidate][:, EQUITY] for candidate in self.running}
        if self.position.dice:
            best = max(equities.values(), key=np.mean)
            close = [one for one, own in equities.items() if not _is_clear(best - own, z)]
            self.running = close if len(close) > 1 else []
            return
        no_double, take = equities.values()
        double = take if take.mean() < 1 else 1
        if _is_clear(take - 1, z) and _is_clear(double - no_double, z):
            self.running = []

    def analysis(self, top: int) -> Analysis:
        means = [values.mean(axis=0) for values in self._values]
        for mean in means:  # less their luck, the rarest outcomes can come out below zero
            mean[CHANCES] = mean[CHANCES].clip(0, 1)
        errors = [_standard_error(values[:, EQUITY]) for values in self._values]
        answer = self._of_moves if self.position.dice else self._before_roll
        analysis = answer(means, errors)
        details = {**analysis.details, "games": self.games}
        return Analysis(analysis.choices[: top or None], self.nodes, details=details)

    def _of_moves(self, means: list[np.ndarray], errors: list[float]) -> Analysis:
        choices = [
            move._replace(
                value=mean.item(EQUITY), chances=named_chances(mean), standard_error=error
            )
            for move, mean, error in zip(self._moves, means, errors, strict=True)
        ]
        order = np.argsort([-mean[EQUITY] for mean in means], kind="stable")
        return analysis_of([choices[index] for index in order], 0, 0)

    def _before_roll(self, means: list[np.ndarray], errors: list[float]) -> Analysis:
        value, by_move = means[0], {ROLL: errors[0], TAKE: 2 * errors[0]}
        intervals: dict[str, object] = {"ci95": _interval(means[0], errors[0])}
        if len(means) > 1:
            value = np.pad(value, (0, CUBEFUL_WIDTH - VALUE_WIDTH))
            value[DOUBLED:], by_move[TAKE] = means[1][EQUITY], errors[1]
            by_move[DOUBLE] = errors[1] if CubeEquities.of(value).takes else 0.0
            no_double, take = map(_interval, means, errors)
            intervals = {"cube_ci95": {"no_double": no_double, "double_take": take}}
        analysis = before_roll(self.position, value, 0, 0)
        choices = [c._replace(standard_error=by_move.get(c.move, 0.0)) for c in analysis.choices]
        if choices:
            intervals.pop("ci95", None)  # the moves carry it
        return Analysis(choices, details={**analysis.details, **intervals})


def _standard_error(samples: np.ndarray) -> float:
    """As if games were independent. Stratified dice can only make the true error smaller."""
    return float(samples.std(ddof=1) / np.sqrt(len(samples)))


def _is_clear(differences: np.ndarray, z: float) -> bool:
    return bool(abs(differences.mean()) > z * _standard_error(differences))


def _interval(mean: np.ndarray, error: float) -> list[float]:
    return list(Choice("", mean.item(EQUITY), standard_error=error).ci95 or ())
