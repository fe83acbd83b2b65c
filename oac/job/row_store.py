"""A job's own copy of its rows: appending, fetching by number, sampling and scanning."""

import random
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oac.job.database import Database
from oac.job.parcels import PARCEL_ROWS, Parcel, pack, unpack

SAMPLE_ROWS = 100_000
SAMPLE_BYTES = 64 << 20
SCAN_BYTES = 8 << 20

_PARCEL_OF = "SELECT max(first) FROM parcels WHERE first <= ?"


class RowStore:
    """Rows never change, so a long read takes many short transactions and holds nobody up."""

    def __init__(self, database: Database, layout: pa.Schema | None = None) -> None:
        self._database = database
        if layout is None:
            with database.reading():
                layout = pa.ipc.read_schema(pa.py_buffer(database.value("SELECT layout FROM job")))
        self.layout: pa.Schema = layout

    def append(self, parcels: Sequence[Parcel]) -> None:
        """Inside a writing transaction."""
        first = self._database.value("SELECT rows + 1 FROM job")
        self._database.run(
            "UPDATE job SET rows = rows + ?, bytes = bytes + ?",
            *(sum(each.rows for each in parcels), sum(each.size for each in parcels)),
        )
        if first > 1 and len(parcels) == 1:
            # Rows that come one at a time fill up the last parcel.
            start, last = self._parcel_of(first - 1)
            if last.rows + parcels[0].rows <= PARCEL_ROWS:
                both = self._table(map(self._unpack, (last, *parcels)))
                first, parcels = start, list(pack(both))
        for parcel in parcels:
            self._database.run("REPLACE INTO parcels VALUES (?, ?, ?, ?, ?)", first, *parcel)
            first += parcel.rows

    def take(self, rows: Sequence[int]) -> pa.Table:
        """The rows with these numbers, in this order."""
        ordered = sorted(set(rows))
        with self._database.reading():
            firsts = {row: self._database.value(_PARCEL_OF, row) for row in ordered}
        batches = []
        for _, group in groupby(ordered, firsts.get):
            wanted = np.array(list(group))
            first, parcel = self._parcel_of(int(wanted[0]))
            batches.append(self._unpack(parcel).take(as_indices(wanted - first)))
        return self._table(batches).take(as_indices(np.searchsorted(ordered, rows)))

    def sample(self, chance: random.Random) -> tuple[NDArray[np.int64], pa.Table]:
        """All the rows with their numbers or, if they are too many, a random sample.

        The sample is short runs of rows, evenly spaced from a random start and wrapping round,
        so every row is equally likely and no part of a sorted file is left out.
        """
        rows, size = self._extent()
        wanted = min(SAMPLE_ROWS, SAMPLE_BYTES * rows // size + 1)
        runs = [(1, rows + 1)]
        if wanted < rows:
            count = -(-wanted // PARCEL_ROWS)
            length, stretch, shift = wanted // count, rows // count, chance.randrange(rows)
            starts = [(shift + index * stretch) % rows + 1 for index in range(count)]
            runs = [(start, min(start + length, rows + 1)) for start in starts]
            runs += [(1, start + length - rows) for start in starts if start + length > rows + 1]
        numbers = np.concatenate([np.arange(*run) for run in runs])
        return numbers, pa.concat_tables(self._between(*run) for run in runs)

    def scan(self) -> Iterator[tuple[int, pa.Table]]:
        """All the rows, a few megabytes at a time, each table with its first row's number."""
        rows, size = self._extent()
        step = SCAN_BYTES * rows // size + 1
        for start in range(1, rows + 1, step):
            yield start, self._between(start, min(start + step, rows + 1))

    def _extent(self) -> tuple[int, int]:
        with self._database.reading():
            rows, size = self._database.run("SELECT rows, bytes FROM job").fetchall()[0]
        return rows, size

    def _between(self, start: int, stop: int) -> pa.Table:
        with self._database.reading():
            found = self._database.run(
                f"SELECT * FROM parcels WHERE first >= ({_PARCEL_OF}) AND first < ?", start, stop
            ).fetchall()
        table = self._table(self._unpack(Parcel(*parcel)) for _, *parcel in found)
        return table.slice(start - found[0][0], stop - start).combine_chunks()

    def _parcel_of(self, row: int) -> tuple[int, Parcel]:
        with self._database.reading():
            sql = f"SELECT * FROM parcels WHERE first = ({_PARCEL_OF})"
            first, *parcel = self._database.run(sql, row).fetchall()[0]
        return first, Parcel(*parcel)

    def _unpack(self, parcel: Parcel) -> pa.RecordBatch:
        batch = unpack(parcel, self.layout)
        if batch is None:
            raise self._database.failure(sqlite3.SQLITE_CORRUPT)
        return batch

    def _table(self, batches: Iterable[pa.RecordBatch]) -> pa.Table:
        return pa.Table.from_batches(batches, self.layout)


def as_indices(numbers: NDArray[np.integer]) -> pa.Array:
    # Built from its buffer, since `pa.array` would import pandas.
    data = pa.py_buffer(np.ascontiguousarray(numbers, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, data])
