"""Which rows are asked next: mostly the ranking's best, and a few at random to measure the error.

The error is measured on `draws`, a uniform sample of all the rows. A draw that falls on a row
which is labelled already costs nothing; one that does not is owed, and is asked in its turn.
"""

import random
from collections.abc import Iterator

from oac.job.database import Database
from oac.job.ledger import Candidate, Ledger

QUERIES_PER_DRAW = 10
QUERIES_PER_TURN = 5  # owed draws are asked faster than they are made, so that they catch up
MOST_TRIES_PER_DRAW = 100
RANKING_RESERVE = 64  # rows ranked beyond those wanted, for the questions that come during a refit

_OWED = "SELECT row FROM draws WHERE NOT EXISTS (SELECT 1 FROM taken WHERE row = draws.row)"
_RANKED = "FROM ranking WHERE NOT EXISTS (SELECT 1 FROM taken WHERE row = ranking.row)"


class Chooser:
    """The choices of one transaction."""

    def __init__(self, database: Database, seed: int) -> None:
        self._database = database
        self._ledger = Ledger(database)
        self._tally = self._ledger.tally()
        last_query = database.value("SELECT max(id) FROM queries")
        self._random = random.Random(f"{seed} {self._tally.rows} {last_query}")

    def candidates(self, count: int) -> Iterator[Candidate]:
        """`count` rows that are not taken. The caller opens each before it takes the next."""
        if not count:
            return
        self.draw_for(count)
        owed = self.owed()
        self._random.shuffle(owed)
        measuring, others = self._untaken(iter(owed)), self._untaken(self._best_first())
        paid = self._tally.spent + self._tally.pending
        for place in range(paid + 1, paid + count + 1):
            yield (place % QUERIES_PER_TURN == 0 and next(measuring, None)) or next(others)

    def owed(self, first_row: int = 1) -> list[Candidate]:
        chance = self._database.value("SELECT count(*) FROM draws") / self._tally.rows
        rows = self._database.column(f"{_OWED} AND row >= ?", first_row)
        return [Candidate(row, "measuring", chance) for row in rows]

    def draw_for(self, count: int) -> None:
        """Draw rows until those that cost a query have their share of `count` more queries."""
        free = "SELECT 1 FROM taken WHERE row = draws.row AND origin != 'measuring'"
        costly = self._database.value(f"SELECT count(*) FROM draws WHERE NOT EXISTS ({free})")
        short = (self._tally.spent + self._tally.pending + count) // QUERIES_PER_DRAW - costly
        for _ in range(short * MOST_TRIES_PER_DRAW):
            row = self._random.randint(1, self._tally.rows)
            is_new = self._database.run("INSERT OR IGNORE INTO draws VALUES (?)", row).rowcount
            short -= is_new and not self._ledger.is_taken(row)
            if not short:
                return

    def spread_draws(self, added: int) -> None:
        """Keep the draws uniform now that the last `added` rows have joined."""
        rows, draws = self._tally.rows, self._database.column("SELECT row FROM draws")
        # A fresh sample of the same size says how many belong among the new rows, and where.
        fresh = self._random.sample(range(1, rows + 1), len(draws))
        moved = [row for row in fresh if row > rows - added]
        self._database.run_many(
            "UPDATE draws SET row = ? WHERE row = ?",
            zip(moved, self._random.sample(draws, len(moved)), strict=True),
        )

    def _best_first(self) -> Iterator[Candidate]:
        while best := self._database.run(
            "SELECT place, row, guess, confidence FROM ranking ORDER BY place LIMIT 1"
        ).fetchall():
            place, row, guess, confidence = best[0]
            self._database.run("DELETE FROM ranking WHERE place = ?", place)
            yield Candidate(row, "ranked", 1.0, guess, confidence)
        rows = range(1, self._tally.rows + 1)
        chance = 1 / self._tally.unasked
        # Guessing finds a free row at once, until nearly all are taken.
        for _ in rows:
            yield Candidate(self._random.choice(rows), "random", chance)
        for row in self._random.sample(rows, len(rows)):
            yield Candidate(row, "random", chance)

    def _untaken(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        return (each for each in candidates if not self._ledger.is_taken(each.row))


def count_ranked(database: Database) -> int:
    """How many rows of the stored ranking can still be asked."""
    return int(database.value(f"SELECT count(*) {_RANKED}"))
