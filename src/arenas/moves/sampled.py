"""Decisions of any game without a file: they are drawn from fresh games, and searched deeper."""

import random
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import NoneType
from typing import Any

from ...engines.interface import Budget, Engine
from ...errors import RunError
from ...runs.result import Result
from ...runs.run import Run
from ...settings import walk
from .exam import MS_PER_MOVE, Answer, Exam, Examinee, Graded, Measure, Sitting
from .grader import Grader, Judge, Judgement, phase_by_length

_POSITIONS_A_GAME = 4
_RANDOM_MOVES = 0.1
"""The share of a game's moves that are played at random, so that the games differ."""
_MAX_MOVES = 2000
_NAME_A_JUDGE = "name another judge, with engine@judge="


class Sampled(Exam):
    """Without a `judge`, each engine judges all moves, so that none has the judge on its side."""

    scorer = "sampled/1"
    measures = (
        Measure("mean_loss", "loss"),
        Measure("error_rate", "is_error", is_rate=True),
        MS_PER_MOVE,
    )
    deciding = "mean_loss"
    loss_unit = "points"

    def __init__(
        self,
        engines: Mapping[str, Engine[Any]],
        budget: Budget,
        games: int,
        judge: Engine[Any] | None,
        factor: float,
    ) -> None:
        own = {role: _without_depth(engine) for role, engine in engines.items()}
        self._judges = {"judge": judge} if judge else own
        self._budget, self._factor, self.units = budget, factor, games
        names = " and ".join(dict.fromkeys(engine.name for engine in self._judges.values()))
        is_longer = judge is None or budget != Budget()
        self.source = f"judged by {names}" + f", with {factor:g} times the search" * is_longer

    def start(self) -> Sitting:
        graders = {role: Judge(engine=engine).start() for role, engine in self._judges.items()}
        return partial(self._grade, graders)

    def explain(self, result: Result, records: Sequence[dict[str, Any]], run: Run) -> None:
        result.notes.append("An error that the deeper search shares is not seen.")
        if not any(one["is_deeper"] for record in records for one in record["decisions"]):
            result.failure = f"the judge never searched further than the engine: {_NAME_A_JUDGE}"

    def _grade(
        self, graders: Mapping[str, Grader], index: int, seed: int, engines: Mapping[str, Examinee]
    ) -> list[Graded]:
        drawn = _positions(list(engines.values())[index % len(engines)], seed)
        for engine in engines.values():  # the one that played must not remember its searches
            engine.new_game(seed)
        for grader in graders.values():
            grader.player.new_game(seed)
        graded = []
        for data, phase in drawn:
            answers = {role: one.ask(one.game.parse(data)) for role, one in engines.items()}
            graded.append(self._decision(graders, data, phase, answers))
        return graded

    def _decision(
        self, graders: Mapping[str, Grader], data: Any, phase: str, answers: Mapping[str, Answer]
    ) -> Graded:
        """An engine that could search no further here judges only if no other can."""
        deeper, others = list[dict[str, Judgement]](), list[dict[str, Judgement]]()
        for role, grader in graders.items():
            spent = answers[role].analysis.nodes if role in answers else 0
            grader.budget = self._longer(spent)
            moves = dict.fromkeys(answer.move for answer in answers.values())
            found = {move: grader.judge(data, move) for move in moves}
            if all(one.loss is not None for one in found.values()):
                first = next(iter(found.values()))
                is_deeper = role not in answers or first.nodes > spent * self._factor**0.5
                (deeper if is_deeper or first.choices[0].proven else others).append(found)
        if not (verdicts := deeper or others):
            raise RunError(f"the judge gives no values for {data}: {_NAME_A_JUDGE}")
        own = [found[answers["candidate"].move] for found in verdicts]
        best = list(dict.fromkeys(one.best for one in own if one.loss))
        graded = {"kind": "move", "position": data, "best": best or [own[0].best]}
        for role, answer in answers.items():
            each = [found[answer.move] for found in verdicts]
            loss = statistics.fmean(one.loss or 0 for one in each)
            graded[role] = answer.graded(loss, is_error=statistics.fmean(o.is_error for o in each))
        return graded | {"phase": own[0].phase or phase, "is_deeper": bool(deeper)}

    def _longer(self, spent: int) -> Budget:
        """A multiple of the budget, or without one of the nodes that the engine has `spent`."""
        time_ms = self._budget.time_ms
        nodes = self._budget.nodes or (0 if time_ms else spent)
        return Budget(round(self._factor * nodes) or None, time_ms and self._factor * time_ms)


def _without_depth(engine: Any) -> Engine[Any]:
    """A fixed depth would keep it from using a larger budget."""
    has_depth = any(entry.key == "depth" and NoneType in entry.types for entry in walk(engine))
    return replace(engine, depth=None) if has_depth else engine


def _positions(engine: Examinee, seed: int) -> list[tuple[Any, str]]:
    """From one game of the engine against itself: some positions with a choice, with phases."""
    game, rng, met = engine.game, random.Random(seed), []
    position = game.initial()
    for turn in range(_MAX_MOVES):
        position = game.chance(position, seed, turn)
        if not (moves := game.moves(position)):
            break
        if len(moves) > 1:
            met.append(position)
        if len(moves) == 1 or turn < game.opening_moves or rng.random() < _RANDOM_MOVES:
            position = game.play(position, rng.choice(moves))
        else:
            position = engine.ask(position).after
    drawn = sorted(rng.sample(range(len(met)), min(len(met), _POSITIONS_A_GAME)))
    return [(game.dump(met[index]), phase_by_length(index, len(met))) for index in drawn]
