"""A labelling job in one SQLite file, which never loses a label."""

from oac.job.database import is_job
from oac.job.errors import BudgetError, StorageError, UnknownRowError
from oac.job.job import Job
from oac.job.records import Estimate, Offer, Prediction, Question, RareClass, Settings, Status, Told

__all__ = [
    "BudgetError",
    "Estimate",
    "Job",
    "Offer",
    "Prediction",
    "Question",
    "RareClass",
    "Settings",
    "Status",
    "StorageError",
    "Told",
    "UnknownRowError",
    "is_job",
]
