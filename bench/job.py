"""Time and peak memory of the job commands as the rows grow: `python -m bench.job`.

Each command is a new process, timed from start to exit, on a made-up CSV of support tickets.
"""

import argparse
import csv
import random
import tempfile
from itertools import cycle
from pathlib import Path

from bench.command import run
from bench.processes import run_module
from bench.tables import markdown

SIZES = (100_000, 1_000_000, 10_000_000)
DISTINCT_ROWS = 100_000  # later rows repeat these under new ids, which keeps the writing quick
LABELS = 100
TOPICS = ("billing", "login", "shipping")
HEADER = "ticket,body,channel,amount,age_days,replies\n"


def write_tickets(path: Path, count: int) -> None:
    chance = random.Random(0)
    words = [f"word{index}" for index in range(5000)]
    bodies = [
        f"{chance.choice(TOPICS)} {' '.join(chance.choices(words, k=7))},"
        f"{chance.choice(('mail', 'chat', 'phone'))},{chance.uniform(0, 500):.2f},"
        f"{chance.randrange(900)},{chance.randrange(9)}\n"
        for _ in range(min(count, DISTINCT_ROWS))
    ]
    with path.open("w") as file:
        file.write(HEADER)
        file.writelines(f"T{id},{body}" for id, body in zip(range(count), cycle(bodies)))


def fill_in(sheet: Path) -> None:
    with sheet.open() as file:
        lines = [f"{row['id']},{row['body'].split()[0]}\n" for row in csv.DictReader(file)]
    sheet.write_text("".join(["id,label\n", *lines]))


def measure_size(count: int, folder: Path) -> list[object]:
    data, job, sheet = (folder / name for name in ("data.csv", "job.oac", "todo.csv"))
    write_tickets(data, count)
    init = run_module("oac", "init", job, data, "--budget", 1000, "--id", "ticket")
    sizes = [f"{path.stat().st_size / 2**20:,.0f} MiB" for path in (data, job)]
    first_ask = run_module("oac", "ask", job, "-n", LABELS, output=sheet)
    fill_in(sheet)
    tell = run_module("oac", "tell", job, sheet)
    ask = run_module("oac", "ask", job, "-n", LABELS)
    return [f"{count:,}", *sizes, init, first_ask, tell, ask, run_module("oac", "status", job)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    lines = []
    for count in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as folder:
            lines.append(measure_size(count, Path(folder)))
    commands = ["`init`", "first `ask`", "`tell`", "next `ask`", "`status`"]
    print(markdown(["rows", "CSV", "job", *commands], lines))


if __name__ == "__main__":
    run(main)
