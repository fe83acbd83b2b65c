"""A file's cells under one fixed set of columns, with its first rows at hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import pyarrow as pa

from oac.errors import InputError
from oac.io.tables.cells import Cells, check_width, filled
from oac.io.tables.header import is_unnamed

SAMPLE_ROWS = 2_000
SAMPLE_CELLS = 2_000_000
ROWS_SEARCHED = 100_000


class Grid:
    """`read` starts at the file's first row each time. With `has_keys`, new columns may turn up."""

    def __init__(
        self,
        name: str,
        read: Callable[[], Iterable[Cells]],
        wanted: Sequence[str],
        *,
        is_pipe: bool = False,
        has_keys: bool = False,
        delimiter: str | None = None,
    ) -> None:
        self.name = name
        self.is_pipe = is_pipe
        self.has_keys = has_keys
        self.delimiter = delimiter
        self._read = read
        rest = iter(read())
        first, fault = _first_batches(rest)
        if not first or not first[0].table.num_columns:
            raise fault or InputError(f"{name} is empty")
        self._unread: Iterator[Cells] | None = (
            chain(first, _raising(fault) if fault else rest) if is_pipe else None
        )
        sample = pa.concat_tables([cells.table for cells in first], promote_options="default")
        sample = sample.slice(0, _sample_rows(sample))
        if fault and not len(sample):
            raise fault
        check_width(name, sample.num_columns)
        self.columns = [
            column
            for column, cells in zip(sample.column_names, sample.columns, strict=True)
            if cells.null_count < len(cells) or not is_unnamed(column) or column in wanted
        ]
        self.sample = sample.select(self.columns)

    def expect(self, column: str) -> None:
        """Make room for a column that only later rows have, as JSON's rows may."""
        self.columns.append(column)
        self.sample = self.sample.append_column(column, pa.nulls(len(self.sample), pa.string()))

    def first_values(self, columns: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        """Look further down for values in columns that have none in the sample."""
        found: dict[str, list[pa.Array]] = {column: [] for column in columns}
        lacking, rows = set(columns), 0
        for cells in self.reread() if lacking else ():
            for column in list(lacking):
                found[column] += filled(cells.table[column]).chunks
                if sum(map(len, found[column])) >= SAMPLE_ROWS:
                    lacking.remove(column)
            if not lacking or (rows := rows + len(cells)) >= ROWS_SEARCHED:
                break
        return {
            column: pa.chunked_array(chunks, pa.string())[:SAMPLE_ROWS]
            for column, chunks in found.items()
        }

    def reread(self) -> Iterator[Cells]:
        """The rows up to any fault, for a look ahead; none, if that would use up a pipe."""
        with suppress(InputError):
            yield from () if self.is_pipe else self.batches(allow_new_columns=True)

    def has_later(self, column: str) -> bool:
        batches = self._read() if self.has_keys and not self.is_pipe else ()
        return any(column in cells.table.column_names for cells in batches)

    def batches(self, *, allow_new_columns: bool) -> Iterator[Cells]:
        unread, self._unread = self._unread if self.is_pipe else iter(self._read()), None
        if unread is None:
            raise InputError(f"{self.name} is a pipe, and has been read already")
        for cells in unread:
            if cells.table.column_names == self.columns:
                yield cells
                continue
            regular = Cells(self._with_own_columns(cells.table), cells.place)
            if not allow_new_columns and (new := self._first_new_cell(cells.table)):
                row, column = new
                yield regular.head(row)
                raise InputError(
                    f"{cells.place(row)}: the first rows had no column {column!r}: "
                    f"give --kind {column}=KIND, or --ignore {column}"
                )
            yield regular

    def _with_own_columns(self, table: pa.Table) -> pa.Table:
        held = dict(zip(table.column_names, table.columns, strict=True))
        empty = pa.nulls(len(table), pa.string())
        return pa.table({column: held.get(column, empty) for column in self.columns})

    def _first_new_cell(self, table: pa.Table) -> tuple[int, str] | None:
        new = set(table.column_names).difference(self.columns)
        filled = (column for column in new if table[column].null_count < len(table))
        rows = ((table[column].is_valid().index(True).as_py(), column) for column in filled)
        return min(rows, default=None)


def _sample_rows(table: pa.Table) -> int:
    return min(SAMPLE_ROWS, SAMPLE_CELLS // max(int(table.num_columns), 1))


def _first_batches(batches: Iterator[Cells]) -> tuple[list[Cells], InputError | None]:
    """The sample's rows. A fault among them waits until the rows before it have been used."""
    first, count = [], 0
    try:
        for cells in batches:
            wanted = _sample_rows(cells.table) - count
            first.append(cells)
            if (count := count + len(cells)) and len(cells) >= wanted:
                break
    except InputError as error:
        return first, error
    return first, None


def _raising(error: Exception) -> Iterator[Cells]:
    raise error
    yield
