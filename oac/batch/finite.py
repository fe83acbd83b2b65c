"""An exact oracle for a finite class, given as a table of its predictions."""

import base64
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oac.batch.oracle import Fit, FlipRegrets, Floats, Oracle, Refusal, Search, Signs, signs
from oac.batch.stumps import refusal_if_wide
from oac.core.block import Block
from oac.errors import InputError, whole_number

MOST_POINTS = 1 << 24  # rows hold single precision, which has every whole number up to here


@dataclass(frozen=True, slots=True)
class Member:
    """One row of a `FiniteClass`."""

    index: int
    labels: Signs = field(compare=False, repr=False)

    def predict(self, rows: Block) -> Signs:
        return self.labels[_numbers(rows).astype(np.intp)]


class FiniteClass(Oracle):
    """Classifier k gives point j the label `predictions[k, j]`: ±1, 0/1 or a boolean.

    A row holds one number, that of its point. Ties go to the first classifier.
    """

    rows_at_once = 1 << 14

    def __init__(self, predictions: ArrayLike) -> None:
        try:
            table = np.asarray(predictions)
        except ValueError as error:
            raise InputError(f"predictions must be a table: {error}") from None
        if table.ndim != 2 or not table.size or table.shape[1] > MOST_POINTS:
            raise InputError(
                "predictions need a row for each classifier and a column for each of up to "
                f"{MOST_POINTS:,} points, got the shape {table.shape}"
            )
        is_positive = table == 1
        if not any((is_positive | (table == negative)).all() for negative in (-1, 0)):
            raise InputError("predictions must be all ±1, all 0/1 or booleans")
        self.predictions = np.ascontiguousarray(signs(is_positive))
        self.predictions.flags.writeable = False

    def __repr__(self) -> str:
        return "FiniteClass(<{} classifiers on {} points>)".format(*self.predictions.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FiniteClass) and np.array_equal(
            self.predictions, other.predictions
        )

    def __len__(self) -> int:
        return len(self.predictions)

    def __getitem__(self, index: int) -> Member:
        return Member(range(len(self))[index], self.predictions[index])

    def fit(self, rows: Block, labels: Signs, weights: Floats) -> Member:
        return self.search(rows).best(np.multiply(labels, weights))

    def search(self, rows: Block) -> "FiniteSearch":
        return FiniteSearch(self, rows)

    def refusal(self, rows: Block) -> Refusal | None:
        count = self.predictions.shape[1]
        rule = f"a row of this FiniteClass holds one whole number from 0 to {count - 1}"
        wide = refusal_if_wide(rows, "a row of a FiniteClass holds one number")
        numbers = _numbers(rows[: wide.index] if wide else rows)
        bad = np.flatnonzero((numbers != np.floor(numbers)) | (numbers < 0) | (numbers >= count))
        return Refusal(int(bad[0]), f"{rule}, got {numbers[bad[0]]:g}") if len(bad) else wide

    def classifier_state(self, classifier: Member) -> int:
        return classifier.index

    def classifier_from(self, state: Any) -> Member:
        return self[whole_number("a classifier's index", state, least=0, most=len(self) - 1)]

    def to_json(self) -> dict[str, Any]:
        """The table at one bit a prediction."""
        bits = base64.b64encode(np.packbits(self.predictions > 0).tobytes()).decode()
        return {"shape": self.predictions.shape, "bits": bits}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        bits = np.unpackbits(np.frombuffer(base64.b64decode(saved["bits"]), np.uint8))
        classifiers, points = saved["shape"]
        return cls(bits[: classifiers * points].reshape(classifiers, points))


class FiniteSearch(Search):
    oracle: FiniteClass

    def __init__(self, oracle: FiniteClass, rows: Block) -> None:
        super().__init__(oracle, rows)
        self._points = _numbers(rows).astype(np.intp)

    def class_size(self, stream_length: int) -> int:
        return len(self.oracle)

    def best(self, votes: Floats) -> Member:
        self.calls += 1
        return self.oracle[int(self._scores(votes).argmax())]

    def flip_regrets(self, fit: Fit, enough: float, most: float) -> FlipRegrets:
        table, scores = self.oracle.predictions, self._scores(fit.votes)
        regrets = (scores.max() - scores) / (2 * fit.size)
        by_point = np.min(
            np.broadcast_to(regrets[:, None], table.shape),
            axis=0,
            where=table != table[scores.argmax()],
            initial=np.inf,
        )
        return lambda rows, guesses: by_point[_numbers(rows).astype(np.intp)]

    # Σ vote·h(x) is the total weight less twice the weight of the mistakes. einsum, unlike @,
    # makes no copy of the table in floats and adds in the same order on any number of threads.
    def _scores(self, votes: Floats) -> Floats:
        table = self.oracle.predictions
        totals = np.bincount(self._points, votes, table.shape[1]).astype(np.float64)
        scores: Floats = np.einsum("kj,j->k", table, totals)
        return scores


def _numbers(rows: Block) -> NDArray[np.float32]:
    """The one number in each row; a block does not store zeros."""
    numbers = np.zeros(len(rows), np.float32)
    numbers[np.diff(rows.starts) > 0] = rows.values
    return numbers
