"""`arena=moves`: how often, or by how much, an engine errs in positions whose answers are known."""

from .arena import MovesArena

__all__ = ["MovesArena"]
