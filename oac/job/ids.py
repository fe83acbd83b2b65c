"""Between the ids that users see and the rows' numbers."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence

from oac.errors import InputError
from oac.job.database import Database
from oac.job.errors import UnknownRowError
from oac.job.records import RowId

_ROW_NUMBER = re.compile(r"[0-9]{1,18}")


class Ids:
    """A row's id is its cell in the id column, if the job has one, and otherwise its number."""

    def __init__(self, database: Database, column: str | None) -> None:
        self._database = database
        self._column = column

    def of(self, row: int) -> str:
        if self._column is None:
            return str(row)
        return str(self._database.value("SELECT id FROM ids WHERE row = ?", row))

    def row(self, id: RowId) -> int:
        text = str(id).strip()
        if self._column is not None:
            row = self._database.value("SELECT row FROM ids WHERE id = ?", text)
        elif _ROW_NUMBER.fullmatch(text):
            row = self._database.value("SELECT ? FROM job WHERE ? <= rows", int(text), int(text))
        else:
            row = None
        if not row:
            raise UnknownRowError(f"no row has the id {text!r:.80}")
        return int(row)

    def rows(self, ids: Iterable[RowId]) -> list[int]:
        return [self.row(id) for id in ([ids] if isinstance(ids, str | int) else ids)]

    def append(self, first_row: int, ids: Sequence[str]) -> None:
        try:
            # One statement for them all is several times faster than one for each.
            self._database.run(
                "INSERT INTO ids SELECT ? + key, value FROM json_each(?)",
                *(first_row, json.dumps(ids, ensure_ascii=False)),
            )
        except sqlite3.IntegrityError:
            seen = set()
            for id in ids:
                if id in seen or self._database.value("SELECT 1 FROM ids WHERE id = ?", id):
                    raise self._repeated(id, "is in the job already, or comes twice") from None
                seen.add(id)
            raise

    def index(self) -> None:
        """Index a new job's ids, all at once, which takes one sort."""
        try:
            self._database.run("CREATE UNIQUE INDEX rows_by_id ON ids (id)")
        except sqlite3.IntegrityError:
            id, first, last = self._database.run(
                "SELECT id, min(row), max(row) FROM ids GROUP BY id HAVING count(*) > 1 LIMIT 1"
            ).fetchall()[0]
            raise self._repeated(id, f"is repeated, in rows {first:,} and {last:,}") from None

    def _repeated(self, id: str, fault: str) -> InputError:
        return InputError(f"column {self._column!r}: the id {id!r:.80} {fault}; ids must differ")
