"""The round trip through a spreadsheet: questions out as CSV, and the filled sheet back in."""

import os
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TextIO

import oac
from oac.errors import InputError
from oac.io.csv_writing import csv_line, unescape
from oac.job.records import Question

if TYPE_CHECKING:
    from oac.job.job import Job

PREFIX = "data_"
QUESTION_COLUMNS = ("id", "label", "guess")
ANSWER_COLUMNS = ("id", "label")

_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(?:\.[0-9]{1,30}|,0{1,2})?")
_LEADING_ZERO = re.compile(r"0[0-9]")


def write_questions(job: "Job", questions: Iterable[Question], file: TextIO) -> None:
    """A sheet to fill in: id, an empty label, the model's guess, and the row's own cells."""
    file.write(csv_line([*QUESTION_COLUMNS, *own_names(job.settings.columns, QUESTION_COLUMNS)]))
    for each in questions:
        file.write(csv_line([each.id, None, each.guess, *each.cells.values()]))


def write_answers(job: "Job", file: TextIO) -> None:
    """Every labelled row: id, label, and the row's own cells."""
    file.write(csv_line([*ANSWER_COLUMNS, *own_names(job.settings.columns, ANSWER_COLUMNS)]))
    for each in job.answers():
        file.write(csv_line([each.id, each.label, *each.cells.values()]))


def own_names(columns: Sequence[str], ours: Sequence[str]) -> list[str]:
    """A user's column names, with a prefix on any that could be taken for one of ours."""
    names, used = [], set(columns)
    for name in columns:
        if name.strip().casefold() in ours:
            while name in used:
                name = PREFIX + name
            used.add(name)
        names.append(name)
    return names


def read_sheet(path: str | os.PathLike[str], **reading: Any) -> list[tuple[str, str]]:
    """Each line's id and label, which is "" where it was left blank."""
    from oac.io.tables import TableFile

    sheet = oac.read(path, id="id", label="label", **reading)
    assert isinstance(sheet, TableFile)
    pairs = []
    for cells in sheet.cells():
        ids, labels = _texts(cells.table[sheet.id]), _texts(cells.table[sheet.label])
        for index, (id, label) in enumerate(zip(ids, labels, strict=True)):
            if label and not id:
                raise InputError(f"{cells.place(index)}: the label {label!r:.60} has no id")
            if id:
                pairs.append((id, label))
    return pairs


def restore_ids(job: "Job", lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Undo what a spreadsheet does to an id that looks like a number, such as 007 to 7."""
    in_sheet = {id for id, _ in lines}
    asked_as: dict[Decimal | None, list[str]] = {}
    for id in job.asked_ids():
        asked_as.setdefault(_number(id), []).append(id)
    asked_as.pop(None, None)
    restored = []
    for id, label in lines:
        alike = asked_as.get(_number(id), [])
        # A spreadsheet drops leading zeros and never adds any.
        meant = [each for each in alike if each == id or each not in in_sheet]
        if len(meant) > 1 and label and not _LEADING_ZERO.match(id):
            names = " or ".join(map(repr, meant))
            raise InputError(f"the id {id!r} may be {names}: keep the id column as text")
        restored.append((meant[0] if len(meant) == 1 else id, label))
    return restored


def _number(id: str) -> Decimal | None:
    return Decimal(id.replace(",", ".")) if _NUMBER.fullmatch(id) else None


def _texts(cells: Any) -> list[str]:
    return [unescape((cell or "").strip()) for cell in cells.to_pylist()]
