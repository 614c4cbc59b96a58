"""The errors that a user can mend. A command prints their message, without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """A wrong setting, file or position. Commands exit with status 2."""


class RunError(RuntimeError):
    """A run that began and cannot go on. Commands exit with status 1."""


def nearest(name: str, choices: Iterable[str]) -> str:
    """The end of a message: the valid choice nearest to `name`, or all of them if none is near."""
    if not (valid := sorted(choices)):
        return "there is none to choose from"
    close = difflib.get_close_matches(name, valid, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(valid)}"


def at_least(minimum: float, **settings: float | None) -> None:
    """Refuse any of the named settings that is set and below `minimum`."""
    for name, value in settings.items():
        if value is not None and not value >= minimum:
            raise UserError(f"{name} must be at least {minimum}, not {value}")


def between(low: float, high: float, **settings: float | None) -> None:
    """Refuse any of the named settings that is set and outside `low`..`high`."""
    for name, value in settings.items():
        if value is not None and not low <= value <= high:
            raise UserError(f"{name} must be from {low} to {high}, not {value}")
