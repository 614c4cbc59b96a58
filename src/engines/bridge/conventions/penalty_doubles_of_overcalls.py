"""When they come in over our 1NT, responder's double is for penalties, and is not negative."""

from collections.abc import Iterator

from ..convention import (
    DOUBLE,
    REDOUBLE,
    SUITS,
    Convention,
    Force,
    Outlook,
    Position,
    Rule,
    length,
    longest,
    some,
)

CONVENTION = Convention(rare=True)
book = CONVENTION.book


@book.after("1NT (2x|3x)")
def double(p: Position) -> Iterator[Rule]:
    """Of an artificial bid, it shows the balance of power and length in a suit that they hold."""
    us = Outlook(p)
    shown = [suit for suit in SUITS if p.rho.length[suit].min >= 4] or SUITS
    four, three = (some(*(length[suit] >= cards for suit in shown)) for cards in (4, 3))
    sure = (four & us.likely(None, 22)) | (three & us.likely(None, 24) & ~us.likely(None, 26))
    yield Rule(DOUBLE, sure & (longest <= 5), "penalty double", Force.CLOSE)


@book.after("1NT (X)")
def redouble(p: Position) -> Iterator[Rule]:
    strong = Outlook(p).likely(None, 23) & (longest <= 5)
    yield Rule(REDOUBLE, strong, "the balance of power", Force.CLOSE)
