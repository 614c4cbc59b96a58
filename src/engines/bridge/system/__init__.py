"""A natural system: five-card majors, a strong 2C, and two-over-one forcing to game."""

from . import competition, notrump, openings, overcalls, rebids, responses, slam

BOOKS = tuple(
    module.BOOK for module in (slam, openings, notrump, responses, rebids, competition, overcalls)
)
