"""Finding the rows that hold some words."""

from functools import reduce

import pyarrow.compute as pc

from oac.errors import InputError
from oac.job.parcels import CELL, part
from oac.job.row_store import RowStore

MAX_SEARCH_LENGTH = 1000


def find_rows(store: RowStore, text: str, limit: int, *, leaving_out: set[int]) -> list[int]:
    """The first rows in which each word, in any case, is part of some cell."""
    if len(text) > MAX_SEARCH_LENGTH:
        raise InputError(f"a search may have up to {MAX_SEARCH_LENGTH:,} characters")
    words = dict.fromkeys(text.encode(errors="replace").decode().split())
    found: list[int] = []
    for first, table in store.scan() if words else ():
        columns = part(table, CELL).columns
        hits = (
            reduce(
                pc.or_kleene, (pc.match_substring(each, word, ignore_case=True) for each in columns)
            )
            for word in words
        )
        indices = pc.indices_nonzero(reduce(pc.and_kleene, hits).combine_chunks())
        rows = (first + index for index in indices[: limit + len(leaving_out)].to_pylist())
        found += [row for row in rows if row not in leaving_out]
        if len(found) >= limit:
            break
    return found[:limit]
