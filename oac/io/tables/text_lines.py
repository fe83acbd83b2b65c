"""One text to a line, as a table with the single column `text`."""

from collections.abc import Iterator

from oac.errors import InputError
from oac.io.source import NextLineError, Source
from oac.io.tables.cells import Cells


def read_lines(source: Source) -> Iterator[Cells]:
    line = 1
    try:
        for chunk in source.lines():
            texts = [text.decode() for text in chunk.splitlines()]
            numbers = [number for number, text in enumerate(texts, line) if text.strip()]
            rows = [[texts[number - line]] for number in numbers]
            yield Cells.of_rows(["text"], rows, f"{source.name}, line", numbers)
            line += len(texts)
    except NextLineError as error:
        raise InputError(f"{source.name}, line {line}: {error}") from None
