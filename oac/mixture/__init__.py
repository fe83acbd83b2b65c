"""Staged uncertainty sampling, and its theory on Gaussian mixtures (Mai et al.)."""

from oac.mixture.corollaries import Split, best_split, one_step, passive_error, querying_threshold
from oac.mixture.errors import NoSolutionError
from oac.mixture.forecast import Forecast
from oac.mixture.losses import Loss
from oac.mixture.pilot import Separation, estimate_separation, estimate_task
from oac.mixture.planner import Estimate, Plan, plan
from oac.mixture.plot import plot_plan
from oac.mixture.predictor import predict, separable_below
from oac.mixture.problem import Mixture, Schedule, separation_for_error
from oac.mixture.simulator import Simulation, simulate
from oac.mixture.task import Task, guess_task

__all__ = [
    "Estimate",
    "Forecast",
    "Loss",
    "Mixture",
    "NoSolutionError",
    "Plan",
    "Schedule",
    "Separation",
    "Simulation",
    "Split",
    "Task",
    "best_split",
    "estimate_separation",
    "estimate_task",
    "guess_task",
    "one_step",
    "passive_error",
    "plan",
    "plot_plan",
    "predict",
    "querying_threshold",
    "separable_below",
    "separation_for_error",
    "simulate",
]
