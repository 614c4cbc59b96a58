"""Train small value networks for board games, search with them, and measure the gain."""

__version__ = "0.1.0"
