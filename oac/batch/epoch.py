"""The record of an epoch."""

from dataclasses import dataclass
from typing import Any, Self

from oac.batch.oracle import Classifier, Oracle
from oac.batch.solver import Covering
from oac.errors import positive_number, whole_number


@dataclass(slots=True, kw_only=True)
class Epoch:
    """What governed the rows from `start` up to `end`. The first epoch asks about every row."""

    start: int
    end: int
    classifier: Classifier | None = None  # h_m, the best on the rows before `start`
    error: float | None = None  # its weighted error on them
    radius: float | None = None  # Δ
    regret_limit: float | None = None  # of the good classifiers
    region_mass: float = 1.0  # the share of the unlabelled sample on which they disagree
    least_probability: float = 1.0  # in the region
    cover: tuple[Covering, ...] = ()
    iterations: int = 0
    violation: float = 0.0  # of the worst variance constraint
    oracle_calls: int = 0
    queries: int = 0

    def state(self, oracle: Oracle) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self.__slots__}
        if self.classifier is not None:
            state["classifier"] = oracle.classifier_state(self.classifier)
        state["cover"] = [(oracle.classifier_state(each), weight) for each, weight in self.cover]
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any], oracle: Oracle) -> Self:
        epoch = cls(**state)
        for name in ("start", "end", "iterations", "oracle_calls", "queries"):
            whole_number(name, getattr(epoch, name), least=0)
        if epoch.classifier is not None:
            epoch.classifier = oracle.classifier_from(epoch.classifier)
        epoch.cover = tuple(
            Covering(oracle.classifier_from(each), positive_number("a cover's weight", weight))
            for each, weight in epoch.cover
        )
        return epoch
