"""Whether the error interval covers the test error, and whether probabilities are calibrated."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import oac
from bench import data
from bench.auto.gain import MAX_ROWS
from bench.tables import markdown
from oac.evaluation import Dataset

SETS = (*data.STUDY_SETS, "raw/banking77-train", "raw/letter", "raw/pendigits", "raw/satimage")
BUDGETS = (100, 300, 1000)
BINS = 10


class Trial(NamedTuple):
    budget: int
    covered: bool
    width: float
    miss: float
    calibration_error: float
    plateaued: bool
    error: float
    rare_covered: list[bool]


def trials(dataset: Dataset, seed: int) -> list[Trial]:
    """One learner whose budget is raised twice, each time with the next part of the stream."""
    stream, test = dataset.split(seed)
    learner = oac.ActiveLearner(
        seed=seed, schema=dataset.schema, ask_rate=min(1, 1.1 * BUDGETS[-1] / len(stream))
    )
    rows, test_rows = learner.encode(stream.rows), learner.encode(test.rows)
    results = []
    for budget in BUDGETS:
        learner.budget = budget
        while learner.spent < budget and learner.rows_seen < len(rows):
            part = slice(learner.rows_seen, learner.rows_seen + 20)
            learner.replay(rows[part], stream.labels[part])
        estimate = learner.estimate()
        if estimate is None:
            continue
        chances = learner.predict_proba_many(test_rows)
        guesses = np.array(learner.classes)[chances.argmax(axis=1)]
        right, sureness = guesses == test.labels, chances.max(axis=1)
        bins = np.minimum(sureness * BINS, BINS - 1).astype(int)
        error, (value, low, high) = 1 - right.mean(), estimate.error
        rare = [
            (estimate.precision, right[guesses == estimate.rare_class]),
            (estimate.recall, right[test.labels == estimate.rare_class]),
        ]
        results.append(
            Trial(
                budget,
                low <= error <= high,
                high - low,
                abs(value - error),
                np.abs(np.bincount(bins, sureness - right)).sum() / len(right),
                estimate.plateaued,
                error,
                [said.low <= hits.mean() <= said.high for said, hits in rare if said and len(hits)],
            )
        )
    return results


def report(names: list[str], data_dir: Path | None, seeds: int) -> str:
    runs = []
    for name in names or SETS:
        dataset = data.load(name, data_dir, max_rows=MAX_ROWS).data
        runs += [trials(dataset, seed) for seed in range(seeds)]
    lines = []
    for budget in BUDGETS:
        some = [trial for run in runs for trial in run if trial.budget == budget]
        rare = [covered for trial in some for covered in trial.rare_covered]
        lines.append(
            [
                budget,
                len(some),
                f"{np.mean([trial.covered for trial in some]):.0%}",
                f"{100 * np.median([trial.width for trial in some]):.1f}",
                f"{100 * np.median([trial.miss for trial in some]):.1f}",
                f"{np.mean(rare):.0%}" if rare else "",
                f"{100 * np.median([trial.calibration_error for trial in some]):.1f}",
            ]
        )
    header = ["labels", "runs", "coverage", "width", "miss", "precision and recall", "calibration"]
    return f"{markdown(header, lines)}\n\n{_hints(runs)}"


def _hints(runs: list[list[Trial]]) -> str:
    """What the labels after each hint went on to buy."""
    lines = []
    for hinted, name in ((True, "plateaued"), (False, "not plateaued")):
        falls = [
            trial.error - run[-1].error
            for run in runs
            for trial in run[:-1]
            if trial.plateaued == hinted
        ]
        if falls:
            lines.append(
                [
                    name,
                    len(falls),
                    *(f"{100 * each:.1f}" for each in np.quantile(falls, [0.5, 0.9])),
                ]
            )
    return markdown(
        ["hint at 100 or 300", "cases", "median fall by 1000", "90th percentile"], lines
    )
