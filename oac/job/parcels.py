"""The form in which rows are stored: small Arrow record batches, each compressed on its own.

A stored table has each shown column as it was typed (`cell:NAME`), each column that the model
reads as it reads it (`value:NAME`), and perhaps the embeddings (`vector`).
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# Small, so that one row is quick to read, and a sample of parcels is spread all over the file.
PARCEL_ROWS = 256
PARCEL_BYTES = 1 << 20

CELL, VALUE, VECTOR = "cell:", "value:", "vector"

_CODEC = pa.Codec("zstd", 1)


class Parcel(NamedTuple):
    rows: int
    size: int  # unpacked
    crc32: int
    data: bytes


def stored_table(
    cells: pa.Table, values: pa.Table, vectors: NDArray[np.float16] | None
) -> pa.Table:
    columns = {}
    for name in dict.fromkeys(cells.column_names + values.column_names):
        # Side by side, a cell and its equal value are compressed as one.
        for prefix, table in ((CELL, cells), (VALUE, values)):
            if table.schema.get_field_index(name) >= 0:
                columns[prefix + name] = table[name]
    if vectors is not None:
        buffers = [None, pa.py_buffer(vectors.tobytes())]
        columns[VECTOR] = pa.Array.from_buffers(pa.binary(vectors[0].nbytes), len(vectors), buffers)
    return pa.table(columns)


def part(table: pa.Table, prefix: str) -> pa.Table:
    """A stored table's cells or values, under their own names."""
    names = [name for name in table.column_names if name.startswith(prefix)]
    return table.select(names).rename_columns([name.removeprefix(prefix) for name in names])


def vectors_of(table: pa.Table) -> NDArray[np.float16] | None:
    if VECTOR not in table.column_names:
        return None
    packed = b"".join(table[VECTOR].to_pylist())
    return np.frombuffer(packed, np.float16).reshape(-1, table[VECTOR].type.byte_width // 2)


def pack(table: pa.Table) -> Iterator[Parcel]:
    step = max(min(PARCEL_ROWS, PARCEL_BYTES * len(table) // max(table.nbytes, 1)), 1)
    for batch in table.combine_chunks().to_batches(step):
        plain = batch.serialize()
        data = _CODEC.compress(plain, asbytes=True)
        yield Parcel(len(batch), plain.size, zlib.crc32(data), data)


def unpack(parcel: Parcel, layout: pa.Schema) -> pa.RecordBatch | None:
    """None where the parcel is damaged."""
    if zlib.crc32(parcel.data) != parcel.crc32:
        return None
    return pa.ipc.read_record_batch(_CODEC.decompress(parcel.data, parcel.size), layout)
