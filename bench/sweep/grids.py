"""The settings that each algorithm is tried with.

Every rule compares |score|/η with a multiple of √c0, so c0·η² decides how much is asked.
A grid is therefore a band: each doubling of η takes its values of c0 down by a factor of 4. Below
the band the learners stop asking after a few labels, and above it they ask as often as they can.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

Setting: TypeAlias = Mapping[str, float]
Grids: TypeAlias = Mapping[str, Sequence[Setting]]

BASELINE: Setting = {"learning_rate": 0.4}  # of PASSIVE, against which every gain is measured

# The lowest and highest log2 c0 at η = 1.6.
BANDS = {
    "oac": (-8, 6),
    "iwal0": (-26, -4),
    "iwal1": (-26, -4),
    "ora-oac": (-12, 2),
    "ora-iwal0": (-16, -2),
    "ora-iwal1": (-16, -2),
}
ALGORITHMS = (*BANDS, "passive")
OTHER_COVERS: tuple[Setting, ...] = (
    {"cover_size": 3},
    {"cover_size": 48},
    {"beta_squared": 1},
    {"beta_squared": 100},
)
PAPER_COVER: Setting = {"cover_size": 12, "beta_squared": 10}


def full_grid(algorithm: str) -> list[Setting]:
    """η = 0.1·2^(−2…11) and c0 in steps of 4; OAC's other covers get the small grid."""
    settings = _band(algorithm, range(-2, 12), 2)
    if algorithm == "oac":
        settings += [{**each, **cover} for cover in OTHER_COVERS for each in small_grid(algorithm)]
    return settings


def small_grid(algorithm: str) -> list[Setting]:
    """A part of the full grid: η = 0.4, 1.6, 6.4 and 25.6, and c0 in steps of 16."""
    return _band(algorithm, range(2, 10, 2), 4)


def default_grid(algorithm: str) -> list[Setting]:
    """The learner's own defaults alone."""
    return [{}]


def _band(algorithm: str, doublings: Iterable[int], step: int) -> list[Setting]:
    if algorithm == "auto":  # it has nothing to tune
        return default_grid(algorithm)
    if algorithm == "passive":
        return [{"learning_rate": 0.1 * 2**doubling} for doubling in doublings]
    lowest, highest = BANDS[algorithm]
    cover = PAPER_COVER if algorithm == "oac" else {}
    return [
        {"learning_rate": 0.1 * 2**doubling, "c0": 2.0 ** (power - 2 * (doubling - 4)), **cover}
        for doubling in doublings
        for power in range(lowest, highest + 1, step)
    ]
