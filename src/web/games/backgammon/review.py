"""A backgammon review in the app, with the figures of `analyze.py engine.ply=2 match=…`."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....engines.backgammon.engine import BgNet
from ....engines.backgammon.game import BACKGAMMON
from ....engines.backgammon.matches import played
from ....engines.interface import Budget
from ....engines.protocol import EngineAnalyst, WorkerAnalyst
from ....workflows.backgammon import review_decisions
from ....workflows.backgammon.review_report import Totals
from ...judging import MatchReviewer, judgement
from ...records import Judgement, Match
from ...view import GameView

_PLY = 2


class Reviewer(MatchReviewer):
    def __init__(self, view: GameView, analyst: WorkerAnalyst) -> None:
        super().__init__(view, analyst)
        self._decisions: list[review_decisions.Judgement] = []

    def judge_all(self, match: Match) -> Iterator[Judgement]:
        for turn, decision in zip(match.turns, self.analyst.run(_review, match), strict=True):
            self._decisions.append(decision)
            moves = [{"move": move, "value": value} for move, value in decision.choices.items()]
            index = list(decision.choices).index(decision.played) if moves else None
            luck = decision.luck if decision.kind == "checker" else None
            yield judgement(self.view, turn, {"moves": moves}, index).model_copy(
                update={"chance": decision.winning_chance, "luck": luck}
            )

    def totals(self, judgements: Sequence[Judgement], seat: int) -> dict[str, str]:
        totals = Totals.of(self._decisions, seat)
        return {
            "PR": "–" if totals.pr is None else f"{totals.pr:.1f}",
            "Checker errors": f"{totals.checker_error:.3f}",
            "Cube errors": f"{totals.cube_error:.3f}",
            "Luck": f"{totals.luck:+.3f}",
            "Decisions": str(totals.decisions),
            "Blunders": str(totals.blunders),
        }


def _review(analyst: EngineAnalyst, match: Match) -> Iterator[review_decisions.Judgement]:
    """Runs in the worker."""
    engine = analyst.engine
    if isinstance(engine, BgNet) and engine.ply is None:
        engine = replace(engine, ply=_PLY)
    reviewer = review_decisions.Reviewer(
        engine.start(), Budget(), review_decisions.knows_the_cube(engine)
    )
    for number, turns in itertools.groupby(match.turns, lambda turn: turn.game):
        decisions = [
            played.Turn(BACKGAMMON.parse(turn.position), turn.move or None, row)
            for row, turn in enumerate(turns, 1)
        ]
        is_start = decisions[0].position.checkers == BACKGAMMON.initial().checkers
        from_opening = match.from_opening.get(number, is_start)
        game = played.PlayedGame(number, decisions, from_opening=from_opening)
        for index in range(len(decisions)):
            yield reviewer.judge(game, index)
