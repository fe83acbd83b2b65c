"""The peer to beat: refit a logistic regression, label the least sure rows of the pool, repeat."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from oac.evaluation import Dataset

# The number of labels after each batch
ROUNDS = (*range(10, 100, 10), *range(100, 300, 25), *range(300, 1001, 100))


def features(pool: Dataset, test: Dataset) -> tuple[Any, Any]:
    """Scaled numbers, one-hot categories and tf-idf words, fitted to the whole pool."""
    assert pool.schema is not None
    kinds = pool.schema.kinds
    numbers, categories, texts = (
        [name for name in kinds if kinds[name] == kind] for kind in ("number", "category", "text")
    )
    transformer = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), categories),
        *((TfidfVectorizer(sublinear_tf=True, min_df=2), name) for name in texts),
    )
    frames = [part.rows.to_pandas().fillna(dict.fromkeys(texts, "")) for part in (pool, test)]
    return transformer.fit_transform(frames[0]), transformer.transform(frames[1])


def errors(
    pool: Dataset, test: Dataset, budgets: Sequence[int], *, c: float, seed: int
) -> list[float]:
    """The test error at each budget, with the inverse penalty `c`."""
    rows, test_rows = features(pool, test)
    labels, truth = pool.labels.astype(str), test.labels.astype(str)
    margins = np.random.default_rng(seed).random(len(pool))
    asked = np.zeros(len(pool), bool)
    results = []
    for before, count in pairwise((0, *ROUNDS)):
        asked[np.argsort(np.where(asked, np.inf, margins))[: count - before]] = True
        guesses = np.full(len(test), labels[asked][0])
        if len(set(labels[asked])) > 1:
            # Columns that no labelled row holds get no weight, and would only cost time.
            used = np.flatnonzero(abs(rows[asked]).sum(axis=0))
            model = LogisticRegression(C=c, max_iter=300).fit(rows[asked][:, used], labels[asked])
            best_two = np.sort(model.predict_proba(rows[:, used]))[:, -2:]
            margins = best_two[:, 1] - best_two[:, 0]
            guesses = model.predict(test_rows[:, used])
        if count in budgets:
            results.append(float(np.mean(guesses != truth)))
    return results
