"""Recognise what a column holds, from its name and its first cells."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from oac.io.tables import dates, numbers
from oac.io.tables.cells import BadCellError, filled, first_cast
from oac.io.tables.strings import read_strings

IDENTIFIER = "identifier"
# With no more strays than this among them, numbers and dates are taken to have typing errors.
STRAY_SHARE = 0.02
# With fewer cells than this, it may be chance that they all differ.
TELLING_COUNT = 20
NUMBERS_STUDIED = 20

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid)|index|key|unnamed: 0)|.*[a-z](?:Id|ID)")
_CODE = r"^[\w#.:-]*\d[\w#.:-]*$"
_DIGITS_AS_NAME = r"^(0\d+|\d{16,})$"  # leading zeros, or more digits than a number keeps
_WORDS = r"\S\s+\S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"
_SENTENCE = r"(\S+\s+){5}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{12}"


class ColumnSample:
    """The first cells of one column."""

    def __init__(self, name: str, cells: pa.ChunkedArray) -> None:
        self.name = name
        self._filled = read_strings(filled(cells))
        self.distinct = self._filled.unique()
        self.is_blank = not len(self._filled)

    @cached_property
    def kind(self) -> str:
        """One of the schema's kinds, or IDENTIFIER."""
        count = len(self._filled)
        if self.is_blank:
            return "text"
        all_differ = len(self.distinct) == count
        if _ID_NAME.fullmatch(self.name) and not self._share(r"\.\d*[1-9]$"):
            return IDENTIFIER if all_differ else "category"
        if not self._has_digits_as_names() and self._are_numbers():
            return IDENTIFIER if self._counts_rows() else "number"
        if self._are_dates():
            return "date"
        is_varied = len(self.distinct) > count / 2
        if self.name.lower() == "text" or self._share(_SENTENCE) > 0.3:
            return "text"
        if is_varied and self._share(_WORDS) > 0.3:
            return "text"
        if is_varied and count >= TELLING_COUNT and self._share(_CODE) < 0.5:
            return "text"  # such as addresses on the web, whose parts recur
        return IDENTIFIER if all_differ and count >= TELLING_COUNT else "category"

    @cached_property
    def telling_numbers(self) -> list[numbers.Number]:
        """Some of the numbers that have a mark or a unit; the least ambiguous come first."""
        dressed = self.distinct.filter(pc.match_substring_regex(self.distinct, r"[^-\d]"))
        unclear = pc.match_substring_regex(dressed, r"^-?[1-9]\d{0,2}[.,]\d{3}$")
        texts = dressed.take(pc.sort_indices(unclear))[:NUMBERS_STUDIED]
        return list(filter(None, map(numbers.parse_number, texts.to_pylist())))

    def _share(self, pattern: str) -> float:
        return float(pc.mean(pc.match_substring_regex(self._filled, pattern)).as_py())

    def _has_digits_as_names(self) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.distinct, _DIGITS_AS_NAME)).as_py())

    def _are_numbers(self) -> bool:
        if first_cast(self.distinct, [pa.float64()]) is not None:
            return True
        units = ("", numbers.usual_unit(self.telling_numbers))
        return self._nearly_all(
            lambda text: (number := numbers.parse_number(text)) is not None and number.unit in units
        )

    def _are_dates(self) -> bool:
        is_iso = dates.iso_dates(self.distinct) is not None
        return is_iso or self._nearly_all(lambda text: bool(dates.parse_date(text)))

    def _counts_rows(self) -> bool:
        count = len(self._filled)
        if count < TELLING_COUNT or len(self.distinct) < count:
            return False
        texts = self.distinct.to_pylist()
        return any(texts == list(map(str, range(first, first + count))) for first in (0, 1))

    def _nearly_all(self, fits: Callable[[str], bool]) -> bool:
        count = len(self._filled)
        allowed = max(STRAY_SHARE * count, count > 2)
        for text, repeats in self._counted():
            allowed -= 0 if fits(text) else repeats
            if allowed < 0:
                return False
        return True

    def _counted(self) -> Iterator[tuple[str, int]]:
        values, counts = self._filled.value_counts().flatten()
        return zip(values.to_pylist(), counts.to_pylist(), strict=True)


def read_presumed_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Read a column that was taken for text because its first cells were all empty."""
    strings, sample = read_strings(cells), ColumnSample("", cells)
    if sample.kind in ("number", "date"):
        raise BadCellError(
            pc.index(strings, sample.distinct[0]).as_py(),
            f"its first rows were empty, and now it holds a {sample.kind}: "
            f"give --kind COLUMN={sample.kind}, or another kind",
        )
    return strings
