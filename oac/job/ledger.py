"""Queries and answers, held to the budget. Every call runs inside its caller's transaction."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from oac.job.database import Database
from oac.job.errors import BudgetError


class Candidate(NamedTuple):
    """A row to ask about, and why."""

    row: int
    origin: str
    sampling_probability: float | None = 1.0
    guess: int | None = None
    confidence: float | None = None


class Terms(NamedTuple):
    """Whose a query is, and when it lapses."""

    labeller: str | None = None
    expire_after: float | None = None
    hold: bool = False


class Entry(NamedTuple):
    """A row's latest query."""

    query: int
    state: str
    label: int | None

    @property
    def is_paid_for(self) -> bool:
        return self.state in ("pending", "answered")


class Tally(NamedTuple):
    rows: int
    budget: int
    spent: int
    pending: int
    skipped: int
    known: int

    @property
    def left(self) -> int:
        """How many more queries the budget allows."""
        return self.budget - self.spent - self.pending

    @property
    def unasked(self) -> int:
        return self.rows - self.spent - self.pending - self.skipped - self.known

    @property
    def askable(self) -> int:
        return min(self.left, self.unasked)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def tally(self) -> Tally:
        count = "SELECT count(*) FROM queries WHERE state = "
        counts = self._database.run(
            f"""SELECT rows, budget,
                ({count} 'answered' AND origin != 'known'),
                ({count} 'pending' AND coalesce(expires > ?, TRUE)),
                ({count} 'skipped'),
                ({count} 'answered' AND origin = 'known')
            FROM job""",
            time.time(),
        )
        return Tally(*counts.fetchall()[0])

    def check_budget(self, refusal: str) -> None:
        """Refuse, and so roll back, a transaction that has overspent."""
        tally = self.tally()
        if tally.left < 0:
            raise BudgetError(
                f"{refusal}: that would take {tally.spent + tally.pending:,} answered and "
                f"pending queries, and the budget is {tally.budget:,}"
            )

    def expire(self) -> None:
        self._database.run(
            "UPDATE queries SET state = 'expired' WHERE state = 'pending' AND expires <= ?",
            time.time(),
        )
        holders = "SELECT DISTINCT holder FROM queries WHERE state = 'pending' AND holder NOT NULL"
        self._database.run_many(
            "UPDATE queries SET state = 'expired' WHERE state = 'pending' AND holder = ?",
            [(holder,) for holder in self._database.column(holders) if _is_gone(holder)],
        )

    def entry(self, row: int) -> Entry | None:
        found = self._database.run(
            """SELECT queries.id, state, class FROM queries LEFT JOIN answers ON answers.id = answer
            WHERE row = ? ORDER BY queries.id DESC LIMIT 1""",
            row,
        ).fetchall()
        return Entry(*found[0]) if found else None

    def is_taken(self, row: int) -> bool:
        """Whether a row is pending, answered or skipped."""
        return bool(self._database.value("SELECT 1 FROM taken WHERE row = ?", row))

    def pending(self, labeller: str | None) -> list[int]:
        """The rows of one labeller's open queries, or of everybody's, oldest first."""
        return self._database.column(
            """SELECT row FROM queries WHERE state = 'pending' AND coalesce(expires > ?, TRUE)
            AND (? IS NULL OR labeller = ?) ORDER BY id""",
            *(time.time(), labeller, labeller),
        )

    def open(self, candidate: Candidate, terms: Terms) -> int:
        now = time.time()
        query: int = self._database.value(
            """INSERT INTO queries (row, origin, sampling_probability, guess, confidence,
                state, labeller, time, expires, holder)
            VALUES (?, ?, ?, ?, ?, 'pending', ?, ?, ?, ?) RETURNING id""",
            *(*candidate, terms.labeller, now, terms.expire_after and now + terms.expire_after),
            f"{os.uname().nodename} {os.getpid()}" if terms.hold else None,
        )
        return query

    def record(self, query: int, kind: str, label: int | None, labeller: str | None) -> None:
        """Write down an answer, a correction or a skip."""
        self._database.run(
            "INSERT INTO answers (query, kind, class, labeller, time) VALUES (?, ?, ?, ?, ?)",
            *(query, kind, label, labeller, time.time()),
        )
        self._settle(query)

    def record_known(self, labels: Sequence[tuple[int, int | None]]) -> None:
        """Write down the classes of rows that came with their labels."""
        query = self._database.value("SELECT coalesce(max(id), 0) + 1 FROM queries")
        answer = self._database.value("SELECT coalesce(max(id), 0) + 1 FROM answers")
        now = time.time()
        self._database.run_many(
            """INSERT INTO queries (id, answer, row, time, origin, state)
            VALUES (?, ?, ?, ?, 'known', 'answered')""",
            ((query + at, answer + at, row, now) for at, (row, _) in enumerate(labels)),
        )
        self._database.run_many(
            "INSERT INTO answers (id, query, class, time, kind) VALUES (?, ?, ?, ?, 'known')",
            ((answer + at, query + at, label, now) for at, (_, label) in enumerate(labels)),
        )

    def release(self, row: int, labeller: str | None = None) -> int:
        return self._database.run(
            """UPDATE queries SET state = 'released'
            WHERE row = ? AND state = 'pending' AND (? IS NULL OR labeller = ?)""",
            *(row, labeller, labeller),
        ).rowcount

    def undo(self, labeller: str | None) -> int | None:
        """Take back a labeller's last answer, and return its row."""
        found = self._database.run(
            """SELECT answers.id, query, row FROM answers JOIN queries ON queries.id = query
            WHERE answers.labeller IS ? AND kind != 'known' AND undone IS NULL
            ORDER BY answers.id DESC LIMIT 1""",
            labeller,
        ).fetchall()
        if not found:
            return None
        answer, query, row = found[0]
        self._database.run("UPDATE answers SET undone = ? WHERE id = ?", time.time(), answer)
        self._settle(query)
        self._database.run(
            """UPDATE queries SET labeller = ?, holder = NULL, expires = expires - time + ?,
            time = ? WHERE id = ? AND state = 'pending'""",
            *(labeller, time.time(), time.time(), query),
        )
        if self.tally().left < 0:
            # A skip gave its share of the budget to a later question, which now gives it back.
            newest = self._database.value(
                """SELECT row FROM queries WHERE state = 'pending' AND labeller IS ? AND id != ?
                ORDER BY id DESC LIMIT 1""",
                *(labeller, query),
            )
            self.release(newest)
            self.check_budget("the skip cannot be undone")
        return int(row)

    def _settle(self, query: int) -> None:
        """Set a query's state from the last of its answers that still stands."""
        standing = self._database.run(
            "SELECT id, kind FROM answers WHERE query = ? AND undone IS NULL ORDER BY id", query
        ).fetchall()
        answer, kind = standing[-1] if standing else (None, None)
        state = "pending" if kind is None else "skipped" if kind == "skip" else "answered"
        self._database.run(
            "UPDATE queries SET state = ?, answer = ? WHERE id = ?", state, answer, query
        )
        self._database.note_change()


def _is_gone(holder: str) -> bool:
    host, _, pid = holder.rpartition(" ")
    if host != os.uname().nodename:
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
