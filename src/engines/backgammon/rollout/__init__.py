"""Rollouts: `engine` has the settings, `decision` the statistics, and `games` the play."""

from .engine import BgRollout

__all__ = ["BgRollout"]
