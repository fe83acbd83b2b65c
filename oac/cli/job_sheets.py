"""`oac ask`, `oac tell` and `oac export`: a job's rows to and from spreadsheets."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import oac
from oac.cli.job_options import ExpireAfter, JobPath, Name, counted, seconds
from oac.cli.job_status import summary
from oac.cli.options import AsJson, Force, check_output, text_option
from oac.cli.output import NAMES_SHOWN, print_json, say
from oac.errors import InputError, OacError


def ask(
    path: JobPath,
    n: Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many rows.")] = 50,
    again: Annotated[
        bool, typer.Option("--again", help="Reissue all the pending queries, and ask nothing new.")
    ] = False,
    name: Name = None,
    expire_after: ExpireAfter = None,
    as_json: AsJson = False,
) -> None:
    """Write the rows most worth labelling as a sheet to fill in.

    \b
    Example:
      oac ask tickets.oac -n 50 > todo.csv
    """
    from oac.job.sheets import write_questions

    with oac.Job.open(path) as job:
        if again:
            questions = job.pending(labeller=name)
        else:
            questions = job.ask(n, labeller=name, expire_after=seconds(expire_after))
        if as_json:
            print_json([asdict(each) for each in questions])
        else:
            write_questions(job, questions, sys.stdout)
        status = job.status()
    say(f"{'Reissued' if again else 'Asked about'} {counted(len(questions), 'row')}.")
    if len(questions) < n and not again and status.stopped:
        say(status.stopped)


def tell(
    path: JobPath,
    sheet: Annotated[
        str, typer.Argument(metavar="SHEET", help="A file with id and label columns, or -.")
    ],
    skip_blank: Annotated[
        bool, typer.Option("--skip-blank", help="Never ask again about rows left blank.")
    ] = False,
    name: Name = None,
    sheet_name: Annotated[
        str | None, text_option("--sheet", "NAME", "The workbook's sheet.")
    ] = None,
    encoding: Annotated[
        str | None, text_option("--encoding", "NAME", "For text that is not Unicode or Western.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take the labels from a filled sheet; rows left blank stay pending.

    \b
    Example:
      oac tell tickets.oac todo.csv
    """
    from oac.job.sheets import read_sheet, restore_ids

    with oac.Job.open(path) as job:
        lines = read_sheet(sheet, sheet=sheet_name, encoding=encoding)
        try:
            lines = restore_ids(job, lines)
            blank = [id for id, label in lines if not label]
            answers = [(id, label) for id, label in lines if label]
            told = job.tell_many(answers, labeller=name, skipping=blank if skip_blank else ())
        except InputError as error:
            raise InputError(f"{sheet}: {error}. No label was taken.") from None
        if as_json:
            print_json(asdict(told) | {"blank": len(blank)})
        counts = {"corrected": told.corrected, "told before": told.unchanged}
        counts["skipped" if skip_blank else "left blank"] = len(blank)
        others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        say(f"Took {counted(told.added, 'new label')}{others}.")
        if told.new_classes:
            more = ", ..." if len(told.new_classes) > NAMES_SHOWN else ""
            say(f"New classes: {', '.join(map(str, told.new_classes[:NAMES_SHOWN]))}{more}")
        try:
            job.refit()
        except OacError as error:  # the labels are safe, and the exit status must say so
            say(f"The model could not be refitted: {error}")
        say(summary(job.status()))


def release(
    path: JobPath,
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="By default, all that are pending."),
    ] = None,
    name: Annotated[str | None, text_option("--name", "NAME", "Only this labeller's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take back unanswered queries, so that the budget can be spent elsewhere.

    \b
    Example:
      oac release tickets.oac --name ana
    """
    with oac.Job.open(path) as job:
        released = job.release(ids or None, labeller=name)
    if as_json:
        print_json({"released": released})
    say(f"Released {counted(released, 'row')}.")


def export(
    path: JobPath,
    model: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the predictor here instead.")
    ] = None,
    force: Force = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines, for scripts.")] = False,
) -> None:
    """Write the labelled rows as CSV, or the predictor as a model file.

    \b
    Example:
      oac export tickets.oac > labels.csv
      oac export tickets.oac --model tickets.model
    """
    from oac.job.sheets import write_answers

    with oac.Job.open(path) as job:
        if model is not None:
            check_output(model, force=force)
            job.export(model)
            say(f"Wrote {model}.")
        elif as_json:
            for answer in job.answers():
                print_json(asdict(answer))
        else:
            write_answers(job, sys.stdout)
