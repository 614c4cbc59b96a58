"""The rollout of one decision: its candidates, their results so far, and the answer.

Shapes: G games, K candidates.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...interface import Analysis, Choice
from ..cube.payoffs import worth_scale
from ..game import BACKGAMMON, ROLL, TAKE, Position
from ..search.answers import analysis_of, before_roll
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

_Z95 = 1.959964
_PLAY_ERROR = 0.0002
"""The least standard error. Even where no luck is left, the games' moves are not all perfect."""
_CUT_OFF_SHARE, _CUT_OFF_CORRELATION = 0.3, 0.75
_LONG_ENOUGH, _LONG_ERROR, _ONE_TURN_ERROR = 7, 0.002, 0.04


def cut_off_error(truncate: int | None, one: np.ndarray, other: np.ndarray | None = None) -> float:
    """The standard error that more games cannot shrink: of the mean of `one`, or of its gap to
    that of `other`. benchmarks/backgammon_cut_off.py measures it.

    Less their luck, games differ only where the network disagrees with itself. So their deviation
    shows how well it knows such positions, at this cube and score. Short games show too little.
    """
    if truncate is None:
        return _PLAY_ERROR
    first, second = one.std(), 0 if other is None else other.std()
    variance = first**2 + second**2 - 2 * _CUT_OFF_CORRELATION * first * second
    least = _LONG_ERROR if truncate >= _LONG_ENOUGH else _ONE_TURN_ERROR / math.sqrt(truncate)
    return math.hypot(_CUT_OFF_SHARE * math.sqrt(variance), least)


class Rollout:
    """The candidates are `moves` if there are dice; else playing on, and a double that is taken."""

    def __init__(
        self, position: Position, moves: Sequence[Choice], cubeful: bool, truncate: int | None
    ) -> None:
        self.position, self._moves, self._truncate = position, moves, truncate
        played = position if cubeful else replace(position, stakes=None)
        self._stakes = played.stakes
        if position.dice:
            self.starts = [BACKGAMMON.play(played, choice.move) for choice in moves]
        else:
            self.starts = [replace(played.undoubled(), rolling=True)]
            if played.stakes and (played.doubled or played.may_double):
                self.starts.append(replace(played, doubled=True, redoubles=0).after_cube_move(TAKE))
        self.running = list(range(len(self.starts)))
        """The candidates that still get games."""
        self._values = [np.empty((0, VALUE_WIDTH)) for _ in self.starts]

    @property
    def games(self) -> int:
        return max(map(len, self._values))

    @property
    def nodes(self) -> int:
        return int(sum(values[:, NODES].sum() for values in self._values))

    @property
    def equities(self) -> list[np.ndarray]:
        """Each candidate's, game by game."""
        return [values[:, EQUITY] for values in self._values]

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

    def analysis(self, top: int, included: Sequence[str] = ()) -> Analysis:
        """The best `top` moves, and those `included`."""
        means = [values.mean(axis=0) for values in self._values]
        for mean in means:  # less their luck, the rarest outcomes can come out below zero
            mean[CHANCES] = mean[CHANCES].clip(0, 1)
        answer = self._of_moves if self.position.dice else self._before_roll
        analysis = answer(means, self.equities)
        details = {**analysis.details, "games": self.games}
        best = analysis.choices[: top or None]
        others = [one for one in analysis.choices[len(best) :] if one.move in included]
        return Analysis([*best, *others], self.nodes, details=details)

    def _of_moves(self, means: list[np.ndarray], equities: list[np.ndarray]) -> Analysis:
        choices = [
            replace(move, value=mean.item(EQUITY), chances=named_chances(mean))
            for move, mean in zip(self._moves, means, strict=True)
        ]
        samples = {choice.move: own for choice, own in zip(choices, equities, strict=True)}
        choices.sort(key=lambda choice: -(choice.value or 0))
        return analysis_of(self._with_errors(choices, samples), 0, 0)

    def _before_roll(self, means: list[np.ndarray], equities: list[np.ndarray]) -> Analysis:
        value, taken = means[0], 2 * equities[0]
        intervals: dict[str, object] = {"ci95": self._interval(equities[0])}
        if len(means) > 1:
            value, taken = np.pad(value, (0, CUBEFUL_WIDTH - VALUE_WIDTH)), equities[1]
            value[DOUBLED:] = means[1][EQUITY]
        analysis = before_roll(self.position, value, 0, 0)
        samples = {one.move: _scaled(taken, one.value or 0) for one in analysis.choices}
        samples[ROLL] = equities[0]
        if cube := analysis.details.get("cube"):
            take = self._interval(_scaled(taken, cube["double_take"]))
            intervals = {"cube_ci95": {"no_double": intervals["ci95"], "double_take": take}}
        elif analysis.choices:
            intervals = {}  # the moves carry it
        choices = self._with_errors(analysis.choices, samples)
        return Analysis(choices, details={**analysis.details, **intervals})

    def _with_errors(self, choices: list[Choice], samples: dict[str, np.ndarray]) -> list[Choice]:
        """`choices` are best first. One that ends the game has an exact value."""
        found = []
        for choice in choices:
            own, best, details = samples[choice.move], choices[0], None
            if choice is not best:
                both = samples[best.move], own
                error = math.hypot(_error_of_gap(*both), cut_off_error(self._truncate, *both))
                loss = (best.value or 0) - (choice.value or 0)
                details = {"loss_ci95": [loss - _Z95 * error, loss + _Z95 * error]}
            is_dropped = not self.position.dice and choice.move != ROLL and not np.ptp(own)
            exact = choice.proven or (is_dropped and abs(own[0]) in (1, 2, 4))
            standard_error = None if exact else self._error(own)
            found.append(replace(choice, standard_error=standard_error, details=details))
        return found

    def _interval(self, equities: np.ndarray) -> list[float]:
        mean, error = float(equities.mean()), self._error(equities)
        return [mean - _Z95 * error, mean + _Z95 * error]

    def _error(self, equities: np.ndarray) -> float:
        return math.hypot(_standard_error(equities), cut_off_error(self._truncate, equities))


def _scaled(taken: np.ndarray, value: float) -> np.ndarray:
    """The samples behind a cube action's value: the take's times its stake, or a drop's value."""
    for factor in (1, -1, 2, -2, 4, -4):
        if math.isclose(factor * taken.mean(), value):
            return factor * taken
    return np.full(len(taken), value)


def _standard_error(samples: np.ndarray) -> float:
    """As if games were independent. Stratified dice can only make the true error smaller."""
    return float(samples.std(ddof=1) / np.sqrt(len(samples)))


def _is_clear(differences: np.ndarray, z: float) -> bool:
    return bool(abs(differences.mean()) > z * _standard_error(differences))


def _error_of_gap(one: np.ndarray, other: np.ndarray) -> float:
    """Of the difference of two means, whose samples share their dice as far as both go."""
    shorter, longer = sorted((one, other), key=len)
    covariance = np.cov(shorter, longer[: len(shorter)])[0, 1]
    apart = _standard_error(one) ** 2 + _standard_error(other) ** 2
    return math.sqrt(max(0, apart - 2 * covariance / len(longer)))
