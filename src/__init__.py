"""Train small value networks for board games, search with them, and measure the gain."""

import sys

from .moved import Forwarder

__version__ = "0.1.0"

sys.meta_path.insert(0, Forwarder())
