from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oac.core.block import Block

@final
class Sample:
    width: int
    def __new__(cls, seed: int) -> Self: ...
    def __len__(self) -> int: ...
    def rows(self, start: int, stop: int) -> Block: ...
    def votes(self, start: int, stop: int) -> NDArray[np.float64]: ...
    def set_vote(self, index: int, vote: float) -> None: ...
    def extend(self, rows: Block, votes: ArrayLike) -> None: ...
    def draw(
        self,
        rows: Block,
        probabilities: NDArray[np.float64],
        guesses: NDArray[np.int8],
        trusts_guesses: bool,
        start: int,
    ) -> tuple[int, float] | None: ...
