"""Matches and their verdicts."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backgammon.doubles import DoublesTurns, doubles_concession_arena

__all__ = ["DoublesTurns", "doubles_concession_arena"]


def __getattr__(name: str) -> Any:
    """Imported on demand, so that the other games' workers do not load backgammon."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .backgammon import doubles

    return getattr(doubles, name)
