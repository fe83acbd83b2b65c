"""A River active-learning classifier with a hard budget."""

from collections.abc import Iterator, Mapping
from typing import Any

import oac
from oac.errors import require

require("river", "river")

from river import base  # noqa: E402
from river.active.base import ActiveLearningClassifier  # noqa: E402


class ActiveClassifier(ActiveLearningClassifier):
    """`query_one` says whether a row's label is wanted, and `learn_one` gives it, however late.

    A label that was not asked for is taught, and costs no budget. `algorithm` is one of
    `oac.ALGORITHMS`, `options` holds more keywords for that learner, and `learner` is the learner.
    """

    def __init__(
        self,
        algorithm: str = "auto",
        budget: int | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int | None = 0,
    ) -> None:
        self.algorithm = algorithm
        self.budget = budget
        self.options = options
        given = {"budget": budget, "seed": seed or 0, **(options or {})}
        self.learner = oac.make_learner(algorithm, **given)
        super().__init__(_Model(self.learner), seed)

    def _ask_for_label(self, x: dict[Any, Any], y_pred: dict[Any, float]) -> bool:
        return self.learner.ask_one(_in_order(x)) is not None

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        return ({"algorithm": algorithm} for algorithm in oac.ALGORITHMS)


class _Model(base.Classifier):
    """The learner as the plain classifier that River's wrapper expects to hold."""

    def __init__(self, learner: oac.Learner) -> None:
        self.learner = learner
        self._has_labels = False

    @property
    def _multiclass(self) -> bool:
        return isinstance(self.learner, oac.ActiveLearner)

    def learn_one(self, x: dict[Any, Any], y: Any, **_: Any) -> None:
        query = next((query for query in self.learner.pending if query.row == x), None)
        if query is None:
            self.learner.teach([_in_order(x)], [y])
        else:
            self.learner.tell(query, y)
        self._has_labels = True

    def predict_proba_one(self, x: dict[Any, Any], **_: Any) -> dict[Any, float]:
        if not self._has_labels and not self.learner.options["classes"]:
            return {} if self._multiclass else {False: 0.5, True: 0.5}
        return self.learner.predict_proba_one(_in_order(x))


def _in_order(x: dict[Any, Any]) -> dict[Any, Any]:
    """River promises that the order of features changes nothing, not even the rounding."""
    try:
        return {name: x[name] for name in sorted(x)}
    except TypeError:
        return {name: x[name] for name in sorted(x, key=repr)}
