"""Stayman also with 4-3-3-3 and a four-card major, which otherwise just raises no-trump."""

from collections.abc import Iterator

from ..hand_sets.valuation import flat, four_card_major
from ..rulebook.position import Position
from ..rulebook.rules import Convention, Rule
from ..system.notrump import after_notrump, stayman, strength

CONVENTION = Convention(default=False, rare=True)


# The rule has the name of the system's own, so it widens that one and shares its continuations.
@CONVENTION.book.after(*after_notrump("(Pass)", "(Pass)"))
def ask(p: Position) -> Iterator[Rule]:
    yield stayman(p, strength(p).invite & four_card_major & flat)
