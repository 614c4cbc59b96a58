"""Natural bidding for wherever no agreed rule applies.

The floor writes rules for the position from partner's reading, so its calls are read in the same
way as the system's. In order: slam, game, a forcing bid that looks for a strain, a penalty double,
an invitation, a partscore.
"""

import functools
from collections.abc import Iterator, Mapping

from ..hand_sets.constraints import ANY, NEVER, Cells, Constraint, hcp, length, some
from ..hand_sets.reading import Reading
from ..hand_sets.valuation import SLAM_IN_VIEW, aces, best_suit, needed, semi_balanced, shortest
from ..laws.auction import BIDS, DOUBLE, HEIGHT, PASS
from ..laws.cards import MAJORS, MINORS, SUITS
from .outlook import Outlook, best_strains
from .position import Force, Position
from .rules import Rule

ACE_ASK = "ace ask"
PENALTY = "penalty double"

# By the level of their contract, the high-card points of our side that beat it: in no-trump, and
# in a suit when the doubler has two trumps. Then the fewest trumps that a low double takes.
_BEATS_NOTRUMP = {1: 23, 2: 22, 3: 21}
_BEATS_A_SUIT = {1: 27, 2: 26, 3: 25.5, 4: 22, 5: 20}
_BEATS_A_SLAM = 18
_FEWEST_TRUMPS = {1: 5, 2: 4, 3: 3}

_NOTHING_TO_ADD = Rule(PASS, ANY, "nothing to add")
_ACE_ASK = Rule("4NT", NEVER, ACE_ASK, Force.ROUND, "asks for aces")
_SAFE_TO_ASK = {"C": aces(2, 3, 4), "D": aces(1, 2, 3, 4)}  # a low answer keeps us below slam


def floor(p: Position, reserved: set[str], hands: Cells) -> Iterator[Rule]:
    """Rules that cover all `hands` and leave the `reserved` calls to their agreed meanings."""
    closed = p.said(2).force == Force.CLOSE and p.calls[-1] not in HEIGHT
    if p.contract is None or closed:
        yield _NOTHING_TO_ADD
        return
    plan = _Plan(p, hands)
    forcing: set[str] = set()
    for rule in plan.voluntary():
        if rule.call not in reserved and rule.call not in forcing:
            yield rule
            if rule.force > Force.NONE and not p.game_forced:
                forcing.add(rule.call)
    if p.forced:
        yield from plan.compelled(reserved | forcing)
    yield _NOTHING_TO_ADD


@functools.lru_cache(maxsize=1024)
def _fits(partner: Reading, suits: tuple[str, ...]) -> Mapping[str, Constraint]:
    """The hands with eight trumps in each suit, where it is our better major or our best suit."""
    best = {**best_strains(partner, tuple((suit, 0) for suit in suits))}
    best |= best_strains(partner, tuple((suit, 0) for suit in suits if suit in MAJORS))
    return {suit: best[suit] & (length[suit] >= 8 - partner.length[suit].low) for suit in suits}


class _Plan(Outlook):
    """Most rules are out of the caller's reach, so each part first asks `within_reach`."""

    def __init__(self, p: Position, hands: Cells) -> None:
        super().__init__(p)
        assert p.contract is not None
        self.contract, self._hands = p.contract, hands
        self.suits = tuple([suit for suit in SUITS if suit not in p.their_suits])
        self.game_values = ANY if p.game_forced else self.enough("NT", needed(3, "NT") - 0.25)

    @property
    def fit(self) -> Mapping[str, Constraint]:
        return _fits(self.partner, self.suits)

    def within_reach(self, constraint: Constraint) -> bool:
        return bool(constraint.may & self._hands)

    def voluntary(self) -> Iterator[Rule]:
        agreed = [suit for suit in self.suits if self.supported(suit)]
        own = [suit for suit in self.suits if suit not in agreed]
        yield from self.slams(agreed)
        yield from self.major_games(agreed)
        yield from self.descriptions()
        yield from self.slams([*own, "NT"])
        yield from self.major_games(own)
        if not self.p.in_game:
            yield from self.other_games()
            yield from self.doubles()
            yield from self.invitations()
            if not self.p.forced:
                yield from self.preferences() if self.p.ours else self.competition()

    def slams(self, strains: list[str]) -> Iterator[Rule]:
        if self.p.ours and self.contract.level >= 6:
            return
        can_ask = self.p.level("NT") <= 4
        for strain in strains:
            slam = needed(6, strain)
            asks = strain != "NT" and can_ask
            if strain == "NT":
                yield Rule("7NT", self.sure("NT", needed(7, "NT")), "grand slam on power")
            if not self.within_reach(least := self.sure(strain, slam - 3)):
                if asks:
                    yield _ACE_ASK  # no hand makes it, but the call keeps its meaning
                continue
            values = least & self.likely(strain, slam)
            if strain == "NT":
                yield Rule("6NT", values & self.stopped & (shortest >= 1), "slam on power")
            elif asks:
                when = self.fit[strain] & values & _SAFE_TO_ASK.get(strain, ANY)
                yield Rule("4NT", when, ACE_ASK, Force.ROUND, _ACE_ASK.alert)
            else:
                when = self.fit[strain] & values & self.likely(strain, slam + 1)
                yield Rule(f"6{strain}", when & self.aces_for_slam, "slam with a fit")

    def major_games(self, suits: list[str]) -> Iterator[Rule]:
        p = self.p
        if p.in_game and self.contract.bid != "3NT":
            return
        for suit in (suit for suit in suits if suit in MAJORS):
            level = max(4, p.level(suit))
            if p.in_game:
                yield Rule(f"4{suit}", self.fit[suit], "prefers the major")
            elif p.game_forced and level == 4:
                if p.level(suit) < 4 and self.supported(suit):
                    extras = self.likely(suit, needed(6, suit) - 3)
                    yield Rule(
                        f"3{suit}", self.fit[suit] & extras, "sets trumps, with slam in mind"
                    )
                yield Rule(f"4{suit}", self.fit[suit], "game with a fit")
            elif level <= 5:
                values = self.enough if p.level(suit) < 4 - (not p.ours) else self.likely
                total = needed(level, suit) - 0.25 * p.vulnerable
                if self.within_reach(strong := values(suit, total)):
                    yield Rule(f"{level}{suit}", self.fit[suit] & strong, "game with a fit")

    def descriptions(self) -> Iterator[Rule]:
        """With the values for game and no major to play it in, show what partner does not know."""
        p = self.p
        if p.in_game or p.level("NT") > 3:
            return
        suits = sorted((s for s in self.suits if p.level(s) <= 3), key=lambda s: HEIGHT[p.bid(s)])
        shown = {suit: held.low for suit, held in p.me.length.items()}
        partners, values = self.partner.length, self.game_values
        slammish = self.likely("NT", SLAM_IN_VIEW)
        if not p.game_forced:  # only a new suit at the three level forces, if it is not a contest
            if not p.ours and self.partner.hcp.low < 10:
                return
            suits = [s for s in suits if p.level(s) == 3 and max(shown[s], partners[s].low) < 4]
            values &= slammish | ~some(*(self.fit[s] for s in self.suits if s in MAJORS))

        def show(suit: str, when: Constraint, name: str) -> Rule:
            return Rule(p.bid(suit), values & when, name, Force.GAME)

        majors = [suit for suit in suits if suit in MAJORS]
        for suit in majors:
            if shown[suit] < 4:
                longer = (length[suit] >= 5) & best_suit(suit, tuple(majors))
                yield show(suit, longer, "five-card major")
        for suit in majors:
            if shown[suit] < 4 and partners[suit].high >= 4:
                yield show(suit, length[suit] >= 4, "four-card major")
        for suit in majors:
            if shown[suit] >= 4 and partners[suit].high + shown[suit] >= 7:
                yield show(suit, length[suit] > shown[suit], "extra length")
            elif partners[suit].high > partners[suit].low >= 4:
                delayed = self.trumps(suit, 7) & (length[suit] > shown[suit])
                yield show(suit, delayed, "delayed support")
        shapely = ~semi_balanced | ~self.stopped | slammish
        for suit in (suit for suit in suits if suit in MINORS):
            cheap = p.level(suit) < 3
            news = length[suit] > max(shown[suit], 3 if cheap else 4)
            if self.supported(suit) and shown[suit] < 3:
                news |= self.trumps(suit)
            yield show(suit, news if cheap else news & shapely, "more of the shape")

    def other_games(self) -> Iterator[Rule]:
        p = self.p
        notrump = self.game_values
        if p.level("NT") == 3 and not p.game_forced:
            notrump = self.likely("NT", needed(3, "NT") - 0.25)
        minor_games = {
            suit: self.fit[suit] & self.likely(suit, needed(5, suit))
            for suit in self.suits
            if suit in MINORS and self.within_reach(self.sure(suit, 27))
        }
        for suit, game in minor_games.items():
            wild = (shortest <= 1) & self.trumps(suit, 9) & self.sure(suit, 29)
            yield Rule(f"5{suit}", game & wild, "game in a minor")
        if p.game_forced:
            yield Rule("2NT", self.stopped, "no-trump, keeping room")
        if p.level("NT") <= 3 and self.within_reach(notrump):
            yield Rule("3NT", notrump & self.stopped, "game in no-trump")
        for suit, game in minor_games.items():
            yield Rule(f"5{suit}", game & self.sure(suit, 27), "game in a minor")
        for suit in p.their_suits:
            if p.level(suit) <= 3 and not p.said(2).alert:
                alert = "asks for a stopper"
                yield Rule(
                    p.bid(suit), self.game_values & ~self.stopped, "cue bid", Force.GAME, alert
                )

    def doubles(self) -> Iterator[Rule]:
        level, strain, penalty, _ = self.contract
        if self.p.ours or penalty:
            return
        if strain == "NT":
            beaten = self.likely(None, _BEATS_NOTRUMP.get(level, _BEATS_A_SLAM))
        else:
            total = _BEATS_A_SUIT.get(level, _BEATS_A_SLAM)
            fewest = _FEWEST_TRUMPS.get(level, 0)
            if not self.within_reach(self.likely(None, total - 1.5 * (5 - 2))):
                return
            beaten = some(
                *(
                    (length[strain] >= held) & self.likely(None, total - 1.5 * (held - 2))
                    for held in range(fewest, 6)
                )
            )
        yield Rule(DOUBLE, beaten & (hcp >= 6), PENALTY, Force.CLOSE)

    def invitations(self) -> Iterator[Rule]:
        p = self.p
        if p.game_forced or p.level("S") > 3:
            return
        majors = [suit for suit in self.suits if suit in MAJORS]

        def raises(suit: str, hope: Constraint) -> Iterator[Rule]:
            for level in range(3, max(p.level(suit), 2) - 1, -1):
                if self.within_reach(safe := self.sure(suit, needed(level, suit) - 0.5)):
                    yield Rule(f"{level}{suit}", self.fit[suit] & safe & hope, "invites with a fit")

        def notrump(values: Constraint) -> Constraint:
            no_major = ~some(*[self.fit[suit] for suit in majors])
            return values & no_major & (shortest >= 1) & self.stopped

        for suit in majors:
            yield from raises(suit, self.possible(suit, needed(4, suit) + 0.25))
        hope = self.possible("NT", needed(3, "NT") + 0.25)
        if self.within_reach(hope):
            if p.level("NT") <= 2:
                safe = self.sure("NT", needed(2, "NT") - 0.5)
                yield Rule("2NT", notrump(safe & hope), "invites in no-trump")
            for suit in (suit for suit in self.suits if suit in MINORS):
                yield from raises(suit, hope)
        if p.level("NT") == 1:
            values = self.likely("NT", 21) & (hcp >= 7)
            yield Rule("1NT", notrump(values), "a partscore in no-trump")

    def preferences(self) -> Iterator[Rule]:
        """Move our partscore to a better fit."""
        p, now = self.p, self.contract
        bonus = {now.strain: 7.2 if now.strain == "NT" else 0.0}
        for suit in self.suits:
            if suit != now.strain and p.level(suit) <= (4 if now.penalty else 3):
                a_level = 0.4 if now.strain == "NT" else 0.8
                bonus[suit] = -0.4 - a_level * (p.level(suit) - now.level)
        if len(bonus) == 1:
            return
        for suit, best in self.best(bonus).items():
            if suit != now.strain:
                yield Rule(p.bid(suit), best, "a better partscore")

    def competition(self) -> Iterator[Rule]:
        """Outbid the opponents with a fit, on points or on the number of trumps."""
        p = self.p
        if self.contract.penalty:
            return
        bonus = {suit: -0.8 * p.level(suit) for suit in self.suits if p.level(suit) <= 5}
        for suit in bonus:
            level, partners = p.level(suit), self.partner.length[suit]
            # Going one down is cheaper than letting them play, so bid a little short of the points.
            margin = (2.0 if level <= 3 else 1.5) - (1.0 if p.vulnerable else 0.0)
            when = self.likely(suit, needed(level, suit) - margin)
            when &= length[suit].at_least(7.4 - partners.mean)
            if not self.supported(suit):
                shown = p.me.length[suit].low
                when &= length[suit] >= max(shown + 1, level + 3, 5 - (level == 1))
            elif level <= 3 or (
                level == 4 and suit in MAJORS and self.contract.level == 4 and not p.vulnerable
            ):
                when |= self.trumps(suit, max(level + 6, 8))
            if self.within_reach(when):
                yield Rule(p.bid(suit), self.best(bonus)[suit] & when, "competes")

    def compelled(self, reserved: set[str]) -> Iterator[Rule]:
        """The least bad call, for a player who may not pass."""
        p = self.p
        if not p.ours and not self.contract.penalty and DOUBLE not in reserved:
            yield Rule(DOUBLE, ANY, PENALTY, Force.CLOSE)
        bonus = {s: -0.9 * p.level(s) for s in self.suits if p.bid(s) in HEIGHT}
        if p.level("NT") <= 3:
            bonus["NT"] = 7.0 - 0.9 * p.level("NT") + 1.2 * p.game_forced
        bonus = {strain: extra for strain, extra in bonus.items() if p.bid(strain) not in reserved}
        for strain, best in self.best(bonus).items():
            yield Rule(p.bid(strain), best, "the cheapest fit")
        free = [bid for bid in BIDS[HEIGHT[self.contract.bid] + 1 :] if bid not in reserved]
        for bid in free[:1]:
            yield Rule(bid, ANY, "the cheapest bid")
