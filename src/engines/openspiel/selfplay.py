"""Self-play whose generations take about as long in any OpenSpiel game."""

from pydantic import PositiveInt

from ...settings import checked
from ..search.tree import TreeSelfPlay
from .game import OpenSpielGame

_FEWEST_GAMES = 40
# In the time that one small position takes to evaluate:
_AN_EXPANSION, _A_MOVE, _A_FEATURE = 8, 15, 1 / 400


@checked
class OpenSpielSelfPlay(TreeSelfPlay):
    plays: OpenSpielGame
    games: PositiveInt | None = None  # type: ignore[assignment]
    """By default, as many as make `work`."""
    work: PositiveInt = 2_000_000
    """Roughly the positions to evaluate; one with a large tensor counts as several."""

    def __post_init__(self) -> None:
        if self.games is None:
            survey = self.plays.survey
            nodes = max(self.nodes + survey.branching / 2, survey.branching)
            a_node = 1 + _A_FEATURE * len(survey.features) + _AN_EXPANSION / survey.branching
            searches = max(survey.length - self.opening_moves / 2, survey.length / 2)
            a_game = searches * (nodes * a_node + _A_MOVE)
            vars(self)["games"] = max(_FEWEST_GAMES, int(round(self.work / a_game, -1)))
