"""Where the epochs end."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from oac.errors import InputError, positive_number, whole_number

FIRST_EPOCH = 3


class Schedule:
    """Epochs that grow by a factor from 1 to 2, or that end where listed and then double."""

    def __init__(self, epochs: float | Iterable[int], stream_length: int | None) -> None:
        if stream_length is not None:
            stream_length = whole_number("stream_length", stream_length, least=FIRST_EPOCH)
        self.stream_length = stream_length
        self.epochs: float | tuple[int, ...]
        if isinstance(epochs, Iterable) and not isinstance(epochs, str):
            self.epochs = self._ends = _checked_ends(epochs)
            self._growth = 2.0
        else:
            self.epochs = self._growth = positive_number("epochs", epochs, most=2)
            self._ends = (FIRST_EPOCH,)
            if self._growth < 1:
                raise InputError(f"epochs must be at least 1, got {epochs}")

    def end_after(self, rows: int) -> int:
        """The end of the epoch that starts after this many rows."""
        if rows < self._ends[-1]:
            end = self._ends[bisect_right(self._ends, rows)]
        else:
            end = max(int(self._growth * rows), rows + 1)
        if self.stream_length is not None and rows < self.stream_length:
            return min(end, self.stream_length)
        return end

    # The length enters the bounds only through logarithms, so little is lost by not knowing it.
    def horizon(self, end: int) -> int:
        """The stream's length as the epoch with this end takes it: at least its own end."""
        return max(self.stream_length or self._ends[-1], end)


def _checked_ends(epochs: Iterable[int]) -> tuple[int, ...]:
    ends = tuple(whole_number("an epoch's end", end, least=1) for end in epochs)
    if ends[:1] != (FIRST_EPOCH,):
        raise InputError(f"the first epoch must end at row {FIRST_EPOCH}, got {list(ends[:1])}")
    for earlier, later in pairwise(ends):
        if not earlier < later <= 2 * earlier:
            raise InputError(
                f"after row {earlier}, the next epoch must end from row {earlier + 1} to row "
                f"{2 * earlier}, got {later}"
            )
    return ends
