"""`bridge_net`: the rules of `bridge_natural`, with a network to judge when to depart from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import at_least
from ..inference.heads import SCALAR
from ..inference.network import Network
from .bidder import Bidder
from .laws.auction import Auction
from .laws.cards import Hand
from .natural import NaturalBidder, NaturalPair
from .pair import NETWORK, Decision
from .policy.alternatives import Alternatives, may_depart
from .policy.call_features import CALL_INPUTS, call_features
from .policy.hand_view import HandView
from .policy.networks import open_network
from .rulebook.agreements import System
from .rulebook.tree import Side


@dataclass(frozen=True, kw_only=True)
class NetBidder(NaturalBidder):
    """Its agreements are those of `knobs`, and opponents are told them as usual."""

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
            self.net, "bridge.safetensors", CALL_INPUTS.feature_set, SCALAR, self.architecture
        )
        object.__setattr__(self, "network", network)

    @property
    def name(self) -> str:
        return "bridge_net"

    def concealed(self) -> NaturalBidder:
        return NaturalBidder(self.knobs, self.convention_files).concealed()

    def start(self, opponents: Bidder) -> "NetPair":
        return NetPair(self.system, self._side_of(opponents), self.network, self.margin)


class NetPair(NaturalPair):
    follows_rules = False

    def __init__(self, system: System, opponents: Side, network: Network, margin: float) -> None:
        super().__init__(system, opponents)
        self._network, self._margin = network, margin

    def decide(self, hand: Hand, auction: Auction) -> Decision:
        return self.decide_many([hand], auction)[0]

    def decide_many(self, hands: list[Hand], auction: Auction) -> list[Decision]:
        node = self.node(auction, auction.to_call % 2)
        ruled = [node.decide(hand) for hand in hands]
        if not any(may_depart(node.position, decision) for decision in ruled):
            return ruled
        view = HandView(node.position, hands)
        alternatives = Alternatives(node, view, ruled)
        if not (others := alternatives.pairs):
            return ruled
        own = [(index, ruled[index].call) for index, _ in others]
        features = call_features(view, ruled, alternatives.explained, others + own)
        other_values, own_values = np.split(self._network.reference(features)[:, 0], 2)
        decisions, best = list(ruled), [self._margin] * len(hands)
        for (index, call), gain in zip(others, (other_values - own_values).tolist(), strict=True):
            if gain > best[index]:
                meaning, shown = alternatives.explained[call]
                reason = f"{meaning.name or 'natural'}, in place of {ruled[index].call}"
                if hands[index] not in shown:
                    reason += ", outside what it shows"
                decisions[index], best[index] = Decision(call, NETWORK, reason, meaning.alert), gain
        return decisions
