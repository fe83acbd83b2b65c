"""Cells as a file holds them, and the steps that every kind of column takes to read them."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from oac.errors import InputError

MAX_COLUMNS = 50_000

# What people, programs and spreadsheets write where a number or a date is missing.
MISSING_WORDS = frozenset(
    ("", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "<na>", "nan", "nat", "nil", "none")
) | {"null", "\\n", "missing", "unknown", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}


@dataclass(frozen=True, slots=True)
class Cells:
    """Some neighbouring rows. An empty cell is null; `place` names the line of a row's index."""

    table: pa.Table
    place: Callable[[int], str]

    @classmethod
    def of_rows(
        cls, names: Sequence[str], rows: Sequence[Sequence[str]], prefix: str, lines: Sequence[int]
    ) -> Self:
        """From rows that are as long as `names`. A row's place is the prefix and its line."""
        columns = zip(*rows, strict=True) if rows else ([] for _ in names)
        arrays = [pa.array([cell or None for cell in cells], pa.string()) for cells in columns]
        return cls(pa.table(arrays, names=list(names)), numbered(prefix, lines))

    def __len__(self) -> int:
        return len(self.table)

    def head(self, count: int) -> Self:
        return type(self)(self.table.slice(0, count), self.place)

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)(
            self.table.take(pa.array(rows, pa.int64())), lambda at: self.place(rows[at])
        )


class BadCellError(Exception):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def numbered(prefix: str, numbers: Sequence[int]) -> Callable[[int], str]:
    return partial(_place, prefix, numbers)


def check_width(file: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{file} has {count:,} columns; a table may have up to {MAX_COLUMNS:,}")


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING_WORDS


def is_sequence(type: pa.DataType) -> bool:
    types = pa.types
    return bool(types.is_list(type) or types.is_large_list(type) or types.is_fixed_size_list(type))


def as_strings(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any of Arrow's types, as a text file would spell them."""
    if cells.type == pa.string():
        return cells
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        with suppress(pa.ArrowException):  # whole numbers, as pandas holds them among gaps
            cells = cells.cast(pa.int64())
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return pa.chunked_array([[_spelled(value) for value in cells.to_pylist()]], pa.string())


def all_as_strings(table: pa.Table) -> pa.Table:
    return pa.table([as_strings(cells) for cells in table.columns], names=table.column_names)


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed cells, null where they hold a word for a missing value."""
    cells = pc.utf8_trim_whitespace(cells)
    words = pa.array(MISSING_WORDS, pa.string())
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), value_set=words), None, cells)


def filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells that hold a value, as trimmed strings."""
    return without_missing(as_strings(cells)).drop_null()


def read_distinct(cells: pa.ChunkedArray, read: Callable[[str], Any]) -> tuple[list[Any], pa.Array]:
    """Read each distinct cell once. Gives the values, and each row's index into them.

    `read` refuses a cell with a ValueError, which becomes a BadCellError at its first row.
    """
    coded = cells.combine_chunks().dictionary_encode()
    values: list[Any] = []
    for text in coded.dictionary.to_pylist():
        try:
            values.append(read(text))
        except ValueError as error:
            row = pc.index(coded.indices, len(values)).as_py()
            raise BadCellError(row, f"{text!r:.60} {error}") from None
    return values, coded.indices


def convert_distinct(
    cells: pa.ChunkedArray, read: Callable[[str], Any], type: pa.DataType
) -> pa.Array:
    values, indices = read_distinct(cells, read)
    return pa.array(values, type).take(indices)


def first_cast(cells: pa.ChunkedArray, types: Iterable[pa.DataType]) -> pa.ChunkedArray | None:
    """The cells in the first of the types that Arrow can read them all as."""
    for type in types:
        try:
            cells.slice(0, 16).cast(type)  # failing is slow, so fail on a few
            return cells.cast(type)
        except pa.ArrowException:
            continue
    return None


def _place(prefix: str, numbers: Sequence[int], row: int) -> str:
    return f"{prefix} {numbers[row]}"


def _spelled(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
