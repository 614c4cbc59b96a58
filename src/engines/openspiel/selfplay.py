"""Self-play whose generations take about as long in any OpenSpiel game."""

from pydantic import PositiveInt

from ...settings import checked
from ..search.tree import TreeSelfPlay
from .game import OpenSpielGame

_FEWEST_GAMES = 40
_LONGEST_ROLLOUT = 50  # moves; at Othello's 60, the first generation would take minutes
# In the time that one small position takes to evaluate:
_AN_EXPANSION, _A_SIMULATION, _A_DEAL, _A_MOVE, _A_FEATURE = 8, 5, 10, 15, 1 / 400


@checked
class OpenSpielSelfPlay(TreeSelfPlay):
    plays: OpenSpielGame
    games: PositiveInt | None = None  # type: ignore[assignment]
    """By default, as many as make `work`."""
    work: PositiveInt = 2_000_000
    """Roughly the positions to evaluate; one with a large tensor counts as several."""

    @property
    def _is_slow_to_roll_out(self) -> bool:
        return self.plays.policy_game.survey.length > _LONGEST_ROLLOUT

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.games is None:
            has_policy = self.policy and self.plays.policy_actions
            survey = (self.plays.policy_game if has_policy else self.plays).survey
            a_node = _A_FEATURE * len(survey.features)
            if has_policy:
                nodes = self.nodes + self.fast_share * (self.fast_nodes - self.nodes)
                a_node += _A_SIMULATION + _A_DEAL * self.plays.hides
            else:
                nodes = max(self.nodes + survey.branching / 2, survey.branching)
                a_node += 1 + _AN_EXPANSION / survey.branching
            searches = max(survey.length - (self.opening_moves or 0) / 2, survey.length / 2)
            a_game = searches * (nodes * a_node + _A_MOVE)
            vars(self)["games"] = max(_FEWEST_GAMES, int(round(self.work / a_game, -1)))
