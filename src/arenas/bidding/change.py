"""What differs between the two arms, and what its author has declared about it."""

from typing import TypeGuard

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.natural import NaturalBidder


class Change:
    """`knobs` is empty unless both arms are `bridge_natural`."""

    def __init__(self, candidate: Bidder, baseline: Bidder) -> None:
        self.knobs: list[str] = []
        """The conventions that differ in any way, and the ends of the no-trump range that do."""
        self.rare = self.obstructive = self.additive = False
        if not (follows_rules(candidate) and follows_rules(baseline)):
            return
        ours, theirs = candidate.system, baseline.system
        changed = set(ours.conventions) ^ set(theirs.conventions)
        ranges = [name for name, value in ours.knobs.items() if value != theirs.knobs[name]]
        self.knobs = sorted({played.name for played in changed}) + ranges
        self.obstructive = any(played.convention.obstructive for played in changed)
        if changed and not ranges:
            self.rare = all(played.convention.rare for played in changed)
            only_added = changed <= set(ours.conventions)
            self.additive = only_added and all(played.convention.additive for played in changed)

    def label(self, bidder: Bidder) -> str:
        """A bidder's name, with the changed knobs and whatever else is not at its default."""
        settings: dict[str, object] = {}
        if isinstance(bidder, NaturalBidder):
            declared, always = bidder.declared_knobs, {*self.knobs, *bidder.own_conventions}
            settings = {
                k: v for k, v in bidder.knobs.items() if k in always or v != declared[k].default
            }
        elif isinstance(bidder, EPBot):
            settings = {"system": bidder.system, **bidder.conventions}
        shown = ", ".join(f"{key}={str(value).lower()}" for key, value in settings.items())
        return f"{bidder.name} ({shown})" if shown else bidder.name


def follows_rules(bidder: Bidder) -> TypeGuard[NaturalBidder]:
    """Whether the rules alone make its calls, and so say on which deals a knob can fire."""
    return isinstance(bidder, NaturalBidder) and bidder.follows_rules
