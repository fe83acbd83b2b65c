"""Test error against labels on three sets of texts, with and without sentence embeddings."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import oac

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
# Each round adds about a fifth to the labels.
ROUNDS = (10, 15, 20, 25, 30, 40, 50, 60, 70, 85, 100, 120, 145, 175, 210, 250, 300, 365, 445)
ROUNDS += (545, 665, 815, 1000)  # type: ignore[assignment]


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
