"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24 3:05 PM, 31 Jan 2024."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import pyarrow as pa

from oac.io.tables.cells import as_strings, convert_distinct, first_cast, without_missing

TIMESTAMP = pa.timestamp("us")
_ISO_TYPES = (TIMESTAMP, pa.timestamp("us", "UTC"))
_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:length]: month for month, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<seconds>:\d\d(?:[.,]\d+)?)?"
    r"\s?(?P<half>[ap]m)? ?(?:z|utc|gmt|(?P<zone>[-+]\d\d(?::?\d\d)?))?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        # With points the day comes first; 1.2.10 is more likely a version.
        rf"(?=\d\d\.\d\d\.|[\d.]+\d{{4}})(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"{_WEEKDAY}{_DAY}\.?[- /](?P<month>[a-z]{{3,9}})[.,]?[- /]{_YEAR}",
        rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})\.? {_DAY},? (?P<year>\d{{4}})",
    )
]


def parse_date(text: str) -> dict[str, datetime]:
    """The time in UTC, for each order ("dmy", "mdy") in which the text makes sense."""
    text = text.strip().lower()
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        return {}
    parts = match.groupdict()
    times = {}
    for order, day, month in (("dmy", "first", "second"), ("mdy", "second", "first")):
        with suppress(ValueError, OverflowError):
            times[order] = _time(
                parts, parts.get(day) or parts["day"], parts.get(month) or parts["month"]
            )
    return times


def order_shown(texts: Iterable[str]) -> str | None:
    """The order that the first telling date proves, as 31/01/2024 does."""
    return next((next(iter(times)) for times in map(parse_date, texts) if len(times) == 1), None)


def is_ambiguous(text: str) -> bool:
    return len(set(parse_date(text).values())) > 1


def iso_dates(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    times = first_cast(cells, _ISO_TYPES)
    return None if times is None else times.cast(TIMESTAMP)


@dataclass(frozen=True, slots=True)
class DateReader:
    """Reads a column. A time without a zone counts as UTC."""

    order: str | None

    def __call__(self, cells: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            return cells.cast(TIMESTAMP, safe=False)
        cells = without_missing(as_strings(cells))
        times = iso_dates(cells)
        return convert_distinct(cells, self._read, TIMESTAMP) if times is None else times

    def _read(self, text: str) -> datetime:
        times = parse_date(text)
        if self.order in times:
            return times[self.order]
        if times and self.order:
            raise ValueError(f"is not in the order of the other dates, {self.order}")
        if len(set(times.values())) > 1:
            raise ValueError("could be day first or month first: give --dates dmy or --dates mdy")
        if not times:
            raise ValueError(
                "is not a date such as 2024-03-31: correct it, or use --kind COLUMN=category"
            )
        return next(iter(times.values()))


def _time(parts: dict[str, str], day: str, month: str) -> datetime:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # the POSIX rule
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    time = datetime.fromisoformat(
        f"{year:04}-{_MONTH_OF.get(month) or int(month):02}-{int(day):02}T{hour:02}:"
        f"{parts['minute'] or '00'}{parts['seconds'] or ''}{parts['zone'] or ''}"
    )
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
