from typing import final

import numpy as np
from numpy.typing import ArrayLike, NDArray

@final
class Slots:
    def __len__(self) -> int: ...
    def keys(self) -> NDArray[np.uint32]: ...
    def look_up(self, keys: ArrayLike, add: bool = False) -> NDArray[np.int32]: ...
