"""The play of a contract. A card is its suit and its rank, such as `SA`."""

from typing import NamedTuple

from .auction import Contract
from .cards import RANKS, Hand


class Play(NamedTuple):
    """All that the four players see of the play. Begin with the contract alone, and use `then`."""

    contract: Contract
    cards: tuple[str, ...] = ()  # in the order played
    seats: tuple[int, ...] = ()  # from whose hand each came
    won: int = 0  # the declarer's tricks so far

    @property
    def dummy(self) -> int:
        return (self.contract.declarer + 2) % 4

    @property
    def is_over(self) -> bool:
        return len(self.cards) == 52

    @property
    def trick(self) -> tuple[str, ...]:
        """The cards of the trick in progress; none when a lead is due."""
        return self.cards[len(self.cards) // 4 * 4 :]

    @property
    def to_play(self) -> int:
        """The seat whose card is due."""
        if not self.cards:
            return (self.contract.declarer + 1) % 4
        if self.trick:
            return (self.seats[-1] + 1) % 4
        last, trumps = self.cards[-4:], self.contract.strain
        best = max(last, key=lambda c: (c[0] == trumps, c[0] == last[0][0], -RANKS.index(c[1])))
        return self.seats[last.index(best) - 4]

    @property
    def chooser(self) -> int:
        """Who chooses that card: the declarer plays for dummy."""
        return self.contract.declarer if self.to_play == self.dummy else self.to_play

    @property
    def role(self) -> str:
        """The chooser's task: `lead` for the opening lead, or else `declarer` or `defence`."""
        if self.chooser == self.contract.declarer:
            return "declarer"
        return "defence" if self.cards else "lead"

    def left(self, hand: Hand) -> list[str]:
        return [card for card in hand.cards if card not in self.cards]

    def legal(self, hand: Hand) -> list[str]:
        """The cards that may be played next, given the hand as it was dealt."""
        left = self.left(hand)
        return [card for card in left if self.trick and card[0] == self.trick[0][0]] or left

    def voids(self, seat: int) -> set[str]:
        """The suits that a seat has failed to follow."""
        led = (self.cards[turn // 4 * 4][0] for turn in range(len(self.cards)))
        played = zip(self.seats, self.cards, led, strict=True)
        return {suit for player, card, suit in played if player == seat and card[0] != suit}

    def then(self, card: str) -> "Play":
        """The play after one more card, legal or not."""
        after = self._replace(cards=(*self.cards, card), seats=(*self.seats, self.to_play))
        is_declarers = not after.trick and after.to_play % 2 == self.contract.declarer % 2
        return after._replace(won=self.won + is_declarers)
