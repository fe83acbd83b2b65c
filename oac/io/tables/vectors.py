"""Columns in which each cell is a list of numbers of one length, such as an embedding."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from oac.io.tables.cells import BadCellError, as_strings, first_cast, is_sequence
from oac.io.tables.numbers import NumberReader

# Shorter lists are more often codes or tags that happen to be equally many.
LEAST_WIDTH = 8


@dataclass(frozen=True, slots=True)
class VectorReader:
    width: int

    @classmethod
    def recognise(cls, cells: pa.ChunkedArray) -> Self | None:
        cells = cells.drop_null()
        if not len(cells) or not (is_sequence(cells.type) or str(cells[0]).startswith("[")):
            return None
        lists = _as_lists(cells)
        widths = pc.list_value_length(lists).unique().to_pylist()
        if len(widths) > 1 or widths[0] < LEAST_WIDTH:
            return None
        return (
            None if first_cast(pc.list_flatten(lists), [pa.float64()]) is None else cls(widths[0])
        )

    def __call__(self, cells: pa.ChunkedArray) -> pa.Array:
        lists = _as_lists(cells)
        row = pc.index(
            pc.equal(pc.list_value_length(lists).fill_null(0), self.width), False
        ).as_py()
        if row >= 0:
            raise BadCellError(row, f"this is not a list of {self.width} numbers like the others")
        try:
            values = NumberReader(".", None)(pc.list_flatten(lists))
        except BadCellError as error:
            raise BadCellError(error.row // self.width, str(error)) from None
        return pa.FixedSizeListArray.from_arrays(
            pa.chunked_array(values).combine_chunks(), self.width
        )


def _as_lists(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_sequence(cells.type):
        return cells
    return pc.split_pattern_regex(pc.utf8_trim(as_strings(cells), "[] \n"), r"\s*,\s*|\s+")
