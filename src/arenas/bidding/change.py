"""What differs between the two arms, and what its author has declared about it."""

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.conventions import conventions
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.natural import NaturalBidder


class Change:
    """`knobs` is empty unless both arms are `bridge_natural`."""

    def __init__(self, candidate: Bidder, baseline: Bidder) -> None:
        self.knobs: dict[str, bool | int] = {}
        """The candidate's value of each knob that the baseline has otherwise."""
        if isinstance(candidate, NaturalBidder) and isinstance(baseline, NaturalBidder):
            self.knobs = {k: v for k, v in candidate.knobs.items() if v != baseline.knobs[k]}
        declared = [conventions().get(knob) for knob in self.knobs]
        self.rare = bool(declared) and all(c and c.rare for c in declared)
        self.obstructive = any(c and c.obstructive for c in declared)
        self.additive = (
            bool(declared) and all(c and c.additive for c in declared) and all(self.knobs.values())
        )

    def label(self, bidder: Bidder) -> str:
        """A bidder's name, with the changed knobs and whatever else is not at its default."""
        settings: dict[str, object] = {}
        if isinstance(bidder, NaturalBidder):
            usual = NaturalBidder().knobs
            settings = {k: v for k, v in bidder.knobs.items() if k in self.knobs or v != usual[k]}
        elif isinstance(bidder, EPBot):
            settings = {"system": bidder.system, **bidder.conventions}
        shown = ", ".join(f"{key}={str(value).lower()}" for key, value in settings.items())
        return f"{bidder.name} ({shown})" if shown else bidder.name
