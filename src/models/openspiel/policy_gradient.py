"""A card game's policy and values, learnt from games that the policy itself plays."""

from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat

from ...engines.inference.heads import Head
from ...engines.interface import DataSource
from ...engines.openspiel.policy_games import PolicyGames
from ...errors import UserError
from ...settings import checked
from ..model import Model, Rows
from ..optimization import Optimization

if TYPE_CHECKING:
    from ..module import NetworkModule


@checked
class PolicyGradientModel(Model):
    """Proximal policy optimisation (Schulman and others, 2017), and the values' squared error."""

    warm_up_steps = 20

    entropy: NonNegativeFloat = 0.02
    """The weight of a reward for the policy's entropy, which keeps it trying other moves."""

    @property
    def least_heads(self) -> tuple[Head, ...]:
        return self.game.policy_heads

    def check_source(self, source: DataSource) -> None:
        if not isinstance(source, PolicyGames):
            raise UserError(f"{self.name} learns from its own games: use data=openspiel_cards")
        super().check_source(source)

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .policy_gradient_module import PolicyGradientModule

        return self.new_module(
            PolicyGradientModule,
            optimization,
            self.least_heads,
            self.game.usual_points,
            entropy=self.entropy,
        )
