"""An approximate oracle made of any scikit-learn classifier that takes `sample_weight`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from oac.batch.columns import Columns
from oac.batch.oracle import (
    Classifier,
    Fit,
    FlipRegrets,
    Floats,
    ForcedFits,
    Oracle,
    Rival,
    Search,
    Signs,
    signs,
)
from oac.batch.stumps import Stump
from oac.core.block import Block
from oac.errors import InputError, require, whole_number

SPARSE_BELOW = 0.1  # the share of non-zeros under which an estimator gets a sparse matrix
HEAVIEST_FORCE = 100  # times the number of rows


@dataclass(frozen=True, slots=True, eq=False)
class FittedEstimator:
    """A fitted scikit-learn classifier, with the layout of the matrix that it was fitted to."""

    estimator: Any
    columns: Columns
    is_sparse: bool

    def predict(self, rows: Block) -> Signs:
        return signs(self.estimator.predict(self.matrix(rows)) if len(rows) else np.empty(0))

    def matrix(self, rows: Block) -> Any:
        """The rows as the estimator takes them."""
        return self.columns.sparse(rows) if self.is_sparse else self.columns.dense(rows)


class SklearnOracle(Oracle):
    """Fits clones of a classifier, or of a pipeline that ends in one.

    It minimises a surrogate loss, so the paper's guarantees do not hold, and the disagreement test
    takes up to `fits_per_row` fits. A `random_state` left at None becomes 0, so that runs repeat.
    """

    sample_rows = 256  # each of them is tested for disagreement again in every epoch

    def __init__(self, estimator: Any, *, fits_per_row: int = 8) -> None:
        base, utils = require("sklearn.base", "sklearn"), require("sklearn.utils", "sklearn")
        if not isinstance(estimator, base.BaseEstimator) or not base.is_classifier(estimator):
            raise InputError(f"expected a scikit-learn classifier, got {estimator!r:.60}")
        last, self._weight_keyword = _last_step(estimator)
        if not utils.validation.has_fit_parameter(last, "sample_weight"):
            raise InputError(f"{type(last).__name__}.fit takes no sample_weight; an oracle must")
        self.fits_per_row = whole_number("fits_per_row", fits_per_row, least=1, most=64)
        self.estimator = base.clone(estimator)
        for name, value in self.estimator.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                self.estimator.set_params(**{name: 0})
        self._takes_sparse = utils.get_tags(estimator).input_tags.sparse

    def __repr__(self) -> str:
        return f"SklearnOracle({self.estimator!r}, fits_per_row={self.fits_per_row})"

    def fit(self, rows: Block, labels: Signs, weights: Floats) -> Classifier:
        if len(np.unique(labels)) < 2:
            return Stump(0, -math.inf, int(labels[0]) if len(labels) else -1)
        columns = Columns(rows)
        is_sparse = self._takes_sparse and len(rows.keys) < SPARSE_BELOW * len(rows) * len(columns)
        estimator = require("sklearn.base", "sklearn").clone(self.estimator)
        fitted = FittedEstimator(estimator, columns, is_sparse)
        # Weights of mean 1 keep a penalty as strong as the estimator's options say.
        weighting = {self._weight_keyword: weights / weights.mean()}
        estimator.fit(fitted.matrix(rows), labels, **weighting)
        return fitted

    def search(self, rows: Block) -> Search:
        return EstimatorSearch(self, rows)


class EstimatorSearch(Search):
    oracle: SklearnOracle

    def flip_regrets(self, fit: Fit, enough: float, most: float) -> FlipRegrets:
        return BisectedFits(fit, enough, most, self.oracle.fits_per_row)


class BisectedFits(ForcedFits):
    """Looks for the lightest weight that flips a row.

    Under a surrogate loss no single weight will do: a light one flips nothing, and a heavy one
    drags the classifier far past the row.
    """

    def __init__(self, fit: Fit, enough: float, most: float, fits: int) -> None:
        self._fits = fits
        super().__init__(fit, enough, most)

    def rival(self, row: Block, guess: int) -> Rival | None:
        light, heavy, best = 1.0, float(HEAVIEST_FORCE * self.fit.size), None
        for _ in range(self._fits):
            weight = math.sqrt(light * heavy)
            rival = self.forced(row, guess, weight)
            if rival is None:
                light = weight
            elif rival.regret <= self.enough:
                return rival
            else:
                heavy, best = weight, best if best and best.regret < rival.regret else rival
        return best


def _last_step(estimator: Any) -> tuple[Any, str]:
    """The classifier at the end of any pipelines, and the keyword that sends it the weights."""
    prefix = ""
    while isinstance(estimator, require("sklearn.pipeline", "sklearn").Pipeline):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return estimator, f"{prefix}sample_weight"
