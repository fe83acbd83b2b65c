"""Progress bars on standard error, for work that is long even inside a library call."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

Step = TypeVar("Step")


@cache
def bar_console() -> "Console":
    """Bars that share a console stack up; on two, they would draw over each other."""
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False)


def tracked(steps: Sequence[Step], description: str) -> Iterator[Step]:
    """The steps, under a bar if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield from steps
        return
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = (description, BarColumn(), "{task.percentage:.0f}%", TimeRemainingColumn())
    with Progress(*columns, console=bar_console(), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(steps)
