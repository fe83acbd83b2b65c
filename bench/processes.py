"""The time and memory of a whole program, from its start to its exit."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float  # at the peak, of its largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def run_module(module: str, *arguments: object, output: Path | None = None) -> Usage:
    """Run `python -m module`. Keep the caller small: Linux counts its memory as the child's too."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with (output or Path(os.devnull)).open("w") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise OSError(errors.read())
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
