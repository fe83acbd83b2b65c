"""How well a learner spends labels: test error against answers, the area under it, and gain."""

from oac.evaluation.curves import BUDGETS, Curve, doubling_budgets, learning_curve
from oac.evaluation.dataset import Dataset
from oac.evaluation.metrics import auc, gain, padded_auc

__all__ = [
    "BUDGETS",
    "Curve",
    "Dataset",
    "auc",
    "doubling_budgets",
    "gain",
    "learning_curve",
    "padded_auc",
]
