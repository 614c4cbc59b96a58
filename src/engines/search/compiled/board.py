"""The board of a compiled grid game: where its pieces are in a state, and its symmetries."""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from ....errors import UserError
from ....settings import checked
from ...grid import Grid
from ...inference.features import FeatureSet


@checked
class Board:
    """Cells are numbered row by row, from 0 at the top left."""

    shape: tuple[PositiveInt, Annotated[int, Field(ge=1, le=len(ascii_lowercase))]]
    """Rows, then columns."""
    pieces: Mapping[str, int]
    """Each piece's name, and its seat."""
    field: str = "cells"
    """The state's field with a number for each cell (0 for none, 1 for the first piece), or with a
    bitboard for each piece."""
    style: Literal["squares", "lines", "hexagons"] = "squares"
    first_row: Literal["top", "bottom"] = "top"

    @property
    def cells(self) -> tuple[str, ...]:
        """Each cell's name, such as `d3`, by its number."""
        grid = self._grid(np.zeros(self.shape, int))
        return tuple(grid.cell(row, column) for row, column in np.ndindex(self.shape))

    def symmetries(
        self, features: FeatureSet, kind: Literal["mirror", "square"]
    ) -> list[list[int]]:
        """A game's `symmetries`: the left-right mirror, or the seven others of a square.

        A feature whose label ends in `_` and a cell's name, such as `own_d3`, moves with its cell.
        """
        if kind not in ("mirror", "square"):
            raise UserError(f'the kind of symmetries must be "mirror" or "square", not {kind!r}')
        names = np.array(self.cells).reshape(self.shape)
        images = [np.fliplr(names)]
        if kind == "square":
            if self.shape[0] != self.shape[1]:
                raise UserError(f"a board of shape {self.shape} has no symmetries of a square")
            images += [np.rot90(each, turns) for each in (names, *images) for turns in (1, 2, 3)]
        places = {label: place for place, label in enumerate(features.labels)}
        parts = [label.rpartition("_") for label in features.labels]
        if not any(cell in names for _, _, cell in parts):
            raise UserError(f"symmetries need labels that end in a cell, such as own_{names[0, 0]}")
        moves = [dict(zip(names.flat, image.flat, strict=True)) for image in images]
        if lacking := {a + b + m.get(c, c) for a, b, c in parts for m in moves} - places.keys():
            raise UserError(f"a symmetry needs the feature {min(lacking)}, which there is not")
        return [[places[a + b + moved.get(cell, cell)] for a, b, cell in parts] for moved in moves]

    def check(self, state: np.dtype) -> None:
        """Refuse a state that does not hold this board."""
        cells = len(self.cells)
        held = np.zeros(1, state)[self.field] if self.field in (state.names or ()) else np.zeros(0)
        if held.size != cells and (held.size != len(self.pieces) or 8 * held.itemsize < cells):
            raise UserError(
                f"the state needs a field {self.field} with a number for each of the {cells} "
                f"cells, or with a bitboard for each of the {len(self.pieces)} pieces"
            )

    def grid(self, state: np.void) -> Grid:
        """The pieces in a state record."""
        held, cells = np.ravel(state[self.field]), np.arange(self.shape[0] * self.shape[1])
        if len(held) != len(cells):
            held = np.arange(1, len(held) + 1) @ (held.astype(np.int64)[:, None] >> cells & 1)
        return self._grid(held.reshape(self.shape))

    def _grid(self, numbers: np.ndarray) -> Grid:
        rows = np.array(["", *self.pieces])[numbers].tolist()
        return Grid(rows, self.pieces, self.style, self.first_row)
