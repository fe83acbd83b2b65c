"""What a job's calls return: frozen records of plain values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Label: TypeAlias = str | int | bool
RowId: TypeAlias = str | int
State: TypeAlias = Literal["unasked", "pending", "answered", "skipped"]
Progress: TypeAlias = Callable[[int], object]  # called with each further count of rows


@dataclass(frozen=True, slots=True)
class Settings:
    """What is fixed when a job is made."""

    uid: str  # random, to tell one job from another
    source: str
    format: str  # "table", or "vw" where the one column holds VW or LIBSVM rows as VW text
    id_column: str | None
    label_column: str | None  # of the known labels
    columns: list[str]  # as shown to a labeller: without the id and the known labels
    kinds: dict[str, str]
    closed_classes: bool  # whether a new class needs `add_class`
    find: Label | None
    embed: dict[str, Any] | None  # the embedding model's record
    expire_after: float | None
    seed: int

    @property
    def used_columns(self) -> list[str]:
        """The columns that the model reads."""
        return [name for name in self.columns if self.kinds.get(name) != "ignore"]


@dataclass(frozen=True, slots=True)
class Question:
    """A row, and what the job knows of it.

    A row that `measures` the error comes without the model's guess, which would sway the answer.
    """

    id: str
    row: dict[str, Any]  # numbers as numbers, and dates as ISO 8601 text
    cells: dict[str, str]  # as they were typed
    state: State
    label: Label | None = None
    guess: Label | None = None
    confidence: float | None = None
    measures: bool = False
    sampling_probability: float | None = None
    labeller: str | None = None
    time: float | None = None  # of the answer, or else of the query, in seconds since 1970


@dataclass(frozen=True, slots=True)
class Told:
    """What some answers changed."""

    added: int
    corrected: int
    unchanged: int
    new_classes: list[Label]


@dataclass(frozen=True, slots=True)
class Offer:
    """The ids of the rows that were offered, and questions about those worth a label."""

    ids: list[str]
    questions: list[Question]


@dataclass(frozen=True, slots=True)
class Prediction:
    label: Label
    probability: float
    probabilities: dict[Label, float]


@dataclass(frozen=True, slots=True)
class Estimate:
    """The model's error once it had this many labels, with a 90% interval."""

    labels: int
    error: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class RareClass:
    """Precision and recall of a rare class, each with the ends of its 90% interval."""

    label: Label
    precision: tuple[float, float, float] | None
    recall: tuple[float, float, float] | None


@dataclass(frozen=True, slots=True)
class Status:
    rows: int
    budget: int
    spent: int
    pending: int
    skipped: int
    known: int  # labels that came with the rows, at no cost
    left: int
    classes: dict[Label, int]
    labellers: dict[str, int]
    estimate: Estimate | None
    curve: list[Estimate]
    rare: RareClass | None
    hint: str | None  # set once more labels have stopped helping
    stopped: str | None  # why `ask` would give nothing
    features: dict[Label, list[str]]
    stale: bool  # whether answers or rows have changed since the last refit
