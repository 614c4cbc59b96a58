"""The errors that a user can mend. A command prints their message, without a traceback."""

import difflib
from collections.abc import Iterable

_CLOSE = 0.8
"""The share of their letters that two names must have in common for one to suggest the other."""


class UserError(ValueError):
    """A wrong setting, file or position. Commands exit with status 2."""


class RunError(RuntimeError):
    """A run that began and cannot go on. Commands exit with status 1."""


class SettingError(UserError):
    """A wrong setting: its dotted `key`, and then the `complaint`: "must be set", or "=3 is odd".

    With `choices`, there is no such setting, and those are the names that exist beside it.
    """

    def __init__(self, key: str, complaint: str = "", choices: list[str] | None = None) -> None:
        super().__init__(key, complaint, choices)
        self.key, self.complaint, self.choices = key, complaint, choices

    def __str__(self) -> str:
        if self.choices is None:
            space = " " if self.complaint[:1].isalpha() else ""
            return self.key + space + self.complaint
        group, dot, name = self.key.rpartition(".")
        close = closest(name, self.choices)
        hint = f"did you mean {group}{dot}{close}?" if close else nearest(name, self.choices)
        return f"there is no setting {self.key}; {hint}"

    @classmethod
    def inside(cls, group: str, error: UserError) -> UserError:
        """The same error, named from outside the group of settings that raised it."""
        if not group:
            return error
        if isinstance(error, cls):
            return cls(f"{group}.{error.key}", error.complaint, error.choices)
        return cls(group, f": {error}")


def closest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is probably a slip for. A group that both begin with doesn't count."""
    scores = {}
    for choice in sorted(choices):
        typed, meant = name.lower().split("."), choice.lower().split(".")
        while len(typed) > 1 and len(meant) > 1 and typed[0] == meant[0]:
            del typed[0], meant[0]
        one, other = ".".join(typed), ".".join(meant)
        similarity = difflib.SequenceMatcher(a=one, b=other).ratio()
        if similarity >= _CLOSE or sorted(one) == sorted(other):  # or letters were swapped
            scores[choice] = similarity
    return max(scores, key=lambda choice: scores[choice], default=None)


def nearest(name: str, choices: Iterable[str]) -> str:
    """The end of a message: the valid choice nearest to `name`, or all of them if none is near."""
    if not (valid := sorted(choices)):
        return "there is none to choose from"
    close = closest(name, valid)
    return f"did you mean {close}?" if close else f"choose from {', '.join(valid)}"
