"""Changes of basis that make a fit small and well conditioned."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from oac.mixture.losses import Floats

Matrix: TypeAlias = Any  # a 2-D NumPy array or a SciPy sparse array, whose stubs do not combine

WIDEST_FACTORED = 2000  # columns; above it a Cholesky factor costs more than it saves
RANK_TOLERANCE = 1e-11
KEPT_COLUMNS = 100


def dense(matrix: Matrix) -> Floats:
    """Return a dense or sparse matrix as a NumPy array."""
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def whitening_basis(rows: Matrix, penalties: Floats, *, widest: int = WIDEST_FACTORED) -> Matrix:
    """Return B with Bᵀ(XᵀX + diag(penalties))B = I, leaving out columns that others explain.

    Beyond `widest` columns B is sparse and diagonal, and only the diagonal of I is met.
    """
    if rows.shape[1] > widest:
        squares = (rows * rows).sum(axis=0) + penalties
        return sparse.diags_array(_inverse_root(squares), format="csr")
    gram = dense(rows.T @ rows)
    gram[np.diag_indices_from(gram)] += penalties
    if not len(gram):
        return gram
    scales = _inverse_root(gram.diagonal())
    factor, order, rank, _ = lapack.dpstrf(gram * scales * scales[:, None], tol=RANK_TOLERANCE)
    basis = np.zeros((len(gram), rank))
    if rank:
        basis[order[:rank] - 1] = np.triu(lapack.dtrtri(factor[:rank, :rank])[0])
    return scales[:, None] * basis


def used_columns(rows: Matrix) -> tuple[Matrix, NDArray[np.int64]]:
    """Return CSR `rows` without their empty columns, and the positions of the columns kept."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    parts = rows.data.astype(np.float64), columns, rows.indptr
    return sparse.csr_array(parts, shape=(rows.shape[0], len(used))), used.astype(np.int64)


def _inverse_root(squares: Floats) -> Floats:
    return np.divide(1, np.sqrt(squares), out=np.zeros(len(squares)), where=squares > 0)


class RowSpan:
    """A few wide rows in an orthonormal basis of their span, where a ridge keeps the weights.

    The largest columns stay as they are: in the rows' inner products a date or a price would
    round the word counts away.
    """

    def __init__(self, rows: Matrix) -> None:
        self._order = np.argsort(-(rows * rows).sum(axis=0), kind="stable")
        self._rest = rows[:, self._order[KEPT_COLUMNS:]]
        self._basis = whitening_basis(self._rest.T, np.zeros(rows.shape[0]))
        kept = dense(rows[:, self._order[:KEPT_COLUMNS]])
        self.rows = np.hstack([kept, dense(self._rest @ self._rest.T) @ self._basis])

    @staticmethod
    def pays(count: int, width: int) -> bool:
        """Return whether `count` rows of this width are better fitted in their span."""
        return count + KEPT_COLUMNS < min(width / 2, WIDEST_FACTORED)

    def expand(self, weights: Floats) -> Floats:
        """Return the weights of the original columns."""
        original = np.empty(len(self._order))
        rest = self._rest.T @ (self._basis @ weights[KEPT_COLUMNS:])
        original[self._order] = np.append(weights[:KEPT_COLUMNS], rest)
        return original
