"""Bridge as the training machinery sees it: a name and two sets of features."""

from dataclasses import dataclass

from ....errors import UserError, nearest
from ...inference.features import FeatureSet
from ..policy.call_features import CALL_INPUTS
from ..policy.networks import GAME
from .tricks import TRICK_INPUTS


@dataclass(frozen=True)
class Bridge:
    """What a model needs to know of the game."""

    @property
    def name(self) -> str:
        return GAME

    def feature_set(self, name: str) -> FeatureSet:
        known = {
            inputs.feature_set.name: inputs.feature_set for inputs in (CALL_INPUTS, TRICK_INPUTS)
        }
        if name not in known:
            raise UserError(f"bridge has no features called {name}; {nearest(name, known)}")
        return known[name]
