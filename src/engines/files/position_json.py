"""What games share in reading a position from JSON."""

from collections.abc import Collection, Iterable
from typing import Any

from ...errors import UserError, nearest


def refuse_unknown_keys(
    keys: Iterable[Any], known: Collection[str], where: str = "position"
) -> None:
    """A mistyped optional key would otherwise give another position without a word."""
    by_lower_case = {key.lower(): key for key in known}
    for key in keys:
        if key not in known:
            hint = nearest(by_lower_case.get(str(key).lower(), str(key)[:40]), known)
            raise UserError(f"{where} has no key {str(key)[:40]!r}; {hint}")


def read_history(data: Any) -> list[str]:
    """The numbers in `{"game": …, "history": […]}`, as text. The caller checks the `game`."""
    if not isinstance(data, dict) or not isinstance(data.get("history"), list):
        raise UserError('a position is an object such as {"history": [3, 4]}')
    refuse_unknown_keys(data, ("game", "history"))
    # Some JSON writers give 3 as 3.0.
    return [
        str(int(item) if isinstance(item, float) and item.is_integer() else item)
        for item in data["history"]
    ]
