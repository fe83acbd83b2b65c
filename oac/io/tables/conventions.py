"""Give each column the reader that its kind and its first cells call for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa

from oac.io.tables import dates, numbers
from oac.io.tables.cells import Cells, as_strings
from oac.io.tables.kinds import ColumnSample
from oac.io.tables.request import Request
from oac.io.tables.strings import read_strings

Reader = Callable[[pa.ChunkedArray], Any]


class Conventions:
    """How one file writes its numbers and dates. `reread` gives all its rows, if it can."""

    def __init__(
        self,
        samples: Mapping[str, ColumnSample],
        request: Request,
        delimiter: str | None,
        reread: Callable[[], Iterable[Cells]],
    ) -> None:
        self._samples = samples
        self._request = request
        self._delimiter = delimiter
        self._reread = reread

    def reader(self, column: str, kind: str) -> Reader:
        if kind == "number":
            return self._number_reader(self._samples[column].telling_numbers)
        if kind == "date":
            return dates.DateReader(self._date_order(column))
        return as_strings if kind == "ignore" else read_strings

    def _number_reader(self, found: list[numbers.Number]) -> Reader:
        unit = numbers.usual_unit(found)
        if mark := self._request.decimal:
            return numbers.NumberReader(mark, mark, unit)
        own = numbers.marks_shown(found)
        return numbers.NumberReader.judging(own, self._marks, self._delimiter, unit)

    @cached_property
    def _marks(self) -> set[str]:
        columns = (each for each in self._samples.values() if each.kind == "number")
        return numbers.marks_shown(number for each in columns for number in each.telling_numbers)

    def _date_order(self, column: str) -> str | None:
        texts = self._samples[column].distinct.to_pylist()
        if self._request.dates or dates.iso_dates(self._samples[column].distinct) is not None:
            return self._request.dates
        if order := dates.order_shown(texts):
            return order
        others = (each for each in self._samples.values() if each.kind == "date")
        if order := dates.order_shown(
            text for each in others for text in each.distinct.to_pylist()
        ):
            return order
        # A file sorted by date may not reach the 13th of a month for many rows.
        return (
            dates.order_shown(self._all_texts(column))
            if any(map(dates.is_ambiguous, texts))
            else None
        )

    def _all_texts(self, column: str) -> Iterator[str]:
        for cells in self._reread():
            yield from as_strings(cells.table[column]).drop_null().unique().to_pylist()
