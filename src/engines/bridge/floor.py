"""Natural bidding for wherever no agreed rule applies.

The floor writes rules for the position from partner's reading, so its calls are read in the same
way as the system's. In order: slam, game, a forcing bid that looks for a strain, a penalty double,
an invitation, a partscore.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .auction import BIDS, DOUBLE, HEIGHT, PASS
from .cards import MAJORS, MINORS, SUITS
from .hands import ANY, Constraint, every, hcp, length, some
from .outlook import Outlook
from .rules import Force, Rule
from .valuation import SLAM_IN_VIEW, aces, best_suit, needed, semi_balanced, shortest

if TYPE_CHECKING:
    from .position import Position

ACE_ASK = "ace ask"
PENALTY = "penalty double"

# By the level of their contract, the high-card points of our side that beat it: in no-trump, and
# in a suit when the doubler has two trumps. Then the fewest trumps that a low double takes.
_BEATS_NOTRUMP = {1: 23, 2: 22, 3: 21}
_BEATS_A_SUIT = {1: 27, 2: 26, 3: 25.5, 4: 22, 5: 20}
_BEATS_A_SLAM = 18
_FEWEST_TRUMPS = {1: 5, 2: 4, 3: 3}


def floor(p: "Position", reserved: set[str]) -> Iterator[Rule]:
    """Rules that cover every hand and leave the `reserved` calls to their agreed meanings."""
    closed = p.said(2).force == Force.CLOSE and p.calls[-1] not in HEIGHT
    if p.contract is None or closed:
        yield Rule(PASS, ANY, "nothing to add")
        return
    plan = _Plan(p)
    forcing: set[str] = set()
    for rule in plan.voluntary():
        if rule.call not in reserved and rule.call not in forcing:
            yield rule
            if rule.force > Force.NONE and not p.game_forced:
                forcing.add(rule.call)
    if p.forced:
        yield from plan.compelled(reserved | forcing)
    yield Rule(PASS, ANY, "nothing to add")


class _Plan(Outlook):
    def __init__(self, p: "Position") -> None:
        super().__init__(p)
        assert p.contract is not None
        self.contract = p.contract
        self.suits = [suit for suit in SUITS if suit not in p.their_suits]
        self.longest_fit = self.best(dict.fromkeys(self.suits, 0))
        majors = self.best({suit: 0 for suit in self.suits if suit in MAJORS})
        self.fit = {s: self.trumps(s) & majors.get(s, self.longest_fit[s]) for s in self.suits}
        self.game_values = ANY if p.game_forced else self.enough("NT", needed(3, "NT") - 0.25)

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
        for strain in strains:
            slam = needed(6, strain)
            values = self.likely(strain, slam) & self.sure(strain, slam - 3)
            if strain == "NT":
                yield Rule("7NT", self.sure("NT", needed(7, "NT")), "grand slam on power")
                yield Rule("6NT", values & self.stopped & (shortest >= 1), "slam on power")
            elif self.p.auction.allows("4NT"):
                safe = {"C": aces(2, 3, 4), "D": aces(1, 2, 3, 4)}.get(strain, ANY)
                when = self.fit[strain] & values & safe
                yield Rule("4NT", when, ACE_ASK, Force.ROUND, "asks for aces")
            else:
                when = self.fit[strain] & values & self.likely(strain, slam + 1)
                yield Rule(f"6{strain}", when & self.aces_for_slam, "slam with a fit")

    def major_games(self, suits: list[str]) -> Iterator[Rule]:
        p = self.p
        if p.in_game and self.contract.bid != "3NT":
            return
        for suit in (suit for suit in suits if suit in MAJORS):
            fit, level = self.fit[suit], max(4, p.level(suit))
            if p.in_game:
                yield Rule(f"4{suit}", fit, "prefers the major")
            elif p.game_forced and level == 4:
                if p.level(suit) < 4 and self.supported(suit):
                    extras = self.likely(suit, needed(6, suit) - 3)
                    yield Rule(f"3{suit}", fit & extras, "sets trumps, with slam in mind")
                yield Rule(f"4{suit}", fit, "game with a fit")
            elif level <= 5:
                values = self.enough if p.level(suit) < 4 - (not p.ours) else self.likely
                total = needed(level, suit) - 0.25 * p.vulnerable
                yield Rule(f"{level}{suit}", fit & values(suit, total), "game with a fit")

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
        minor_games = [
            Rule(f"5{suit}", self.fit[suit] & self.likely(suit, needed(5, suit)), "game in a minor")
            for suit in self.suits
            if suit in MINORS
        ]
        for rule in minor_games:
            wild = (shortest <= 1) & self.trumps(rule.call[1], 9) & self.sure(rule.call[1], 29)
            yield rule._replace(when=rule.when & wild)
        if p.game_forced:
            yield Rule("2NT", self.stopped, "no-trump, keeping room")
        yield Rule("3NT", notrump & self.stopped, "game in no-trump")
        for rule in minor_games:
            yield rule._replace(when=rule.when & self.sure(rule.call[1], 27))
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
            beaten = some(
                *(
                    (length[strain] >= held) & self.likely(None, total - 1.5 * (held - 2))
                    for held in range(fewest, 6)
                )
            )
        yield Rule(DOUBLE, beaten & (hcp >= 6), PENALTY, Force.CLOSE)

    def invitations(self) -> Iterator[Rule]:
        p = self.p
        if p.game_forced:
            return

        def raises(suit: str, hope: Constraint) -> Iterator[Rule]:
            for level in range(3, max(p.level(suit), 2) - 1, -1):
                safe = self.sure(suit, needed(level, suit) - 0.5)
                yield Rule(f"{level}{suit}", self.fit[suit] & safe & hope, "invites with a fit")

        for suit in (suit for suit in self.suits if suit in MAJORS):
            yield from raises(suit, self.possible(suit, needed(4, suit) + 0.25))
        hope = self.possible("NT", needed(3, "NT") + 0.25)
        no_major = every(*(~self.fit[suit] for suit in self.suits if suit in MAJORS))
        safe = self.sure("NT", needed(2, "NT") - 0.5) & self.stopped & no_major
        yield Rule("2NT", safe & hope & (shortest >= 1), "invites in no-trump")
        for suit in (suit for suit in self.suits if suit in MINORS):
            yield from raises(suit, hope)
        values = self.likely("NT", 21) & (hcp >= 7) & (shortest >= 1)
        yield Rule("1NT", values & self.stopped & no_major, "a partscore in no-trump")

    def preferences(self) -> Iterator[Rule]:
        """Move our partscore to a better fit."""
        p, now = self.p, self.contract
        bonus = {now.strain: 7.2 if now.strain == "NT" else 0.0}
        for suit in self.suits:
            if suit != now.strain and p.level(suit) <= (4 if now.penalty else 3):
                a_level = 0.4 if now.strain == "NT" else 0.8
                bonus[suit] = -0.4 - a_level * (p.level(suit) - now.level)
        for suit, best in self.best(bonus).items():
            if suit != now.strain:
                yield Rule(p.bid(suit), best, "a better partscore")

    def competition(self) -> Iterator[Rule]:
        """Outbid the opponents with a fit, on points or on the number of trumps."""
        p = self.p
        if self.contract.penalty:
            return
        bonus = {suit: -0.8 * p.level(suit) for suit in self.suits if p.level(suit) <= 5}
        for suit, best in self.best(bonus).items():
            level, partners = p.level(suit), self.partner.length[suit]
            # Going one down is cheaper than letting them play, so bid a little short of the points.
            margin = (2.0, 1.0)[p.vulnerable] if level <= 3 else (1.5, 0.5)[p.vulnerable]
            when = self.likely(suit, needed(level, suit) - margin)
            when &= length[suit] >= 7.4 - partners.mean
            if not self.supported(suit):
                shown = p.me.length[suit].low
                when &= length[suit] >= max(shown + 1, level + 3, 5 - (level == 1))
            elif level <= 3 or (
                level == 4 and suit in MAJORS and self.contract.level == 4 and not p.vulnerable
            ):
                when |= self.trumps(suit, max(level + 6, 8))
            yield Rule(p.bid(suit), best & when, "competes")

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
