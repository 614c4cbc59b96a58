"""A position editor. It works on a draft, which need not be a position that a game can reach."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import pydantic

from ..engines.interface import P

D = TypeVar("D", bound=pydantic.BaseModel)


class Setting(NamedTuple):
    """A field of the editor's form."""

    path: str  # in the draft, with dots
    label: str
    choices: Sequence[tuple[Any, str]] | None = None  # each value with its label; None for a number


class Editor(ABC, Generic[P, D]):
    kind: type[D]
    tools: ClassVar[Mapping[str, str]]
    """The labels, by key, of what a click on the board may do."""

    @abstractmethod
    def draft(self, position: P, bottom: int) -> D:
        """A position to begin from, with the seat `bottom` nearest the viewer."""

    @abstractmethod
    def settings(self, draft: D) -> list[Setting]:
        """What is set in the form, and not on the board."""

    @abstractmethod
    def picture(self, draft: D, narrow: bool) -> str:
        """The draft as SVG."""

    @abstractmethod
    def spots(self, draft: D) -> dict[str, tuple[str, str]]:
        """The CSS selector and the label of each place in the picture, by its name."""

    @abstractmethod
    def click(self, draft: D, tool: str, spot: str) -> None:
        """Use one of `tools` on one of `spots`."""

    @abstractmethod
    def clear(self, draft: D) -> None:
        """Take every piece off."""

    @abstractmethod
    def position(self, draft: D) -> P:
        """The draft as a position; `UserError` with the reason if it is none."""
