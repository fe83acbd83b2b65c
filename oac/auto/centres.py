"""Choose the kernel: how to measure distance between rows, and where to put the bumps."""

import numpy as np

from oac.auto.arrays import TILE, Floats
from oac.auto.kernel import Kernel

SHARPNESS = 2.0  # a bump falls to exp(−this) at the median distance between two rows
NEIGHBOURS = 2
NEIGHBOUR_POOL = 1024
WHITE = 0.25
WH2 = 0.05
BASE_CENTRES = 256
MAX_CENTRES = 512


def fit_kernel(
    labelled: Floats, table: Floats, relevance: Floats, random: np.random.Generator
) -> Kernel:
    """Bumps near some of the labelled rows, with each column stretched by its relevance."""
    table = table[:NEIGHBOUR_POOL]
    stretch = np.sqrt(relevance)
    mixing = _half_whitening(table * stretch)

    def place(rows: Floats) -> Floats:
        placed: Floats = (rows * stretch) @ mixing if len(mixing) else rows * stretch
        return placed

    points = place(table)
    typical = max(
        np.median(square_distances(points[:64], points[-64:])), 0.2 * points.var(axis=0).sum()
    )
    if typical < 1e-9:
        return Kernel(stretch, mixing, table[:0])
    count = min(BASE_CENTRES + len(labelled) // 512 * TILE, MAX_CENTRES)
    seeds = labelled[random.permutation(len(labelled))[:count]]
    centres = _averages(seeds, place(seeds), table, points)
    return Kernel(stretch * np.sqrt(SHARPNESS / typical), mixing, centres)


def square_distances(first: Floats, second: Floats) -> Floats:
    distances = first @ (-2 * second.T)
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def _half_whitening(rows: Floats) -> Floats:
    """Covariance^(−1/4): it brings out small differences between columns that move together."""
    width = rows.shape[1]
    if not 1 < width <= TILE:
        return np.empty((0, width), np.float32)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    scales = (variances.clip(0) + WH2 * variances.mean() + 1e-9) ** -WHITE
    mixing: Floats = (axes * scales) @ axes.T
    return mixing


def _averages(seeds: Floats, seed_points: Floats, table: Floats, points: Floats) -> Floats:
    """Each seed averaged with its nearest different rows, so that no centre is a user's row."""
    distances = square_distances(seed_points, points)
    rounding = 1e-4 * (seed_points**2).sum(axis=1, keepdims=True) + 1e-9
    sums, each = seeds.copy(), np.arange(len(seeds))
    nearest_distance = np.zeros(len(seeds), np.float32)
    for _ in range(NEIGHBOURS):
        distances[distances <= rounding] = np.inf
        nearest = distances.argmin(axis=1)
        nearest_distance = distances[each, nearest]
        distances[each, nearest] = np.inf
        sums += table[nearest]
    return sums[np.isfinite(nearest_distance)] / np.float32(1 + NEIGHBOURS)
