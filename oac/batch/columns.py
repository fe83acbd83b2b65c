"""Blocks as matrices, for oracles that are built on other libraries."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from oac.batch.rows import tidy
from oac.core.block import Block

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Arrays up to this width keep their columns in place, for options that name a column by position.
WIDEST_KEPT = 1 << 12


class Columns:
    """Gives each feature of the training rows a column, and lays out any rows to match.

    A missing value becomes 0, and a feature that the training rows lacked is left out.
    """

    def __init__(self, rows: Block) -> None:
        width = max(rows.width, 1) if rows.width <= WIDEST_KEPT else 1
        self.keys = np.union1d(np.arange(width, dtype=np.uint32), rows.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def dense(self, rows: Block) -> NDArray[np.float64]:
        """A 2-D array with a row for each row."""
        values, places = self._entries(rows)
        matrix = np.zeros((len(rows), len(self)))
        matrix[places] = values
        return matrix

    def sparse(self, rows: Block) -> "csr_array[np.float64, tuple[int, int]]":
        """The same as a SciPy sparse array."""
        from scipy.sparse import csr_array

        return csr_array(self._entries(rows), shape=(len(rows), len(self)))

    def _entries(
        self, rows: Block
    ) -> tuple[NDArray[np.float64], tuple[NDArray[np.int32], NDArray[np.int32]]]:
        rows = tidy(rows)
        indices = np.repeat(np.arange(len(rows), dtype=np.int32), np.diff(rows.starts))
        columns = np.searchsorted(self.keys[:-1], rows.keys).astype(np.int32)
        known = self.keys[columns] == rows.keys
        return rows.values[known].astype(np.float64), (indices[known], columns[known])
