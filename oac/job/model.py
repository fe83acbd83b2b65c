"""What is worked out from a job's answers: a ranking of the rows, a predictor and its findings.

No lock on the file is held during a fit. Each result is stored with the revision that it saw.
"""

import json
import random
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

import oac
from oac.core.block import Block
from oac.errors import InputError
from oac.job.choosing import RANKING_RESERVE
from oac.job.classes import Classes
from oac.job.database import Database
from oac.job.features import encode, new_learner
from oac.job.ledger import Ledger
from oac.job.parcels import VALUE, part
from oac.job.records import Settings
from oac.job.row_store import RowStore
from oac.job.status import is_current

if TYPE_CHECKING:
    from oac import ActiveLearner
    from oac.auto import Estimate

DOUBTS_KEPT = 100
FEATURES_KEPT = 10
ROWS_READ_FOR_FEATURES = 500
ROWS_FOR_PERCENTILES = 2000


@dataclass(frozen=True, slots=True)
class _Fit:
    revision: int
    learner: "ActiveLearner"
    taught: list[int]  # row numbers, in the order taught
    numbers: NDArray[np.int64]  # of the sample's rows
    sample: Block


class Model:
    def __init__(self, database: Database, settings: Settings, store: RowStore) -> None:
        self._database = database
        self._settings = settings
        self._store = store
        self._fitting = threading.RLock()
        self._fit: _Fit | None = None
        self._loaded: tuple[int, ActiveLearner] | None = None

    def rank(self, count: int) -> int:
        """Store a ranking for `count` questions and some more, and return its length."""
        with self._fitting:
            fit = self._current_fit()
            with self._database.reading():
                taken = self._database.column("SELECT row FROM taken")
                pending = Ledger(self._database).pending(None)
            free = np.flatnonzero(~np.isin(fit.numbers, taken))
            picks = fit.learner.rank(
                fit.sample.take(free),
                count + RANKING_RESERVE,
                pending=self._encode(fit.learner, pending) if pending else None,
                random_share=0,  # the job draws its own, from all the rows and not only the free
            )
            rows = fit.numbers[free[[pick.index for pick in picks]]].tolist()
            can_guess = len(fit.learner.classes) > 1
        with self._database.writing():
            if self._advance("ranked", fit):
                find = Classes(self._database).find
                guesses = [
                    None if pick.guess is None or not can_guess else find(pick.guess)
                    for pick in picks
                ]
                self._database.run("DELETE FROM ranking")
                self._database.run_many(
                    "INSERT INTO ranking (row, guess) VALUES (?, ?)",
                    zip(rows, guesses, strict=True),
                )
        return len(picks)

    def assess(self) -> None:
        """Store the predictor, its error and its findings, which takes several more fits."""
        with self._fitting:
            fit = self._current_fit()
            predictor = fit.learner.to_bytes(exporting=True) if fit.taught else None
            estimate = fit.learner.estimate()
            findings = {
                "labels": len(fit.taught),
                **(self._findings(fit, estimate) if estimate else {}),
            }
            confidences = self._confidences(fit) if estimate else []
        with self._database.writing():
            if self._advance("assessed", fit):
                run = self._database.run
                run("REPLACE INTO model VALUES (1, ?, ?)", json.dumps(findings), predictor)
                run("DELETE FROM curve WHERE labels >= ?", len(fit.taught))
                if estimate and estimate.random_labels:
                    run("INSERT INTO curve VALUES (?, ?, ?, ?)", len(fit.taught), *estimate.error)
                self._database.run_many(
                    "UPDATE ranking SET confidence = ? WHERE place = ? AND row = ?", confidences
                )

    def stored(self) -> "ActiveLearner | None":
        """The predictor of the last refit; None if there is none that can be read."""
        with self._database.reading():
            revision = self._database.value("SELECT assessed FROM job")
            if (loaded := self._loaded) and loaded[0] == revision:
                return loaded[1]
            data = self._database.value("SELECT predictor FROM model")
        try:
            self._loaded = loaded = revision, _load(data or b"")
        except InputError:
            return None
        return loaded[1]

    def predictor(self, *, fresh: bool) -> "ActiveLearner":
        """The stored predictor, made again from the answers if it is lost or not `fresh` enough."""
        with self._database.reading():
            is_usable = not fresh or is_current(self._database, "assessed")
        if is_usable and (learner := self.stored()) is not None:
            return learner
        with self._fitting:
            fit = self._current_fit()
            if not fit.taught:
                raise InputError(f"{self._database.name} has no labels yet, so it cannot predict")
            return _load(fit.learner.to_bytes(exporting=True))

    def _current_fit(self) -> _Fit:
        with self._database.reading():
            revision, rows = self._database.run("SELECT revision, rows FROM job").fetchall()[0]
            if self._fit and self._fit.revision == revision:
                return self._fit
            names = Classes(self._database).labels
            answers = self._database.run(
                "SELECT row, class, row IN draws FROM labels ORDER BY answer"
            ).fetchall()
        learner = new_learner(self._settings)
        if self._fit and len(self._fit.numbers) == rows:
            numbers, sample = self._fit.numbers, self._fit.sample
        else:
            self._fit = None  # so that two samples are never in memory together
            numbers, table = self._store.sample(random.Random(f"{self._settings.seed} {revision}"))
            sample = encode(learner, table, self._settings)
        learner.observe(sample)
        taught = [row for row, _, _ in answers]
        if taught:
            learner.teach(
                self._encode(learner, taught),
                [names[index] for _, index, _ in answers],
                random=[bool(is_drawn) for _, _, is_drawn in answers],
            )
            learner.refit()
        self._fit = _Fit(revision, learner, taught, numbers, sample)
        return self._fit

    def _encode(self, learner: "ActiveLearner", rows: list[int]) -> Block:
        return encode(learner, self._store.take(rows), self._settings)

    def _confidences(self, fit: _Fit) -> list[tuple[float, int, int]]:
        with self._database.reading():
            ranked = self._database.run("SELECT place, row FROM ranking").fetchall()
        if not ranked:
            return []
        block = self._encode(fit.learner, [row for _, row in ranked])
        best = fit.learner.predict_proba_many(block).max(axis=1).tolist()
        return [(confidence, *each) for confidence, each in zip(best, ranked, strict=True)]

    def _findings(self, fit: _Fit, estimate: "Estimate") -> dict[str, Any]:
        learner, features = fit.learner, {}
        if self._settings.format == "table":
            rows = part(self._store.take(fit.taught[-ROWS_READ_FOR_FEATURES:]), VALUE).to_pylist()
            features = learner.telling_features(rows, FEATURES_KEPT)
        spread = np.arange(0, len(fit.sample), len(fit.sample) // ROWS_FOR_PERCENTILES + 1)
        priorities = learner.priority(fit.sample.take(spread))
        rare = [estimate.rare_class, estimate.precision, estimate.recall]
        return {
            "plateaued": estimate.plateaued,
            "rare": None if estimate.rare_class is None else rare,
            "doubts": [
                [fit.taught[each.position], each.label, each.guess, each.probability]
                for each in learner.doubts(DOUBTS_KEPT)
            ],
            "features": [[label, [each.name for each in best]] for label, best in features.items()],
            "priority_percentiles": np.percentile(priorities, range(101)).tolist(),
        }

    def _advance(self, stage: str, fit: _Fit) -> bool:
        """Mark a stage as done for this fit, unless another process has done it for a later one."""
        sql = f"UPDATE job SET {stage} = ? WHERE {stage} <= ?"
        return bool(self._database.run(sql, fit.revision, fit.revision).rowcount)


def _load(data: bytes) -> "ActiveLearner":
    return cast("ActiveLearner", oac.loads(data))
