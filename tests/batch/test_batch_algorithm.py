"""Whole runs: each epoch against a twin that lists the class, and the labels that they need."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import brentq

import oac
from oac.batch import Constants, FiniteClass, Stump, Stumps, Thresholds
from tests.batch.enumeration import FitOnly, ListedStumps, error_of, noisy_thresholds

LEARNERS = [oac.ActiveCover, oac.OracularCAL, oac.BatchIWAL]
POINTS = 40
STEPS = np.where(np.arange(POINTS) >= np.arange(POINTS + 1)[:, None], 1, -1)


def iwal_probability(regret, deviation):
    """The equation of Beygelzimer et al. (2010), solved numerically."""
    c1, c2, root = 5 + 2 * math.sqrt(2), 5, math.sqrt(deviation)
    if regret <= root + deviation or regret == math.inf:
        return float(regret < math.inf)
    return brentq(
        lambda p: (c1 / math.sqrt(p) - c1 + 1) * root + (c2 / p - c2 + 1) * deviation - regret,
        1e-12,
        1,
    )


def checked_probabilities(kind, epoch, points, votes, length, unlabelled):
    """Check an epoch against Algorithm 1, and return each point's chance of being asked."""
    seen, errors = len(votes), error_of(STEPS[:, points], votes)
    regrets, best = errors - errors.min(), STEPS[epoch.classifier.index]
    deviation = math.log(len(STEPS) * seen / 0.05) / seen
    radius = math.sqrt(deviation * errors.min()) + 0.3 * deviation * math.log(seen)
    assert regrets[epoch.classifier.index] < 1e-12
    assert (epoch.start, epoch.error, epoch.radius) == pytest.approx((seen, errors.min(), radius))

    flip_regrets = np.where(best != STEPS, regrets[:, None], np.inf).min(axis=0)
    if kind is oac.BatchIWAL:
        return np.array([iwal_probability(regret, deviation) for regret in flip_regrets])
    region = flip_regrets <= radius
    assert epoch.region_mass == pytest.approx(region[unlabelled].mean())
    if kind is oac.OracularCAL:
        return region.astype(float)

    complexity = math.log(len(STEPS) * length / 0.05)
    least = min(0.5, 1 / (math.sqrt(seen * errors.min() / complexity) + math.log(seen)))
    loads = sum(weight * (member.labels != best) for member, weight in epoch.cover)
    odds = np.sqrt(4 * least**2 + loads + np.zeros(POINTS))
    disagreement, slack = ((best != STEPS) & region)[:, unlabelled], 0.01 * seen * radius**2
    limits = 2 * disagreement.mean(axis=1) + 0.02 * seen * radius * regrets + slack
    variances = (disagreement * (1 + 1 / odds[unlabelled])).mean(axis=1)
    assert (variances - limits).max() <= 0.01 * slack + 1e-12
    return region * odds / (1 + odds)


@pytest.mark.parametrize("with_pool", [False, True])
@pytest.mark.parametrize("kind", LEARNERS)
def test_every_epoch_follows_the_paper(kind, with_pool):
    length, random = 3000, np.random.default_rng(1)
    points, pool = random.integers(POINTS, size=length), random.integers(POINTS, size=150)
    labels = STEPS[12, points] * np.where(random.random(length) < 0.15, -1, 1)
    learner, votes = kind(FiniteClass(STEPS), stream_length=length), np.zeros(length)
    if with_pool:
        learner.use_pool(pool[:, None])
    chances, expected_queries = np.ones(POINTS), 0
    for index, point in enumerate(points):
        query = learner.ask_one([point])
        epoch = learner.epochs[-1]
        if index == epoch.start > 0:
            unlabelled = pool if with_pool else points[:index]
            sample = points[:index], votes[:index]
            chances = checked_probabilities(kind, epoch, *sample, length, unlabelled)
            assert learner.sampling_probabilities(np.c_[:POINTS]) == pytest.approx(chances)
        expected_queries += chances[point]
        if query:
            assert query.sampling_probability == pytest.approx(chances[point])
            learner.tell(query, labels[index])
            votes[index] = labels[index] / query.sampling_probability
        elif chances[point] == 0 and kind is not oac.BatchIWAL:
            votes[index] = epoch.classifier.labels[point]

    errors = error_of(STEPS[:, points], votes)
    assert errors[learner.classifier.index] == pytest.approx(errors.min())
    assert abs(learner.spent - expected_queries) < 3 * math.sqrt(expected_queries)
    assert sum(epoch.queries for epoch in learner.epochs) == learner.spent
    assert any(epoch.cover for epoch in learner.epochs) == (kind is oac.ActiveCover)


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
def test_the_best_classifier_stays_good(noise):
    for seed in range(10):
        rows, labels = noisy_thresholds(10_000, seed, noise)
        learner = oac.ActiveCover(Thresholds(), stream_length=10_000, seed=seed)
        for start, end in pairwise([0, *(3 << power for power in range(13))]):
            learner.replay(rows[start:end], labels[start:end])
            assert learner.is_good(Stump(0, 0.3))
        assert not learner.is_good(Stump(0, 0.6))
        assert learner.classifier.threshold == pytest.approx(0.3, abs=0.03)


def test_it_needs_fewer_labels_than_the_baselines():
    spent = dict.fromkeys(LEARNERS, 0)
    for kind in LEARNERS:
        for seed in range(5):
            learner = kind(Thresholds(), stream_length=10_000, seed=seed)
            learner.replay(*noisy_thresholds(10_000, seed))
            spent[kind] += learner.spent
    assert spent[oac.ActiveCover] <= min(spent[oac.OracularCAL] / 2, spent[oac.BatchIWAL] / 10)


def test_the_theorys_constants_sample_blindly_at_this_size():
    rows, labels = noisy_thresholds(10_000, 0)
    learner = oac.ActiveCover(Thresholds(), stream_length=10_000, constants="theory")
    learner.replay(rows, labels)
    last = learner.epochs[-1]
    assert (last.region_mass, last.cover) == (1, ())
    rate = 2 * last.least_probability / (1 + 2 * last.least_probability)
    assert learner.sampling_probabilities(rows) == pytest.approx(rate)
    assert 0.17 < learner.spent / 10_000 < 0.21


def test_the_theorys_beta_and_xi_are_at_their_bounds():
    bounds = oac.batch.PRESETS["theory"].bounds(rows=96, error=0.1, class_size=7, stream_length=500)
    scale = 32 * math.log(7 * 500 / 0.05) * math.log(500)
    assert bounds.slack == pytest.approx(96 * bounds.radius**2 / (8 * scale))
    assert bounds.regret_price == pytest.approx(2 * 96 * bounds.radius / scale)
    assert bounds.tolerance == pytest.approx(bounds.slack / (8 * scale))


@pytest.mark.parametrize("kind", [oac.OracularCAL, oac.BatchIWAL])
def test_an_oracle_with_only_fit_asks_the_same(kind):
    rows, labels = noisy_thresholds(700, 2, width=2)
    fast, slow = kind(Stumps()), kind(FitOnly(Stumps()))
    for learner in (fast, slow):
        learner.replay(rows, labels)
    assert [epoch.queries for epoch in fast.epochs] == [epoch.queries for epoch in slow.epochs]
    assert fast.classifier == slow.classifier
    assert fast.epochs[-1].oracle_calls == 1 < slow.epochs[-1].oracle_calls


def test_a_users_oracle_learns():
    rows, labels = noisy_thresholds(300, 0, noise=0)
    learner = oac.ActiveCover(ListedStumps(), constants=Constants(tolerance=0.5))
    learner.replay(rows.round(1), labels)
    assert learner.predict_many([[0.2], [0.4]]).tolist() == [-1, 1]
    assert learner.spent < 120
