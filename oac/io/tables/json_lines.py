"""JSON objects, one to a line or all in an array. A nested key a.b becomes a column."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from oac.errors import InputError
from oac.io.source import LINE_TOO_LONG, MAX_LINE_BYTES, NextLineError, Source, count_lines
from oac.io.tables.cells import Cells, check_width, numbered

# Rows with different keys make a table of mostly empty cells; this bounds its size.
MOST_CELLS = 1 << 22

_BETWEEN_ROWS = re.compile(r"(?:[\s,\[\]]+|(?://|```).*)*")
# Numbers stay as they were typed, like the cells of any other file.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)

Row = dict[str, Any]


def read_json(source: Source) -> Iterator[Cells]:
    text, line, enough = "", 1, 0
    try:
        for chunk in chain(source.lines(), [b""]):
            text += chunk.decode().replace("\r\n", "\n").replace("\r", "\n")
            if chunk and len(text) < enough:
                continue
            rows, lines, end, fault = _decode(text, line, is_final=not chunk)
            yield from _as_cells(source.name, rows, lines)
            text, line = text[end:], line + text.count("\n", 0, end)
            if fault or len(text) > MAX_LINE_BYTES:
                raise InputError(f"{source.name}, line {line}: {fault or LINE_TOO_LONG}")
            enough = min(2 * len(text), MAX_LINE_BYTES)
    except NextLineError as error:
        line += count_lines(text.encode())
        raise InputError(f"{source.name}, line {line}: {error}") from None


def _decode(text: str, line: int, *, is_final: bool) -> tuple[list[Row], list[int], int, str]:
    """The whole rows, their lines, where they end, and what is wrong there, if anything."""
    rows: list[Row] = []
    lines: list[int] = []
    start = end = 0
    while (gap := _BETWEEN_ROWS.match(text, end)) and (end := gap.end()) < len(text):
        line, start = line + text.count("\n", start, end), end
        if text[start] != "{" and (text[start] != '"' or "[" in gap[0]):
            return rows, lines, start, 'each row must be an object, such as {"text": "hello"}'
        try:
            row, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            is_unfinished = error.pos >= len(text) and not is_final
            fault = f"this is not valid JSON: {error.msg.removesuffix(' at').lower()}"
            return rows, lines, start, "" if is_unfinished else fault
        except RecursionError:
            return rows, lines, start, "this is nested too deeply"
        rows.append(row if isinstance(row, dict) else {"text": row})
        lines.append(line)
    return rows, lines, len(text), ""


def _as_cells(file: str, rows: list[Row], lines: list[int]) -> Iterator[Cells]:
    if not rows:
        return
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    check_width(file, len(names))
    step = max(MOST_CELLS // max(len(names), 1), 1)
    for start in range(0, len(rows), step):
        columns = dict(_columns("", rows[start : start + step]))
        check_width(file, len(columns))
        yield Cells(pa.table(columns), numbered(f"{file}, line", lines[start : start + step]))


def _columns(prefix: str, rows: list[Row]) -> Iterator[tuple[str, pa.Array]]:
    for key in dict.fromkeys(chain.from_iterable(rows)):
        name, values = prefix + _spelled(key).strip(), [row.get(key) for row in rows]
        try:
            yield name, pa.array(values, pa.string())
            continue
        except (pa.ArrowException, UnicodeError):
            nested = [value if isinstance(value, dict) else {} for value in values]
        if any(nested) and name.count(".") < 8:
            yield from _columns(f"{name}.", nested)
            values = [None if isinstance(value, dict) else value for value in values]
        if any(value not in (None, {}) for value in values):
            yield name, pa.array([_spelled(value) or None for value in values], pa.string())


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{_spelled(key)}: {_spelled(each)}" for key, each in value.items())
    # An escape may stand for half of a character, as in a text that was cut to a length.
    return "" if value is None else str(value).encode(errors="replace").decode()
