"""Test error against labels on three sets of texts, with and without sentence embeddings."""

import argparse
import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import oac
from bench.command import run
from bench.tables import markdown

MODEL = "Xenova/all-MiniLM-L6-v2"
RESULTS = Path("results/embedding")
FILES = {
    "banking77": ("banking77-train.csv", "banking77-test.csv"),
    "rt-polarity": ("rt-polarity.jsonl.gz",),
    "20news": ("20news.jsonl.gz",),
}
BANKING_TEST_ROWS = 3080
TEST_ROWS = 2000
MOST_NEWS_ROWS = 10_000
REPORTED = (100, 300, 1000)
# The labels held after each round of choosing.
ROUNDS = (*range(10, 70, 10), 80, 100, 120, 145, 175, 210, 250, 300, 380, 480, 610, 780, 1000)


class Texts(NamedTuple):
    texts: list[str]
    labels: NDArray[Any]
    vectors: NDArray[np.float16]


@cache
def embedder() -> oac.Embedder:
    return oac.Embedder(MODEL)


def load(name: str, data_dir: Path) -> Texts:
    """A set with its test rows last. The vectors are computed once, and kept under results/."""
    paths = [data_dir / "raw" / file for file in FILES[name]]
    if name == "banking77":
        frame = pd.concat(map(pd.read_csv, paths)).rename(columns={"category": "label"})
    else:
        frame = pd.read_json(paths[0], lines=True).sample(frac=1, random_state=0)
        frame = frame[:MOST_NEWS_ROWS] if name == "20news" else frame
    texts = frame["text"].tolist()
    digest = hashlib.sha256("\0".join([embedder().fingerprint, *texts]).encode()).hexdigest()
    kept = RESULTS / f"{name}-{digest[:12]}.npy"
    if not kept.exists():
        RESULTS.mkdir(parents=True, exist_ok=True)
        np.save(kept, embedder().embed(texts))
    return Texts(texts, frame["label"].to_numpy(str), np.load(kept))


def errors_by_round(name: str, data: Texts, *, embeds: bool, seed: int) -> list[float]:
    """Choose from all the rows but the test rows, a round at a time."""
    learner = oac.ActiveLearner(
        budget=ROUNDS[-1], max_pending=None, seed=seed, embed=embedder() if embeds else None
    )
    rows = learner.encode(data.texts, vectors=data.vectors if embeds else None)
    split = len(rows) - (BANKING_TEST_ROWS if name == "banking77" else TEST_ROWS)
    order = np.random.default_rng(seed).permutation(split)
    pool, errors = rows.take(order), []
    for labels in ROUNDS:
        for query in learner.choose(pool, labels - learner.spent):
            learner.tell(query, data.labels[order[query.index]])
        errors.append(float(np.mean(learner.predict_many(rows[split:]) != data.labels[split:])))
    return errors


def saving(plain: NDArray[Any], embedded: NDArray[Any], labels: int) -> str:
    """How few labels reach, with embeddings, the error that `labels` reach without."""
    target = plain[ROUNDS.index(labels)]
    # A round counts only if no later one is worse, so that a lucky dip is no saving.
    rising = np.maximum.accumulate(embedded[::-1])
    if rising[0] > target:
        return f"over {ROUNDS[-1]:,}"
    if rising[-1] <= target:
        return f"{ROUNDS[0]} or fewer"
    needed = np.exp(np.interp(target, rising, np.log(ROUNDS[::-1])))
    return f"{needed:.0f} ({labels / needed:.1f}× fewer)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="the folder that holds raw/")
    parser.add_argument("--dataset", action="append", choices=FILES, help="by default, all")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    table, seeds = [], range(options.seeds)
    for name in options.dataset or FILES:
        data = load(name, options.data_dir)
        plain, embedded = (
            np.mean([errors_by_round(name, data, embeds=embeds, seed=seed) for seed in seeds], 0)
            for embeds in (False, True)
        )
        errors = [
            " / ".join(f"{100 * curve[ROUNDS.index(labels)]:.1f}" for labels in REPORTED)
            for curve in (plain, embedded)
        ]
        table.append([name, *errors, *(saving(plain, embedded, each) for each in REPORTED[1:])])
    matches = [f"labels to match {labels:,}" for labels in REPORTED[1:]]
    print(markdown(["", "words alone", "with embeddings", *matches], table))


if __name__ == "__main__":
    run(main)
