"""Small data sets for the harness, as files and in memory."""

import gzip

import pytest

from bench.data import Loaded
from oac.evaluation import Dataset
from tests.streams import linear_stream


@pytest.fixture
def sets():
    return [
        Loaded(f"set{seed}", "made", Dataset(*linear_stream(400, seed=seed))) for seed in (0, 1)
    ]


@pytest.fixture
def data_dir(tmp_path):
    """Made-up rows under the names of two sets of the catalogue, one of them the paper's."""
    folder = tmp_path / "data"
    folder.mkdir()
    for seed, name in enumerate(("shuttle", "weather")):
        with gzip.open(folder / f"{name}.svm.gz", "wt") as file:
            for row, label in zip(*linear_stream(300, seed=seed), strict=True):
                print(label, *(f"{at}:{value}" for at, value in enumerate(row, 1)), file=file)
    return folder
