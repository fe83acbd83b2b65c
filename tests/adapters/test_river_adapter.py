import pytest
from river import checks, datasets, evaluate, metrics

import oac
from oac.adapters.river import ActiveClassifier


@pytest.mark.full
@pytest.mark.parametrize("algorithm", oac.ALGORITHMS)
def test_it_passes_rivers_checks(algorithm):
    model = ActiveClassifier(algorithm)
    assert not model._unit_test_skips()
    checks.check_estimator(model)


@pytest.mark.parametrize("delay", [None, 20])
@pytest.mark.parametrize("algorithm", ["auto", "passive"])
def test_progressive_validation_keeps_to_the_budget(algorithm, delay):
    model = ActiveClassifier(algorithm, budget=60)
    score = evaluate.progressive_val_score(
        datasets.Phishing(), model, metrics.Accuracy(), delay=delay
    )
    assert (model.learner.spent, model.learner.pending) == (60, ())
    assert score.get() > 0.75
