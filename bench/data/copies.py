"""The copies of a data set that need no file of ours: River's and OpenML's."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import oac
from bench.data.catalog import OpenMLCopy, RiverCopy
from oac.evaluation import Dataset


def from_river(copy: RiverCopy) -> Dataset:
    """A set that is installed with River, whose labels are 0 and 1."""
    from river import datasets

    rows, labels = zip(*getattr(datasets, copy["name"])(), strict=True)
    return _two_classes(np.array([list(row.values()) for row in rows]), labels)


def from_openml(copy: OpenMLCopy) -> Dataset:
    """Download a set, or take it from scikit-learn's cache."""
    import pandas
    from sklearn.datasets import fetch_openml

    place = f"OpenML's set {copy['id']}"
    try:
        fetched = fetch_openml(data_id=copy["id"], as_frame="auto")
    except (OSError, ValueError) as error:
        raise oac.InputError(f"could not get {place} ({error}); try --data-dir") from error
    if fetched.details["name"].lower() != copy["name"].lower():
        raise oac.InputError(f"{place} is {fetched.details['name']!r}, not {copy['name']!r}")
    classes = np.array([str(label).removesuffix(".0") for label in fetched.target])
    is_positive = np.isin(classes, copy["positive"])
    if is_positive.all() or not is_positive.any():
        raise oac.InputError(
            f"{place} has the classes {sorted(set(classes.tolist()))}, "
            f"which {copy['positive']} does not split in two"
        )
    rows = fetched.data
    if fetched.frame is not None:
        rows = pandas.get_dummies(rows, dummy_na=True).to_numpy(float, na_value=np.nan)
    return _two_classes(rows, is_positive)


def _two_classes(matrix: Any, is_positive: ArrayLike) -> Dataset:
    return Dataset(oac.Passive().encode(matrix), np.where(is_positive, 1, -1))
