"""What a benchmark's command needs round its work: progress, and errors in one line."""

import sys
from collections.abc import Callable

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

import oac


def run(main: Callable[[], None]) -> None:
    """Call `main`, and end without a traceback on a user's mistake or Ctrl-C."""
    try:
        main()
    except (oac.OacError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def progress() -> Progress:
    """Progress bars on standard error. Where that is no terminal, only their last state shows."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
