"""`bridge_net`: the rules of `bridge_natural`, with a network to judge when to depart from them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat

from ...settings import checked, loaded
from ..inference.net_engine import SHIPPED
from ..inference.network import Network
from .natural import NaturalBidder
from .policy.call_features import CALL_INPUTS
from .policy.judge import CALL_HEAD, NetworkJudge
from .rulebook.tree import Methods


@checked
class NetBidder(NaturalBidder):
    """Partner, and opponents who are told its methods, read each call as the network makes it."""

    name = "bridge_net"
    follows_rules = False

    net: Path | Network | None = None
    margin: NonNegativeFloat = 0.3
    """The IMPs that the network must expect another call to gain before it leaves the rules."""
    architecture: Callable[..., Any] | None = None
    """For a `net` that was trained with a module of your own: the same `model.architecture`."""

    @loaded
    def network(self) -> Network:
        source = self.net or SHIPPED / "bridge.safetensors"
        return CALL_INPUTS.open_network(source, CALL_HEAD, self.architecture)

    @property
    def _methods(self) -> Methods:
        judge = NetworkJudge(self.network, self.network.fingerprint, self.margin)
        return Methods(self.system, judge)
