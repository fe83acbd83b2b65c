"""Whatever a user gives a job as rows (a path, a frame, mappings or strings) as a stream."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

import oac
from oac.errors import InputError
from oac.io import frames
from oac.io.stream import Stream
from oac.io.tables import TableFile, from_arrow
from oac.io.tables.request import match_names
from oac.job.features import schema_of
from oac.job.records import Settings

IN_MEMORY = "the data"


def open_data(data: Any, *, like: Settings | None = None, **reading: Any) -> Stream:
    """`reading` holds keywords of `oac.read`. The rows are to join those that `like` describes."""
    reading = {name: value for name, value in reading.items() if value}
    if isinstance(data, Stream):
        if reading:
            raise InputError(f"with a stream, give {', '.join(reading)} to oac.read")
        return data
    if like is not None and like.format == "table":
        reading |= {"id": like.id_column, "schema": schema_of(like)}
    if isinstance(data, str | os.PathLike):
        return oac.read(data, **reading)
    if "format" in reading:
        raise InputError("only a file has a format")
    table = frames.as_table(data) if hasattr(data, "columns") else None
    if table is None:
        table = _table_of(frames.records(data) if hasattr(data, "columns") else data, like)
        reading.setdefault("decimal", ".")
    return from_arrow(table, name=IN_MEMORY, **reading)


def format_of(stream: Stream) -> str:
    return "table" if isinstance(stream, TableFile) else "vw"


def _table_of(rows: Any, like: Settings | None) -> pa.Table:
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"expected a list of rows, got one {type(rows).__name__}")
    used = [] if like is None else like.used_columns
    text_column = (
        used[0] if like and [like.kinds.get(name) for name in used] == ["text"] else "text"
    )
    records = [{text_column: row} if isinstance(row, str) else row for row in rows]
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping) or not all(isinstance(name, str) for name in record):
            raise InputError(
                f"{IN_MEMORY}, row {number}: a job's row is a string, or a mapping from column "
                f"names, got {record!r:.60}"
            )
    names = list(dict.fromkeys(name for record in records for name in record))
    if not names:
        raise InputError(f"{IN_MEMORY} has no rows")
    table = pa.table({name: _column([record.get(name) for record in records]) for name in names})
    present = match_names(used, table.flatten().column_names)
    if used and not present:
        raise InputError(f"{IN_MEMORY} has none of the job's columns, such as {used[0]!r}")
    for name in used:
        if name not in present:
            table = table.append_column(name, pa.nulls(len(table), pa.string()))
    return table


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[:60]!r} is not valid Unicode") from None
    except (pa.ArrowException, TypeError, OverflowError):  # of mixed types: read them as text
        return _column(
            [None if value is None or value != value else str(value) for value in values]
        )
