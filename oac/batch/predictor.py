"""The best classifier on the whole sample, refitted no more often than it can change."""

from oac.batch.oracle import Classifier, Oracle, predictions
from oac.batch.sample import Sample


class Predictor:
    """Fits the rows up to the last one that was told, and checks the later ones against the fit.

    Those hold only predicted labels. A classifier that was best without them and agrees with them
    is best with them too, so predicting after every row costs about one fit a label. The result
    depends on the sample alone, and not on when it was asked for.
    """

    def __init__(self, oracle: Oracle, sample: Sample) -> None:
        self.heard = 0
        self._oracle, self._sample = oracle, sample
        self._best: Classifier | None = None
        self._checked = 0  # the rows on which `_best` is known to be best
        self._was_contradicted = False

    def hear(self, stop: int) -> None:
        """A label has arrived for the row before `stop`."""
        self.heard, self._best = max(self.heard, stop), None

    def adopt(self, classifier: Classifier) -> None:
        """Predict with an exported classifier, which comes with no sample."""
        self._best = classifier

    def classifier(self) -> Classifier:
        count = len(self._sample)
        if self._best is None:
            self._best = self._fit(self.heard)
            self._checked, self._was_contradicted = self.heard, False
        if self._checked < count:
            if self._was_contradicted or self._contradicts(self._best, self._checked, count):
                self._best, self._was_contradicted = self._fit(count), True
            self._checked = count
        return self._best

    def _fit(self, stop: int) -> Classifier:
        return self._oracle.search(self._sample.rows(0, stop)).best(self._sample.votes(0, stop))

    def _contradicts(self, classifier: Classifier, start: int, stop: int) -> bool:
        labels = predictions(classifier, self._sample.rows(start, stop))
        return bool((labels * self._sample.votes(start, stop) < 0).any())
