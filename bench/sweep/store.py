"""Finished runs in an SQLite file, by the fingerprints of their data set and learner."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import oac

# The table's name carries the format's version.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs_v1 (
    data BLOB, permutation INTEGER, learner BLOB, run BLOB NOT NULL,
    PRIMARY KEY (data, permutation, learner)
) WITHOUT ROWID
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute(_SCHEMA)

    def runs(self, data: bytes, permutation: int) -> dict[bytes, bytes]:
        """Each stored run on this permutation, by its learner."""
        query = "SELECT learner, run FROM runs_v1 WHERE data = ? AND permutation = ?"
        return dict(self._connection.execute(query, (data, permutation)))

    def add(self, runs: Iterable[tuple[bytes, int, bytes, bytes]]) -> None:
        """Keep (data, permutation, learner, run) for good: all of them, or none."""
        with self._connection:
            self._connection.executemany("REPLACE INTO runs_v1 VALUES (?, ?, ?, ?)", runs)


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            yield Store(connection)
    except sqlite3.Error as error:
        raise oac.OacError(f"cannot keep runs in {path}: {error}") from error
