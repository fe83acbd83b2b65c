"""Categories and text, freed of the differences that nobody can see."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oac.io.tables.cells import as_strings

# No-break spaces, and accents that stand apart from their letters, as macOS stores them.
_INVISIBLE = r"[\x{a0}\x{300}-\x{36f}\x{1160}-\x{11ff}\x{3099}\x{309a}]"


def read_strings(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = as_strings(cells)
    if all(map(_is_ascii, cells.chunks)):
        return pc.ascii_trim_whitespace(cells)
    if pc.any(pc.match_substring_regex(cells, _INVISIBLE)).as_py():
        cells = pc.utf8_normalize(pc.replace_substring(cells, "\xa0", " "), "NFC")
    return pc.utf8_trim_whitespace(cells)


def _is_ascii(cells: pa.Array) -> bool:
    # One sweep over all the bytes is many times faster than Arrow's test of each cell.
    return bool(np.frombuffer(cells.buffers()[2] or b"", np.uint8).max(initial=0) < 0x80)
