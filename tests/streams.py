"""Synthetic streams that many tests share."""

import numpy as np

ONLINE = ("passive", "iwal0", "iwal1", "oac", "ora-iwal0", "ora-iwal1", "ora-oac")


def linear_stream(count, width=6, *, noise=0.05, zeros=0.3, seed=0):
    """Rows that single precision holds exactly, with ±1 labels from a plane, some flipped."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, width)).astype(np.float32).astype(np.float64)
    rows[random.random(rows.shape) < zeros] = 0
    labels = np.where(rows @ np.linspace(2, -1, width) > 0.1, 1, -1)
    return rows, np.where(random.random(count) < noise, -labels, labels)


def ask_and_tell(learner, rows, labels):
    """Answer each query at once, and return the positions asked for."""
    asked = []
    for index, (row, label) in enumerate(zip(rows, labels, strict=True)):
        if query := learner.ask_one(row):
            learner.tell(query, label)
            asked.append(index)
    return asked
