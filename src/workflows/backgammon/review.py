"""`analyze.py match=FILE`: each player's errors and luck in a backgammon match."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...arenas.match.naming import pace, versus
from ...engines.backgammon.features import GAME
from ...engines.backgammon.gnubg import budget_warnings
from ...engines.backgammon.matches.files import read_match_file
from ...engines.backgammon.matches.played import PlayedGame, PlayedMatch
from ...engines.interface import Budget, Engine
from ...errors import UserError
from ...runs.result import Metric, Result
from ...runs.run import Job, Run
from ...runs.seeds import derive
from .review_decisions import Judgement, Reviewer, knows_the_cube
from .review_report import review_result

_STRETCH = 20
"""The turns in a unit of work. Neighbours share much of their search."""


@dataclass(frozen=True, kw_only=True)
class MatchReview(Job):
    engine: Engine[Any]
    match: Path
    nodes: int | None = None
    time_ms: float | None = None
    played: PlayedMatch = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        Budget(self.nodes, self.time_ms)
        if self.engine.game.name != GAME:
            raise UserError(
                f"a match review needs a {GAME} engine, such as engine=bg_net, "
                f"but {self.engine.name} plays {self.engine.game.name}"
            )
        self.engine.check_ready()
        object.__setattr__(self, "played", read_match_file(self.match))

    def run(self, run: Run) -> Result:
        budget = Budget(self.nodes, self.time_ms)
        setup = partial(self._judge_stretches, run.seed)
        with closing(run.records(setup, len(self._stretches()), "stretches")) as records:
            judgements = [Judgement(**one) for record in records for one in record["judgements"]]
        result = review_result(self.played, judgements, versus(self.engine, None) + pace(budget))
        result.warnings += budget_warnings([self.engine], budget)
        if not knows_the_cube(self.engine):
            result.warnings.append(
                f"{self.engine.name} ignores the cube and the score here: moves are judged "
                "as cubeless money, and cube decisions are not judged"
            )
            result.metrics |= {"cube_error_1": Metric(None), "cube_error_2": Metric(None)}
        return result

    def _stretches(self) -> list[tuple[PlayedGame, range]]:
        return [
            (game, range(len(game.turns))[start : start + _STRETCH])
            for game in self.played.games
            for start in range(0, len(game.turns), _STRETCH)
        ]

    def _judge_stretches(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        budget, stretches = Budget(self.nodes, self.time_ms), self._stretches()
        reviewer = Reviewer(self.engine.start(), budget, knows_the_cube(self.engine))

        def judge(index: int) -> dict[str, Any]:
            game, turns = stretches[index]
            reviewer.player.new_game(derive(seed, "stretch", index))
            return {"judgements": [asdict(reviewer.judge(game, turn)) for turn in turns]}

        return lambda indices: [judge(index) for index in indices]
