"""Parquet files and Arrow tables, whose cells have types already."""

import io
from collections.abc import Iterable, Iterator

import pyarrow as pa

from oac.errors import InputError
from oac.io.tables.cells import Cells, check_width, numbered
from oac.io.tables.header import unique_names

BATCH_ROWS = 1 << 14
BATCH_CELLS = 1 << 20
BUFFER_BYTES = 1 << 16


def read_parquet(name: str, file: str | io.BytesIO) -> Iterator[Cells]:
    import pyarrow.parquet

    held = file if isinstance(file, str) else pa.BufferReader(file.getvalue())
    try:
        # With a buffer, a large row group is read a page at a time.
        with pyarrow.parquet.ParquetFile(held, buffer_size=BUFFER_BYTES, pre_buffer=False) as parts:
            size = _batch_rows(name, parts.metadata.num_columns)
            batches = parts.iter_batches(size, use_threads=False)
            yield from _as_cells(name, parts.schema_arrow, batches)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from None


def read_arrow(name: str, table: pa.Table) -> Iterator[Cells]:
    return _as_cells(name, table.schema, table.to_batches(_batch_rows(name, table.num_columns)))


def _batch_rows(name: str, width: int) -> int:
    check_width(name, width)
    return min(BATCH_ROWS, max(BATCH_CELLS // max(width, 1), 256))


def _as_cells(name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[Cells]:
    yield Cells(_flat(schema.empty_table()), numbered(name, []))
    row = 1
    for batch in batches:
        numbers = range(row, row := row + len(batch))
        yield Cells(_flat(pa.table(batch)), numbered(f"{name}, row", numbers))


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    columns = [
        cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells
        for cells in table.columns
    ]
    return pa.table(columns, names=unique_names([name.strip() for name in table.column_names]))
