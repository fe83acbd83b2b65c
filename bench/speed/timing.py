"""Time a call, and write times and ratios."""

import time
from collections.abc import Callable


def best_seconds(call: Callable[[], object], repeats: int) -> float:
    """The shortest wall-clock time: whatever else the machine does can only add to it."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}" if seconds < 999 * size else f"1000 {unit}"
    return f"{seconds * 1e9:.0f} ns"


def ratio(theirs: float, ours: float) -> str:
    times = theirs / ours
    return f"{times:,.{0 if times > 100 else 1 if times >= 1 else 2}f}×"
