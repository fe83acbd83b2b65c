"""Empirical risk minimisation of a linear classifier, with a loss of its own for each batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, lsqr

from oac.mixture.bases import Matrix, RowSpan, whitening_basis
from oac.mixture.errors import NoSolutionError
from oac.mixture.losses import Floats, Loss

Part: TypeAlias = tuple[Loss, slice]

GRADIENT_TOLERANCE, RISK_TOLERANCE = 1e-7, 1e-12
KINK_TOLERANCE = 1e-4  # in units of the margin
FIRST_ROUNDING, LEAST_ROUNDING = 1.0, 0.03
MOST_ROUNDS = 40


@dataclass(frozen=True)
class Fit:
    """A linear classifier, whose score is `weights`ᵀx + `intercept`."""

    weights: Floats
    intercept: float


def fit(
    rows: Matrix,
    signs: Floats,
    batches: Sequence[tuple[Loss, int]],
    *,
    ridge: float,
    intercept: bool,
    importances: Floats | None = None,
) -> Fit:
    """Minimise Σ loss(y(wᵀx + β)) + ridge·‖w‖²/2; `batches` gives each loss its number of rows."""
    if ridge > 0 and RowSpan.pays(*rows.shape):
        span = RowSpan(rows)
        model = fit(
            span.rows, signs, batches, ridge=ridge, intercept=intercept, importances=importances
        )
        return Fit(span.expand(model.weights), model.intercept)
    parts = _merge(batches)
    if intercept and abs(signs.sum()) == len(signs):
        raise NoSolutionError("every label so far has the same class", "take more labels")
    roots = np.ones(len(signs)) if importances is None else np.sqrt(importances)
    centre = np.zeros(rows.shape[1])
    if intercept and isinstance(rows, np.ndarray):  # a far origin would cost the Gram its digits
        centre = rows.mean(axis=0)
        rows = rows - centre
    penalties = np.full(rows.shape[1], ridge)
    if intercept:
        rows, penalties = _with_ones(rows), np.append(penalties, 0.0)

    weighted = rows if importances is None else sparse.diags_array(roots) @ rows
    basis = whitening_basis(weighted, penalties / 2)
    if ridge == 0 and basis.shape[1] >= len(signs):
        raise NoSolutionError(f"{len(signs)} labels cannot determine {rows.shape[1]} weights")
    if basis.shape[1] == 0:
        weights = np.zeros(rows.shape[1])
    elif all(loss.name == "square" for loss, _ in parts):
        targets = np.concatenate([loss.target * signs[run] for loss, run in parts])
        weights = _least_squares(weighted, roots * targets, penalties / 2, basis)
    else:
        weights = _descend(rows, signs, roots**2, parts, penalties, basis)
        unbounded = ridge == 0 and all(loss.is_decreasing for loss, _ in parts)
        if unbounded and (signs * (rows @ weights)).min() > 0:
            raise NoSolutionError(f"the {len(signs)} labels are separable, so no best fit exists")
    if not intercept:
        return Fit(weights, 0.0)
    return Fit(weights[:-1], float(weights[-1] - centre @ weights[:-1]))


def _merge(batches: Sequence[tuple[Loss, int]]) -> list[Part]:
    """Join neighbouring batches that share a loss, so that many small ones cost no more."""
    parts: list[Part] = []
    end = 0
    for loss, size in batches:
        start = parts.pop()[1].start if parts and parts[-1][0] == loss else end
        end += size
        parts.append((loss, slice(start, end)))
    return parts


def _with_ones(rows: Matrix) -> Matrix:
    ones = np.ones((rows.shape[0], 1))
    if isinstance(rows, np.ndarray):
        return np.hstack([rows, ones])
    return sparse.hstack([rows, sparse.csr_array(ones)], format="csr")


def _least_squares(rows: Matrix, targets: Floats, penalties: Floats, basis: Matrix) -> Floats:
    if isinstance(basis, np.ndarray):
        return np.asarray(basis @ (basis.T @ (rows.T @ targets)))
    count, roots, scales, columns = len(targets), np.sqrt(penalties), basis.diagonal(), rows.T
    stacked = LinearOperator(
        (count + len(roots), len(roots)),
        matvec=lambda step: np.append(rows @ (scales * step), roots * scales * step),
        rmatvec=lambda gaps: scales * (columns @ gaps[:count] + roots * gaps[count:]),
        dtype=np.float64,
    )
    right_side = np.append(targets, np.zeros(len(roots)))
    return np.asarray(scales * lsqr(stacked, right_side, atol=1e-10, btol=1e-10)[0])


# L-BFGS in whitened coordinates. A kink is handled by the method of multipliers: each round
# minimises the loss's Moreau envelope of width v at the margins a - v·c, where c are the pulls of
# the round before. The pulls settle at the exact dual solution without v having to reach 0.
def _descend(
    rows: Matrix,
    signs: Floats,
    importances: Floats,
    parts: list[Part],
    penalties: Floats,
    basis: Matrix,
) -> Floats:
    columns, basis_rows = rows.T, basis.T

    def risk(position: Floats, earlier: Floats, rounding: float) -> tuple[float, Floats]:
        weights = basis @ position
        values, pulls = _envelope(parts, signs * (rows @ weights), earlier, rounding)
        shrinkage = penalties * weights
        gradient = shrinkage - columns @ (importances * signs * pulls)
        return importances @ values + shrinkage @ weights / 2, basis_rows @ gradient

    position, pulls, rounding = np.zeros(basis.shape[1]), np.zeros(len(signs)), FIRST_ROUNDING
    kinked = np.zeros(len(signs), dtype=bool)
    for loss, run in parts:
        kinked[run] = loss.has_kink
    for _ in range(MOST_ROUNDS):
        position = minimize(
            risk,
            position,
            args=(pulls, rounding),
            jac=True,
            method="L-BFGS-B",
            options={"gtol": GRADIENT_TOLERANCE, "ftol": RISK_TOLERANCE},
        ).x
        margins = signs * (rows @ (basis @ position))
        earlier, pulls = pulls, _envelope(parts, margins, pulls, rounding)[1]
        if rounding * np.abs(pulls - earlier).max(initial=0, where=kinked) < KINK_TOLERANCE:
            break
        rounding = max(rounding / 3, LEAST_ROUNDING)
    return np.asarray(basis @ position)


def _envelope(
    parts: list[Part], margins: Floats, earlier: Floats, rounding: float
) -> tuple[Floats, Floats]:
    """Return each row's loss, with its kinks rounded, and its pull."""
    values, pulls = np.empty_like(margins), np.empty_like(margins)
    for loss, run in parts:
        width = rounding if loss.has_kink else 0.0
        shifted = margins[run] - width * earlier[run]
        pull = pulls[run] = loss.pull(shifted, width)
        values[run] = loss.value(shifted + width * pull) + width * pull**2 / 2
    return values, pulls
