from typing import final

from numpy.typing import ArrayLike

from oac.auto.arrays import Floats
from oac.core.block import Block
from oac.core.slots import Slots
from oac.io.model_file import Arrays

@final
class Columns:
    @property
    def slots(self) -> Slots: ...
    @property
    def arrays(self) -> Arrays: ...
    def __init__(
        self,
        keys: ArrayLike,
        flagged: ArrayLike,
        median: ArrayLike,
        inverse_spread: ArrayLike,
        mean: ArrayLike,
        scale: ArrayLike,
    ) -> None: ...
    def __len__(self) -> int: ...
    def read(self, block: Block) -> Floats: ...

def raw_values(keys: ArrayLike, block: Block) -> Floats: ...
