"""Rows, by their numbers, as the questions that a labeller sees."""

import datetime
import math
import time
from collections.abc import Sequence
from typing import Any

from oac.job.classes import Classes
from oac.job.database import Database
from oac.job.ids import Ids
from oac.job.parcels import CELL, VALUE, part
from oac.job.records import Question
from oac.job.row_store import RowStore

_LATEST_QUERY = """
    SELECT state, class, guess, confidence, sampling_probability,
        iif(answer, answers.labeller, queries.labeller), coalesce(answers.time, queries.time)
    FROM taken AS queries LEFT JOIN answers ON answers.id = answer
    WHERE row = ? AND (state != 'pending' OR coalesce(expires > ?, TRUE))
"""
_UNASKED: tuple[Any, ...] = ("unasked", None, None, None)


def read_questions(
    rows: Sequence[int], *, database: Database, store: RowStore, ids: Ids
) -> list[Question]:
    table = store.take(rows)
    shown = zip(rows, part(table, CELL).to_pylist(), strict=True)
    values = part(table, VALUE).to_pydict()
    questions = []
    with database.reading():
        labels = Classes(database).labels
        for index, (row, cells) in enumerate(shown):
            found = database.run(_LATEST_QUERY, row, time.time()).fetchall()
            state, label, guess, confidence, *rest = found[0] if found else _UNASKED
            measures = bool(database.value("SELECT 1 FROM draws WHERE row = ?", row))
            questions.append(
                Question(
                    ids.of(row),
                    cells | {name: _plain(column[index]) for name, column in values.items()},
                    {name: cell or "" for name, cell in cells.items()},
                    state,
                    labels.get(label),
                    None if measures else labels.get(guess),
                    None if measures else confidence,
                    measures,
                    *rest,
                )
            )
    return questions


def _plain(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else int(value) if value.is_integer() else value
