import numpy as np
from numpy.typing import NDArray

from oac.core.block import Block

def tidy(rows: Block) -> Block: ...
def column(rows: Block, key: int) -> NDArray[np.float64]: ...
