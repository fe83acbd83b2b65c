"""Data sets by name or path, for every benchmark."""

from bench.data.catalog import CATALOG, STUDY_SETS, Entry
from bench.data.loading import Loaded, add_arguments, can_load, load, open_file

__all__ = [
    "CATALOG",
    "STUDY_SETS",
    "Entry",
    "Loaded",
    "add_arguments",
    "can_load",
    "load",
    "open_file",
]
