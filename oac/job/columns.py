"""Catch a misspelt column in rows given as mappings, which would otherwise pass as missing."""

from collections.abc import Iterable, Mapping
from typing import Any

from oac.errors import InputError
from oac.job.records import Settings


def check_columns(rows: Iterable[Any], settings: Settings) -> None:
    """A row may leave columns out, or bring others. To do both suggests a misspelt name."""
    used = [name for name, kind in settings.kinds.items() if kind != "ignore"]
    known = {*settings.kinds, *settings.columns}
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping):
            continue
        absent = [name for name in used if name not in row]
        if absent and (len(absent) == len(used) or not known.issuperset(row)):
            raise InputError(
                f"rows[{index}] lacks the column {absent[0]!r}: "
                "check the names, and give null or None for a value that is missing"
            )
