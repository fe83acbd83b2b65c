"""Cross-validation of a fit: held-out scores, and the temperature that calibrates them."""

import numpy as np
from numpy.typing import NDArray

from oac.auto.arrays import Floats, Integers
from oac.auto.basis import Basis
from oac.auto.fitting import fit_model
from oac.auto.labelled import Examples

FOLDS = 5
CALIBRATION_ROWS = 400
SHARPNESS_PRIOR = 1.3
SHARPNESS_SPREAD = 0.3


class Validation:
    """Fits each fold when it is first needed. Row i belongs to fold i mod `FOLDS`."""

    def __init__(self, basis: Basis, examples: Examples, seed: int) -> None:
        self.basis, self.examples, self.seed = basis, examples, seed
        self._scores = np.zeros((len(examples), examples.classes), np.float32)
        self._fold_of = np.arange(len(examples)) % FOLDS
        self._folds_done = 0

    def held_out_scores(self, folds: int = FOLDS) -> Floats:
        """Each row's scores from a model that did not see it; 0 outside the first `folds`."""
        while self._folds_done < folds:
            held = self._fold_of == self._folds_done
            if 0 < held.sum() < len(held):
                model = fit_model(self.basis, self.examples.take(~held), self.seed)
                self._scores[held] = model.scores(self.examples.block.take(held))
            self._folds_done += 1
        return self._scores

    def sharpness(self) -> float:
        """The factor that turns scores into log probabilities: 1 / temperature."""
        folds = min(FOLDS, -(-FOLDS * CALIBRATION_ROWS // len(self.examples)))
        used = self._fold_of < folds
        scores = self.held_out_scores(folds)[used]
        return _best_sharpness(scores, self.examples.labels[used], self.examples.weights[used])


def probabilities(scores: Floats, sharpness: float) -> NDArray[np.float64]:
    odds = np.exp(sharpness * (scores.astype(np.float64) - scores.max(axis=1, keepdims=True)))
    result: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return result


def _best_sharpness(scores: Floats, labels: Integers, weights: Floats) -> float:
    """The mode of the posterior, under a log-normal prior."""
    steps = np.linspace(-4, 4, 33)
    candidates = SHARPNESS_PRIOR * np.exp(SHARPNESS_SPREAD * steps)
    given = np.arange(len(labels)), labels
    likelihoods = [
        weights @ np.log(probabilities(scores, each)[given] + 1e-3) for each in candidates
    ]
    return float(candidates[np.argmax(likelihoods - steps**2 / 2)])
