"""The oracle made of a scikit-learn classifier."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import oac
from oac.batch import SklearnOracle, Thresholds
from oac.batch.oracle import Fit, predictions
from tests.batch.enumeration import block, noisy_thresholds


def test_bisection_finds_nearly_the_exact_region():
    rows, labels = noisy_thresholds(200, 0)
    grid, regions = block(np.linspace(0.01, 0.99, 40)[:, None]), []
    for oracle in (Thresholds(), SklearnOracle(LogisticRegression(C=100))):
        fit = Fit(oracle.search(block(rows)), labels.astype(float))
        regrets = fit.search.flip_regrets(fit, 0.12, 0.12)(grid, predictions(fit.best, grid))
        regions.append(regrets <= 0.12)
    assert 8 < regions[0].sum() < 20
    assert (regions[0] != regions[1]).sum() <= 3


def test_a_tree_learns_what_no_stump_can_and_resumes_from_a_pickle():
    rows = np.random.default_rng(0).random((700, 2))
    labels = (rows > 0.35).all(axis=1)
    tree = DecisionTreeClassifier(max_depth=2)
    learner = oac.ActiveCover(tree)
    learner.replay(rows[:130], labels[:130])
    twin = pickle.loads(pickle.dumps(learner))
    for row, label in zip(rows[130:200], labels[130:200], strict=True):
        if query := twin.ask_one(row):
            twin.tell(query, label)
    learner.replay(rows[130:200], labels[130:200])

    assert twin.spent == learner.spent < 120
    np.testing.assert_array_equal(twin.predict_many(rows), learner.predict_many(rows))
    assert (learner.predict_many(rows[200:]) == labels[200:]).mean() > 0.92
    assert tree.random_state is None
    assert not hasattr(tree, "tree_")


def test_it_cannot_be_saved_and_says_what_to_do(tmp_path):
    learner = oac.ActiveCover(DecisionTreeClassifier())
    learner.teach([[0.0], [1.0]], [0, 1])
    for write in (learner.save, learner.export):
        with pytest.raises(oac.InputError, match="pickle the learner"):
            write(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_pipeline_gets_the_weights():
    oracle = SklearnOracle(make_pipeline(StandardScaler(), make_pipeline(LogisticRegression())))
    rows, labels = block([[1.0], [1.0]]), np.array([-1, 1], np.int8)
    assert oracle.fit(rows, labels, np.array([1.0, 9.0])).predict(rows).tolist() == [1, 1]
    assert oracle.fit(rows, labels, np.array([9.0, 1.0])).predict(rows).tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("estimator", "is_sparse"),
    [(LogisticRegression(), True), (DecisionTreeClassifier(), True), (GaussianNB(), False)],
)
def test_sparse_rows_stay_sparse_if_the_estimator_takes_them(estimator, is_sparse):
    rows, labels = block(scipy.sparse.eye_array(30)), np.tile([-1, 1], 15)
    fitted = SklearnOracle(estimator).fit(rows, labels, np.ones(30))
    assert scipy.sparse.issparse(fitted.matrix(rows)) == is_sparse
    np.testing.assert_array_equal(fitted.predict(rows), labels)


def test_one_label_gives_a_constant():
    learner = oac.ActiveCover(LogisticRegression())
    learner.teach([[0.0], [1.0]], [1, 1])
    assert learner.predict_many([[-5.0], [5.0]]).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (KNeighborsClassifier(), "takes no sample_weight"),
        (LinearRegression(), "expected a scikit-learn classifier"),
        (LogisticRegression, "expected a scikit-learn classifier"),
    ],
)
def test_an_unfit_estimator_is_refused(estimator, message):
    with pytest.raises(oac.InputError, match=message):
        oac.ActiveCover(estimator)
