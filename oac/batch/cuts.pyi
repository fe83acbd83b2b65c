from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oac.core.block import Block

@final
class SortedColumns:
    @property
    def keys(self) -> NDArray[np.uint32]: ...
    def __new__(cls, rows: Block) -> Self: ...
    def best(self, votes: ArrayLike) -> tuple[int, float, int]: ...

@final
class Staircases:
    def __new__(
        cls, columns: SortedColumns, votes: ArrayLike, enough: float, most: float
    ) -> Self: ...
    def regrets_against(self, rows: Block, guesses: ArrayLike) -> NDArray[np.float64]: ...
