"""Data sets, their splits, and curves against learners that are run one budget at a time."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import oac
from oac.evaluation import Dataset, learning_curve
from tests.streams import linear_stream


def numbered_file(path, count):
    """Row i has the value i + 1, and every tenth row has no label."""
    lines = (f"{'' if row % 10 == 9 else row % 2} | 1:{row + 1}\n" for row in range(count))
    path.write_text("".join(lines))
    return oac.read(path)


@pytest.mark.parametrize("algorithm", ["passive", "iwal0", "ora-iwal1", "oac"])
def test_each_point_is_the_error_of_a_learner_with_that_budget(algorithm):
    stream, test = Dataset(*linear_stream(600)).split(0)
    curve = learning_curve(oac.make_learner(algorithm), stream, test, [10, 40, 1000])
    for budget, queries, error in zip(curve.budgets, curve.queries, curve.errors, strict=True):
        learner = oac.make_learner(algorithm, budget=budget)
        learner.replay(stream.rows, stream.labels)
        assert queries == learner.spent
        assert error == np.mean(learner.predict_many(test.rows) != test.labels)
    assert curve.queries[:2] == (10, 40)


def test_a_split_is_a_seeded_shuffle_cut_at_four_fifths():
    data = Dataset(np.arange(103.0)[:, None], np.arange(103))
    stream, test = data.split(4)
    assert (len(stream), len(test)) == data.split_sizes == (82, 21)
    assert sorted([*stream.labels, *test.labels]) == list(range(103))
    assert stream.rows[:, 0].tolist() == stream.labels.tolist()
    assert data.split(4)[0].labels.tolist() == stream.labels.tolist()
    assert data.split(5)[0].labels.tolist() != stream.labels.tolist()


@pytest.mark.parametrize(
    "form",
    [
        scipy.sparse.coo_array,
        np.ndarray.tolist,
        oac.Passive().encode,
        lambda rows: pd.DataFrame(rows, index=range(len(rows), 0, -1)).add_prefix("x"),
        lambda rows: pl.DataFrame(rows, orient="row"),
        lambda rows: pa.table({f"x{at}": column for at, column in enumerate(rows.T)}),
    ],
)
def test_every_form_of_rows_gives_the_same_curve(form):
    rows, labels = linear_stream(300)
    named = np.where(labels > 0, "yes", "no")
    curve = learning_curve(oac.Passive(classes=["no", "yes"]), *Dataset(form(rows), named).split(0))
    assert curve == learning_curve(oac.Passive(), *Dataset(rows, labels).split(0))


def test_labels_keep_their_types():
    data = Dataset([[1], [2], [3]], ["b", 2, "a"])
    assert data.labels.tolist() == ["b", 2, "a"]
    assert data.classes == (2, "a", "b")


def test_reading_leaves_out_unlabelled_rows(tmp_path):
    data = Dataset.read(numbered_file(tmp_path / "rows.vw", 20))
    kept = [row for row in range(20) if row % 10 != 9]
    assert data.rows.values.tolist() == [row + 1 for row in kept]
    assert data.labels.tolist() == [row % 2 for row in kept]


@pytest.mark.parametrize("max_rows", [500, 200_000, 10**6])
def test_a_sample_taken_while_reading_is_the_sample_of_the_whole(tmp_path, max_rows):
    stream = numbered_file(tmp_path / "rows.vw", 300_000)
    assert sum(1 for _ in stream.batches()) > 1
    sample, expected = (
        Dataset.read(stream, max_rows=max_rows),
        Dataset.read(stream).sample(max_rows),
    )
    assert len(sample) == min(max_rows, 270_000)
    np.testing.assert_array_equal(sample.rows.values, expected.rows.values)
    np.testing.assert_array_equal(sample.labels, (sample.rows.values - 1) % 2)
    assert sample.rows.values.mean() == pytest.approx(150_000, rel=0.1)


def test_bad_input_is_named(tmp_path):
    with pytest.raises(oac.InputError, match="2 rows but 1 labels"):
        Dataset([[1], [2]], [1])
    with pytest.raises(oac.InputError, match="row 1 has no label"):
        Dataset([[1], [2]], [1, None])
    with pytest.raises(oac.InputError, match="at least 2 rows"):
        Dataset([[1]], [1]).split(0)
    with pytest.raises(oac.InputError, match="max_rows must be at least 1"):
        Dataset([[1]], [1]).sample(0)
    (tmp_path / "bare.vw").write_text("| a\n")
    with pytest.raises(oac.InputError, match=r"bare\.vw has no labelled rows"):
        Dataset.read(oac.read(tmp_path / "bare.vw"))
