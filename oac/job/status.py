"""Where a job stands, from its tables alone: no rows and no model are loaded."""

import json
from typing import Any, Literal

from oac.job.classes import Classes
from oac.job.database import Database
from oac.job.ledger import Ledger, Tally
from oac.job.records import Estimate, RareClass, Status

PLATEAU_HINT = "More labels have stopped helping, so you could stop here."


def read_status(database: Database) -> Status:
    with database.reading():
        tally = Ledger(database).tally()
        classes = Classes(database).counts()
        labellers = database.run(
            "SELECT labeller, count(*) FROM labels WHERE labeller NOT NULL GROUP BY labeller"
        ).fetchall()
        curve = [Estimate(*point) for point in database.run("SELECT * FROM curve ORDER BY labels")]
        findings = read_findings(database)
        stale = not is_current(database, "assessed")
    return Status(
        **tally._asdict(),
        left=tally.left,
        classes=classes,
        labellers=dict(labellers),
        estimate=curve[-1] if curve else None,
        curve=curve,
        rare=RareClass(*findings["rare"]) if findings.get("rare") else None,
        hint=PLATEAU_HINT if findings.get("plateaued") else None,
        stopped=_why_stopped(tally),
        features=dict(findings.get("features", [])),
        stale=stale and tally.spent + tally.known > 0,
    )


def read_findings(database: Database) -> dict[str, Any]:
    return dict(json.loads(database.value("SELECT findings FROM model") or "{}"))


def is_current(database: Database, stage: Literal["ranked", "assessed"]) -> bool:
    """Whether that stage of a refit has seen every row and answer."""
    return bool(database.value(f"SELECT {stage} = revision FROM job"))


def _why_stopped(tally: Tally) -> str | None:
    if tally.askable > 0:
        return None
    if tally.pending:
        limit = "The rest of the budget" if tally.unasked else "Every row that is left"
        return f"{limit} is in pending queries ({tally.pending:,}): answer or release them."
    if tally.unasked:
        return f"The budget of {tally.budget:,} is spent: raise it to go on."
    return "Every row is labelled or skipped: add rows to go on."
