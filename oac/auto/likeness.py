"""Rows as points whose distances say how alike they are: near-duplicates lie within 1."""

import numpy as np

from oac.auto.arrays import Floats
from oac.auto.columns import Columns
from oac.core.block import SUBWORD, Block

SKETCH_BITS = 6
# The mean square distance between two unrelated rows in each of their parts
COLUMNS_APART = 400
EMBEDDINGS_APART = 8
WORDS_APART = 5


def points(block: Block, columns: Columns) -> Floats:
    """The scaled columns, beside a count sketch (Charikar et al. 2002) of the other keys."""
    apart = np.array([COLUMNS_APART, EMBEDDINGS_APART])
    scales = np.sqrt(apart / 2) / columns.lengths()
    table = columns.read(block) * scales[columns.is_embedding.astype(int)].astype(np.float32)
    is_word = (block.keys < SUBWORD) & (columns.slots.look_up(block.keys) < 0)
    rows = np.repeat(np.arange(len(block)), np.diff(block.starts))[is_word]
    hashes = block.keys[is_word] * np.uint32(0x9E3779B1)
    cells = (rows << SKETCH_BITS) + (hashes >> (32 - SKETCH_BITS))
    signs = (hashes >> 16 & 1) - 0.5
    sketch = np.bincount(cells, signs, len(block) << SKETCH_BITS).astype(np.float32)
    sketch = sketch.reshape(len(block), 1 << SKETCH_BITS)
    sketch *= np.sqrt(WORDS_APART / 2 / (sketch**2).sum(axis=1, keepdims=True).clip(1e-9))
    return np.hstack([table, sketch])
