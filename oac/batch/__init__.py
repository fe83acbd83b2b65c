"""Batch ACTIVE COVER and its baselines, over any oracle that minimises weighted error."""

from oac.batch.columns import Columns
from oac.batch.constants import PRESETS, Constants
from oac.batch.epoch import Epoch
from oac.batch.estimators import SklearnOracle
from oac.batch.finite import FiniteClass
from oac.batch.learners import ActiveCover, BatchIWAL, OracularCAL
from oac.batch.oracle import Classifier, Oracle
from oac.batch.stumps import Stump, Stumps, Thresholds

__all__ = [
    "PRESETS",
    "ActiveCover",
    "BatchIWAL",
    "Classifier",
    "Columns",
    "Constants",
    "Epoch",
    "FiniteClass",
    "Oracle",
    "OracularCAL",
    "SklearnOracle",
    "Stump",
    "Stumps",
    "Thresholds",
]
