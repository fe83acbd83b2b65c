"""`oac status`: where a job stands. It loads no rows, no model and no heavy library."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import oac
from oac.cli.job_options import JobPath, counted
from oac.cli.options import AsJson
from oac.cli.output import print_json, printable

if TYPE_CHECKING:
    from oac.job import Status

CLASSES_SHOWN = 20
FEATURES_SHOWN = 5


def status(
    path: JobPath,
    refit: Annotated[
        bool, typer.Option("--refit", help="First rebuild the model from the answers.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is spent, how good the model is, and whether to stop.

    \b
    Example:
      oac status tickets.oac
    """
    with oac.Job.open(path) as job:
        if refit:
            job.refit(force=True)
        found = job.status()
    if as_json:
        print_status_json(found)
    else:
        print(printable("\n".join(_lines(found))))


def print_status_json(status: "Status") -> None:
    print_json(asdict(status))


def summary(status: "Status") -> str:
    """The progress and the error in one line, and then any advice."""
    pending = f", {status.pending:,} pending" if status.pending else ""
    line = f"Spent {status.spent:,} of {status.budget:,}{pending}. Error: {error_of(status)}."
    return "\n".join(filter(None, [line, status.hint, status.stopped]))


def error_of(status: "Status") -> str:
    if status.estimate is None:
        return "not measured yet"
    return _interval(status.estimate.error, status.estimate.low, status.estimate.high)


def _interval(value: float, low: float, high: float) -> str:
    return f"{value:.1%} (90% interval {low:.1%} to {high:.1%})"


def _lines(status: "Status") -> Iterator[str]:
    asides = {"known": status.known, "skipped": status.skipped}
    facts = {
        "Rows": f"{status.rows:,}" + "".join(f", {n:,} {what}" for what, n in asides.items() if n),
        "Budget": f"{status.budget:,}: {status.spent:,} spent, {status.pending:,} pending, "
        f"{status.left:,} left",
        "Labellers": ", ".join(f"{name} {count:,}" for name, count in status.labellers.items()),
        "Error": error_of(status),
    }
    if rare := status.rare:
        for name, interval in (("Precision", rare.precision), ("Recall", rare.recall)):
            facts[name] = f"{_interval(*interval)} for {rare.label}" if interval else ""
    yield from (f"{name:<10} {text}" for name, text in facts.items() if text)
    if status.classes:
        yield ""
        yield from _class_lines(status)
    behind = "The error and features are from before the last change: update them with --refit."
    if advice := [*filter(None, [behind if status.stale else None, status.hint, status.stopped])]:
        yield from ["", *advice]


def _class_lines(status: "Status") -> Iterator[str]:
    commonest = sorted(status.classes.items(), key=lambda item: -item[1])[:CLASSES_SHOWN]
    table = [("Class", "Labels", "Most telling" if status.features else "")] + [
        (str(label), f"{count:,}", ", ".join(status.features.get(label, [])[:FEATURES_SHOWN]))
        for label, count in commonest
    ]
    width = max(len(name) for name, _, _ in table)
    yield from (f"{name:<{width}}  {count:>6}  {best}".rstrip() for name, count, best in table)
    if more := len(status.classes) - len(commonest):
        yield f"and {counted(more, 'other')}, which --json lists"
