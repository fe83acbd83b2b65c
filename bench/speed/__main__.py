"""Print the speed tables of docs/speed.md."""

import argparse
import tempfile
from pathlib import Path

from bench import command
from bench.speed import inputs, versus_vw
from bench.tables import markdown

PARTS = ("passes", "rows", "interfaces")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("--data-dir", type=Path, help="adds real sets to the generated ones")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all of them")
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of these")
    options = parser.parse_args()
    parts = options.part or PARTS
    passes: list[list[str]] = []
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory() as folder, command.progress() as progress:
        workloads = list(inputs.workloads(options.rows, options.data_dir))
        for workload in progress.track(workloads, description="Beside Vowpal Wabbit"):
            if "passes" in parts:
                passes += versus_vw.whole_passes(workload, Path(folder), options.repeats)
            if "rows" in parts:
                rows += versus_vw.row_calls(workload, options.repeats)
    for header, table in ((versus_vw.WHOLE_HEADER, passes), (versus_vw.ROW_HEADER, rows)):
        if table:
            print(markdown(header, table), end="\n\n")


if __name__ == "__main__":
    command.run(main)
