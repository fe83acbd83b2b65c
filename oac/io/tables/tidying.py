"""Rows that are not data: empty ones, a header that comes again, a line of totals."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oac.errors import InputError
from oac.io.tables.cells import Cells
from oac.io.tables.header import is_unnamed
from oac.io.tables.numbers import parse_number

TOTAL_WORDS = frozenset(
    (
        "total",
        "totals",
        "grand total",
        "sum",
        "summe",
        "gesamt",
        "totaal",
        "totale",
        "total général",
    )
)


def data_rows(batches: Iterable[Cells]) -> Iterator[Cells]:
    """The first batch is given even if it is empty, for the names of its columns."""
    totals, is_first = None, True
    for batch in batches:
        cells = _without_filler(batch) if len(batch) else batch
        if len(cells):
            if totals is not None:
                yield totals  # more rows follow, so it was one like them
            last = len(cells) - 1
            totals = cells.take([last]) if _ends_with_totals(cells.table) else None
            yield cells if totals is None else cells.head(last)
        elif is_first:
            yield cells
        is_first = False
    if totals is not None:
        raise InputError(f"{totals.place(0)}: this looks like a row of totals: delete it")


def _without_filler(cells: Cells) -> Cells:
    is_empty, is_header = pa.scalar(True), pa.scalar(cells.table.num_columns > 1)
    for name, column in zip(cells.table.column_names, cells.table.columns, strict=True):
        texts = pc.utf8_trim_whitespace(column).fill_null("")
        is_empty = pc.and_(is_empty, pc.equal(texts, ""))
        is_header = pc.and_(is_header, pc.equal(texts, "" if is_unnamed(name) else name))
        if not pc.any(is_filler := pc.or_(is_empty, is_header)).as_py():
            return cells
    return cells.take(np.flatnonzero(~is_filler.to_numpy()).tolist())


def _ends_with_totals(table: pa.Table) -> bool:
    filled = (column for column in table.columns if column[-1].as_py())
    first = next(filled)
    if first[-1].as_py().strip(" :").lower() not in TOTAL_WORDS:
        return False
    numbers = [parse_number(column[-1].as_py()) for column in filled]
    return bool(numbers) and all(numbers) and first.index(first[-1]).as_py() == len(first) - 1
