"""The arguments and options that the job commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from oac.cli.options import text_option
from oac.errors import InputError

SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}

JobPath = Annotated[Path, typer.Argument(metavar="JOB", help="The job's file.")]
KnownLabels = Annotated[
    str | None, text_option("--known-labels", "COLUMN", "Labels that you own; they cost nothing.")
]
Name = Annotated[str | None, text_option("--name", "NAME", "Who is labelling.")]
ExpireAfter = Annotated[
    str | None,
    text_option("--expire-after", "TIME", "When unanswered queries lapse, such as 30m or 2d."),
]


def seconds(duration: str | None) -> float | None:
    if duration is None:
        return None
    parts = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", duration)
    if not parts or not float(parts[1]):
        raise InputError(f"--expire-after takes a time such as 30m, 8h or 2d; got {duration!r}")
    return float(parts[1]) * SECONDS_IN[parts[2]]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
