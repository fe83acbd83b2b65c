"""The setting of Figure 1 in Mai et al."""

import numpy as np
from scipy.linalg import toeplitz

from oac.mixture import Mixture, Schedule

DIMENSION = 100
FIRST_BATCHES = (160, 210, 260)
RUNS = 100


def figure_one_mixture() -> Mixture:
    """Return the mixture with μ = ¼·1 and Σ_ij = 0.4^|i - j|."""
    return Mixture.from_moments(np.full(DIMENSION, 0.25), toeplitz(0.4 ** np.arange(DIMENSION)))


def figure_one_schedule(first_batch: int) -> Schedule:
    """Return a random batch and 20 queried batches of 10; the paper leaves their number open."""
    return Schedule([first_batch] + [10] * 20, band=0.1)
