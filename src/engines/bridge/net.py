"""`bridge_net`: one network judges when to leave the rules of `bridge_natural`, and one plays."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from ...errors import UserError
from ...settings import checked, loaded
from ..inference.module_network import ModuleNetwork
from ..inference.net_engine import SHIPPED
from ..inference.network import Network
from ..interface import Analysis, Budget, Engine
from .bidder import Bidder
from .call_simulation import rank_calls
from .card_game import BridgeQuestions, BridgeWithCards
from .cardplay.network import CardNetwork, open_card_network
from .cardplay.player import CardPlayer
from .deals.dealing import SeededBoards
from .laws.auction import parse_auction
from .laws.play import Play
from .laws.state import State
from .natural import NaturalBidder, NaturalPair
from .policy.call_features import CALL_INPUTS
from .policy.judge import CALL_HEAD, OUTSIDE_HEAD, NetworkJudge
from .rulebook.tree import Methods, Side


@checked
class NetBidder(NaturalBidder):
    """Partner, and opponents who are told its methods, read each call as the network makes it."""

    name = "bridge_net"
    game = BridgeQuestions()
    follows_rules = False

    net: Path | Network | None = None
    margin: NonNegativeFloat = 0.05
    """The IMPs that the network must expect another call to gain before it leaves the rules."""
    outside_cost: NonNegativeFloat = 1.75
    """The IMPs that it gives up to avoid a bid or double that others would misread."""
    listener_net: Path | Network | None = None
    """Judges which calls those are."""
    architecture: Callable[..., Any] | None = None
    """For a `net` that was trained with a module of your own: the same `model.architecture`."""
    card_net: Path | Network | None = None
    layouts: Annotated[int, Field(ge=0, le=10_000)] = 64
    """The deals that are sampled to choose a card or to rank calls. With 0 the networks decide."""

    @loaded
    def network(self) -> Network:
        source = self.net or SHIPPED / "bridge.safetensors"
        return CALL_INPUTS.open_network(source, CALL_HEAD, self.architecture)

    @loaded
    def listener_network(self) -> Network:
        source = self.listener_net or SHIPPED / "bridge_listener.safetensors"
        return CALL_INPUTS.open_network(source, OUTSIDE_HEAD)

    @loaded
    def card_network(self) -> ModuleNetwork:
        return open_card_network(self.card_net)

    @property
    def _methods(self) -> Methods:
        networks = self.network, self.listener_network
        fingerprints = tuple(network.fingerprint for network in networks)
        judge = NetworkJudge(*networks, fingerprints, self.margin, self.outside_cost)
        return Methods(self.system, judge)

    def against(self, opponent: Engine[State]) -> Engine[State]:
        with suppress(UserError):  # it takes its game from its opponent
            if opponent.game.name == BridgeWithCards.name:
                return PlayingCards(self)
        return super().against(opponent)

    def start(self, opponents: Bidder | None = None) -> "NetPair":
        return NetPair(self, self._methods, self._side_of(opponents or self))

    def start_for_analysis(self) -> "NetPair":
        """It has compiled all that it needs for a card."""
        pair, auction = self.start(), parse_auction("1NT AP")
        assert auction.contract
        position = State(SeededBoards(0).board(1).deal, auction, Play(auction.contract))
        pair.analyze(self.game.seen(position, position.to_move), Budget(nodes=1))
        return pair


class NetPair(NaturalPair):
    """It also plays the cards, and ranks calls."""

    def __init__(self, settings: NetBidder, ours: Methods, opponents: Side) -> None:
        super().__init__(ours, opponents)
        self._settings, self._seed = settings, 0

    @cached_property
    def _cards(self) -> CardPlayer:
        """The network alone reads the calls by the rules, which is thirty times as fast."""
        settings = self._settings
        reader = self if settings.layouts else NaturalBidder(settings.knobs, settings.files).start()
        return CardPlayer(CardNetwork(settings.card_network), reader, settings.layouts)

    def new_game(self, seed: int) -> None:
        self._seed = seed

    def analyze(self, position: State, budget: Budget, top: int = 1) -> Analysis:
        hand, layouts = position.hands[position.to_move], self._settings.layouts
        if hand and position.play:
            return self._cards.analyze(position, budget, top, self._seed)
        if not (hand and layouts) or top == 1:
            return super().analyze(position, budget, top)
        rng = np.random.default_rng(self._seed)
        return rank_calls(
            self, hand, position.auction, top=top, layouts=layouts, budget=budget, rng=rng
        )

    def deepen(self, position: State, top: int = 1) -> Iterator[Analysis]:
        yield self.analyze(position, Budget(), top)


@checked(kw_only=False)
class PlayingCards(Engine[State]):
    """`bridge_net` in the game `bridge_cards`."""

    name = NetBidder.name
    game = BridgeWithCards()

    bidder: NetBidder

    def start(self) -> NetPair:
        return self.bidder.start_for_analysis()
