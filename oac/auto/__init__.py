"""The default learner, and the records that it returns."""

from oac.auto.estimate import Estimate, Interval
from oac.auto.features import Feature
from oac.auto.learner import ActiveLearner, Doubt
from oac.auto.ranking import Pick

__all__ = ["ActiveLearner", "Doubt", "Estimate", "Feature", "Interval", "Pick"]
