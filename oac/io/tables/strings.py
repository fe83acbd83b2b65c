"""Categories and text, freed of the differences that nobody can see."""

import pyarrow as pa
import pyarrow.compute as pc

from oac.io.tables.cells import as_strings

# No-break spaces, and accents that stand apart from their letters, as macOS stores them.
_INVISIBLE = r"[\x{a0}\x{300}-\x{36f}\x{1160}-\x{11ff}\x{3099}\x{309a}]"


def read_strings(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = as_strings(cells)
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return pc.ascii_trim_whitespace(cells)
    if pc.any(pc.match_substring_regex(cells, _INVISIBLE)).as_py():
        cells = pc.utf8_normalize(pc.replace_substring(cells, "\xa0", " "), "NFC")
    return pc.utf8_trim_whitespace(cells)
