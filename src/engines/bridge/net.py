"""`bridge_net`: the rules of `bridge_natural`, with a network to judge when to depart from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import at_least
from ..inference.network import Network
from .natural import NaturalBidder
from .policy.call_features import CALL_INPUTS
from .policy.judge import CALL_HEAD, NetworkJudge
from .policy.networks import open_network
from .rulebook.tree import Judge


@dataclass(frozen=True, kw_only=True)
class NetBidder(NaturalBidder):
    """Partner, and opponents who are told its methods, read each call as the network makes it."""

    follows_rules = False

    net: Path | Network | None = None
    margin: float = 0.3
    """The IMPs that the network must expect another call to gain before it leaves the rules."""
    architecture: Callable[..., Any] | None = None
    """For a `net` that was trained with a module of your own: the same `model.architecture`."""
    network: Network = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, margin=self.margin)
        network = open_network(
            self.net, "bridge.safetensors", CALL_INPUTS.feature_set, CALL_HEAD, self.architecture
        )
        object.__setattr__(self, "network", network)

    @property
    def name(self) -> str:
        return "bridge_net"

    @property
    def judge(self) -> Judge:
        return NetworkJudge(self.network, self.network.fingerprint, self.margin)

    def concealed(self) -> NaturalBidder:
        return NaturalBidder(self.knobs, self.convention_files).concealed()
