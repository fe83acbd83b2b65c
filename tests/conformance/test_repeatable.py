"""The same seed and input give the same learner, however the input arrives."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import oac
from tests.streams import ask_and_tell


def outcome(learner, rows):
    return learner.spent, learner.rows_seen, learner.predict_proba_many(rows).tolist()


def replayed(make, rows, labels, **options):
    learner = make(**options)
    learner.replay(rows, labels)
    return learner


def test_it_learns(enrolled, make, rows, labels):
    learner = replayed(make, rows[:300], labels[:300])
    assert 0 < learner.spent <= learner.rows_seen == 300
    assert (learner.predict_many(rows[300:]) != labels[300:]).mean() < enrolled.most_error


def test_the_seed_fixes_the_queries(enrolled, rows, labels):
    first, again, other = (ask_and_tell(enrolled.make(seed=s), rows, labels) for s in (1, 1, 2))
    assert first == again
    assert (first != other) == enrolled.draws


@pytest.mark.parametrize("budget", [None, 25])
def test_ask_and_tell_equals_replay(make, rows, labels, budget):
    learner = make(budget=budget)
    ask_and_tell(learner, rows, labels)
    assert outcome(learner, rows) == outcome(replayed(make, rows, labels, budget=budget), rows)


def test_batch_sizes_do_not_matter(make, rows, labels):
    learner = make()
    for part in np.split(np.arange(400), [1, 2, 2, 40, 41, 333]):
        learner.replay(rows[part], labels[part])
    assert outcome(learner, rows) == outcome(replayed(make, rows, labels), rows)


def test_ask_many_equals_ask_one(trained, rows):
    other = copy.deepcopy(trained)
    singly = [(index, query) for index, row in enumerate(rows) if (query := other.ask_one(row))]
    together = trained.ask_many(rows)
    assert together
    assert [(q.index, q.id, q.guess, q.sampling_probability) for q in together] == [
        (index, q.id, q.guess, q.sampling_probability) for index, q in singly
    ]
    assert all((query.row == rows[query.index]).all() for query in together)


def test_a_function_can_give_the_labels(make, rows, labels):
    label_of = {row.tobytes(): label for row, label in zip(rows, labels, strict=True)}
    calls = []
    learner = replayed(make, rows, lambda row: calls.append(row) or label_of[row.tobytes()])
    assert len(calls) == learner.spent
    expected = replayed(make, rows, [label_of[row.tobytes()] for row in rows])
    assert outcome(learner, rows) == outcome(expected, rows)


def read_only(rows):
    rows = rows.copy()
    rows.flags.writeable = False
    return rows


FORMS = {
    "float32": lambda rows: rows.astype(np.float32),
    "fortran": np.asfortranarray,
    "strided": lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
    "read-only": read_only,
    "lists": lambda rows: rows.tolist(),
    "generator": iter,
    "csr": scipy.sparse.csr_array,
    "csc": scipy.sparse.csc_matrix,
    "coo": scipy.sparse.coo_array,
    "mappings": lambda rows: [{j: x for j, x in enumerate(row) if x} for row in rows.tolist()],
    "unnamed frame": pd.DataFrame,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_positions_agrees(make, rows, labels, form):
    learner = replayed(make, FORMS[form](rows), labels)
    assert outcome(learner, FORMS[form](rows)) == outcome(replayed(make, rows, labels), rows)


def test_every_form_of_names_agrees(enrolled, rows, labels):
    if not enrolled.reads_names:
        pytest.skip("this learner reads positions only")
    columns = {f"x{j}": rows[:, j] for j in range(4)}
    columns["side"] = np.where(rows[:, 4] > 0, "left", "right").tolist()
    columns["note"] = [f"it is {round(x)} or so" for x in rows[:, 5]]
    frame = pd.DataFrame(columns)
    expected = outcome(replayed(enrolled.make, frame.to_dict("records"), labels), frame)
    for given in (frame, pl.DataFrame(columns)):
        assert outcome(replayed(enrolled.make, given, labels), frame.iloc[:, ::-1]) == expected


def test_labels_never_asked_for_change_nothing(make, rows, labels):
    asked = ask_and_tell(make(budget=60), rows, labels)
    flipped = -labels
    flipped[asked] = labels[asked]
    assert outcome(replayed(make, rows, flipped, budget=60), rows) == outcome(
        replayed(make, rows, labels, budget=60), rows
    )


def test_predicting_and_saving_move_nothing(make, rows, labels):
    learner = make()
    for part in np.split(np.arange(400), 8):
        learner.replay(rows[part], labels[part])
        learner.predict_one(rows[0])
        learner.predict_proba_many(rows)
        learner.to_bytes()
    assert outcome(learner, rows) == outcome(replayed(make, rows, labels), rows)


@pytest.mark.parametrize("stop", [0, 1, 3, 57, 250])
@pytest.mark.parametrize(
    "revive",
    [lambda learner: oac.loads(learner.to_bytes()), lambda kept: pickle.loads(pickle.dumps(kept))],
    ids=["file", "pickle"],
)
def test_resuming_equals_not_stopping(make, rows, labels, stop, revive):
    results = []
    for interrupt in (lambda learner: learner, revive):
        learner = make(budget=120)
        learner.replay(rows[:stop], labels[:stop])
        waiting = learner.ask_many(rows[stop : stop + 30])
        learner = interrupt(learner)
        assert learner.pending == tuple(waiting)
        for kept, query in zip(learner.pending, waiting, strict=True):
            assert (kept.row == query.row).all()
            assert kept.guess == query.guess
        for query in reversed(waiting):
            learner.tell(query.id, labels[stop + query.index])
        later = ask_and_tell(learner, rows[stop + 30 :], labels[stop + 30 :])
        results.append((later, outcome(learner, rows)))
    assert results[0] == results[1]


def test_checkpoints_equal_stopping_there(make, rows, labels):
    checkpoints = make().replay_with_checkpoints(rows, labels, at=[10, 20, 9999], test_rows=rows)
    asked = ask_and_tell(make(), rows, labels)
    for checkpoint, end in zip(checkpoints, [asked[9] + 1, asked[19] + 1, 400], strict=True):
        learner = replayed(make, rows[:end], labels[:end])
        assert checkpoint.spent == learner.spent
        assert (checkpoint.predictions == learner.predict_many(rows)).all()
