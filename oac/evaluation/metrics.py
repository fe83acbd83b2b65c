"""The area under a learning curve, and the gain over a baseline (Huang et al. 2015, section 5).

A curve's points lie along the last axis, so one call scores any stack of curves.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray


# AUC = Σ_q ½·(error_q + error_{q+1}) · log2(queries_{q+1} / queries_q)
def auc(queries: ArrayLike, errors: ArrayLike) -> NDArray[np.float64]:
    """The area as the paper prints it. A learner that stops asking stops adding to it."""
    doublings = np.log2(np.maximum(queries, 1))
    return np.asarray(np.trapezoid(np.asarray(errors, float), doublings))


def padded_auc(
    queries: ArrayLike, errors: ArrayLike, *, first: ArrayLike, last: ArrayLike
) -> NDArray[np.float64]:
    """The area from `first` to `last` labels: a curve that ends early keeps its last error."""
    errors, last = np.asarray(errors, float), np.asarray(last)
    counts = np.clip(queries, np.asarray(first)[..., None], last[..., None])
    return np.asarray(auc(counts, errors) + errors[..., -1] * np.log2(last / counts[..., -1]))


# gain = (base − value) / base
def gain(value: ArrayLike, *, base: ArrayLike) -> NDArray[np.float64]:
    """The share of a baseline's area or error that is saved: −inf if only the baseline is 0."""
    saved = np.subtract(base, value, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(saved == 0, 0, saved / np.asarray(base))
