"""CSV and its kin. Arrow reads text that keeps to the rules; the rest goes record by record."""

from collections.abc import Generator, Iterator, Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from oac.errors import InputError
from oac.io.source import LINE_TOO_LONG, MAX_LINE_BYTES, NextLineError, Source, count_lines
from oac.io.tables.cells import Cells
from oac.io.tables.dialect import choose_delimiter, declared_delimiter, first_records
from oac.io.tables.header import ROWS_SEARCHED, find_header
from oac.io.tables.records import NO_DELIMITER, Record, fitted, records, split_lines

# Each batch has a fixed cost for each column, so wide tables are read in larger pieces.
LEAST_BYTES_A_COLUMN = 1 << 12
MOST_LINES_SEARCHED = 20 * ROWS_SEARCHED


def first_lines(source: Source) -> list[str]:
    head = source.head(least_lines=ROWS_SEARCHED)
    return [line.decode() for line in head.splitlines(keepends=True)[:MOST_LINES_SEARCHED]]


class DelimitedText:
    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        self._source = source
        lines = first_lines(source) or ["\n"]
        if declared := declared_delimiter(lines[0]):
            lines[0] = "\n"
        self.delimiter = declared or choose_delimiter(lines, wanted)[0]
        first = first_records(lines, self.delimiter)
        header = find_header(source.name, [record.cells for record in first], wanted)
        self._names = header.names
        self._lines_above = first[header.start - 1].end if header.start else 0

    def __iter__(self) -> Iterator[Cells]:
        yield Cells.of_rows(self._names, [], "", [])
        text, line, skip = b"", self._lines_above + 1, self._lines_above
        least = enough = LEAST_BYTES_A_COLUMN * len(self._names) if len(self._names) > 100 else 1
        try:
            for chunk in self._source.lines():
                if skip:
                    above = chunk.splitlines(keepends=True)[:skip]
                    chunk, skip = chunk[sum(map(len, above)) :], skip - len(above)
                text += chunk
                while len(text) >= enough:
                    text, line = yield from self._read(text, line, is_final=False)
                    if len(text) > MAX_LINE_BYTES:
                        raise InputError(
                            f"{self._place(line)}: a quote is not closed, and {LINE_TOO_LONG}"
                        )
                    # Waiting for an open record to double keeps the time linear.
                    enough = max(min(2 * len(text), MAX_LINE_BYTES + 1), least)
        except NextLineError as error:
            text, line = yield from self._read(text, line, is_final=False)
            raise InputError(f"{self._place(line + count_lines(text))}: {error}") from None
        yield from self._read(text, line, is_final=True)

    def _read(
        self, text: bytes, line: int, *, is_final: bool
    ) -> Generator[Cells, None, tuple[bytes, int]]:
        """Yield the whole records. Return the rest of the text, and the line that it starts on."""
        whole = text[: _likely_end(text)]
        if (not is_final or whole == text) and (table := self._regular_table(whole)) is not None:
            starts = cache(lambda: [each.start for each in self._records(whole) if each.cells])
            yield Cells(table, lambda row: self._place(line + starts()[row]))
            return text[len(whole) :], line + count_lines(whole)

        lines, width = split_lines(text), len(self._names)
        rows, numbers, end, misfit = [], [], 0, None
        for record in records(lines, self.delimiter, width=width, is_final=is_final):
            if cells := fitted(record.cells, width):
                rows.append(cells)
                numbers.append(line + record.start)
            elif "".join(record.cells).strip(" \t`"):  # nor the end of a Markdown fence
                misfit = record
                break
            end = record.end
        yield Cells.of_rows(self._names, rows, f"{self._source.name}, line", numbers)
        if misfit:
            raise InputError(f"{self._place(line + misfit.start)}: {self._misfit(misfit.cells)}")
        return "".join(lines[end:]).encode(), line + end

    def _regular_table(self, text: bytes) -> pa.Table | None:
        # Arrow would let a stray quote swallow the rows after it, so the quotes are checked first.
        if not text or (b'"' in text and not _is_quoted_rightly(text, self.delimiter)):
            return None
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(
                    column_names=self._names, block_size=len(text) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self._names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _records(self, text: bytes) -> Iterator[Record]:
        return records(split_lines(text), self.delimiter, width=len(self._names), is_final=True)

    def _place(self, line: int) -> str:
        return f"{self._source.name}, line {line}"

    def _misfit(self, cells: list[str]) -> str:
        found = f"the header has {len(self._names)} cells but this row has {len(cells)}"
        if len(cells) < len(self._names):
            return f"{found}: it is cut short, or a line break in a cell lacks quotes"
        mark = "a delimiter" if self.delimiter == NO_DELIMITER else repr(self.delimiter)
        return f"{found}: a cell that holds {mark} needs quotes round it"


def _likely_end(text: bytes) -> int:
    """Where the last whole record ends, if quotes come in pairs."""
    end, is_open = len(text), b'"' in text and text.count(b'"') % 2 == 1
    while is_open and end:
        start = text.rfind(b"\n", 0, text.rfind(b'"', 0, end)) + 1
        end, is_open = start, text.count(b'"', start, end) % 2 == 0
    return end


def _is_quoted_rightly(text: bytes, delimiter: str) -> bool:
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'"(?:[^"]|"")*"| *(?:[^ "{ends}][^{ends}]*)?'
    whole = pa.array([text], pa.binary())
    return bool(pc.match_substring_regex(whole, rf"\A(?:(?:{cell})[{ends}])*\z")[0].as_py())
