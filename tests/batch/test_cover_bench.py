"""The benchmark's problems are what they claim to be, and its command runs."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from bench.cover import runs
from bench.cover.__main__ import main
from bench.cover.problems import Problem, hard_example, noisy_thresholds
from oac.batch import Stump


def test_one_classifier_is_best_in_the_hard_example():
    instance = hard_example(4096, seed=3)
    table, count, mass = instance.oracle.predictions, 128, 6 / 64
    errors = mass * (table[:, :count] < 0).mean(axis=1) + (1 - mass) / 2
    regrets = [instance.regret(SimpleNamespace(classifier=each)) for each in instance.oracle]
    assert regrets == pytest.approx(errors - errors.min())
    assert regrets.count(0) == 1
    assert ((table[:, count:] < 0).sum(axis=0) == 1).all()

    streams = [hard_example(4096, seed).stream for seed in range(20)]
    is_telling = np.concatenate([stream.rows[:, 0] < count for stream in streams])
    labels = np.concatenate([stream.labels for stream in streams])
    assert is_telling.mean() == pytest.approx(mass, rel=0.05)
    assert labels[is_telling].all()
    assert labels[~is_telling].mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("stump", [Stump(0, 0.45), Stump(0, 0.1, -1), Stump(0, -np.inf)])
def test_a_thresholds_regret_is_its_extra_error(stump):
    instance = noisy_thresholds(200_000, 0, noise=0.2)
    guesses = (instance.stream.rows[:, 0] > stump.threshold) == (stump.sign > 0)
    extra = (guesses != instance.stream.labels).mean() - 0.2
    assert instance.regret(SimpleNamespace(classifier=stump)) == pytest.approx(extra, abs=0.005)


def test_the_saving_on_the_hard_example_grows():
    outcome = runs.measure(Problem("hard", hard_example, (1024, 4096, 16_384), runs=1))
    savings = outcome.labels[:, runs.METHODS.index("Oracular CAL")] / outcome.labels[:, 0]
    assert (savings[1:] > 1.2 * savings[:-1]).all()


@pytest.mark.full
def test_the_command_tabulates_and_plots_a_users_table(tmp_path, monkeypatch, capsys):
    lines = [f"{size},{'large' if size > 20 else 'small'}" for size in range(60)]
    (tmp_path / "sizes.csv").write_text("\n".join(["size,kind", *lines]))
    monkeypatch.chdir(tmp_path)
    options = "--dataset sizes.csv --label kind --part stumps --part tree --runs 1"
    monkeypatch.setattr(sys, "argv", ["cover", *options.split()])
    main()
    assert capsys.readouterr().out.count("\n| 48 ") == 2
    plots = sorted(path.name for path in (tmp_path / "results/cover").iterdir())
    assert plots == ["cover-stumps.png", "cover-tree.png"]
