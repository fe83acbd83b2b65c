"""One text to a line, as a table with the single column `text`."""

from collections.abc import Iterator

from oac.errors import InputError
from oac.io.source import NextLineError, Source
from oac.io.tables.cells import Cells


def read_lines(source: Source) -> Iterator[Cells]:
    line = 1
    try:
        for chunk in source.lines():
            rows = [[text.decode()] for text in chunk.splitlines()]
            numbers = range(line, line := line + len(rows))
            yield Cells.of_rows(["text"], rows, f"{source.name}, line", numbers)
    except NextLineError as error:
        raise InputError(f"{source.name}, line {line}: {error}") from None
