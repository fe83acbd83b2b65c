"""Which rows of a live stream are asked as they arrive."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from oac.job.choosing import Chooser
from oac.job.classes import Classes
from oac.job.database import Database
from oac.job.features import encode
from oac.job.intake import Delivery
from oac.job.ledger import Candidate, Ledger
from oac.job.parcels import unpack
from oac.job.records import Label, Settings
from oac.job.status import read_findings

if TYPE_CHECKING:
    from oac import ActiveLearner

GROWTH_PER_REFIT = 1.1

# Past these counts of open questions, a stream that outruns its labellers passes unasked.
MOST_PENDING = 100
MOST_PENDING_WITHOUT_A_MODEL = 10


class Worthy(NamedTuple):
    position: int
    guess: Label
    confidence: float


def is_outgrown(database: Database) -> bool:
    """Whether the labels have grown so much that a stream should wait for a refit."""
    with database.reading():
        tally = Ledger(database).tally()
        return bool(
            tally.spent + tally.known > GROWTH_PER_REFIT * read_findings(database).get("labels", 0)
        )


def worth_a_label(
    deliveries: Sequence[Delivery],
    learner: "ActiveLearner",
    percentiles: list[float],
    ask_rate: float,
    layout: pa.Schema,
    settings: Settings,
) -> list[Worthy]:
    """The rows as worthy as the best `ask_rate` of the job's own, best first."""
    batches = [unpack(parcel, layout) for each in deliveries for parcel in each.parcels]
    block = encode(learner, pa.Table.from_batches(batches, layout), settings)
    priorities = learner.priority(block)
    bar = np.interp(100 * (1 - ask_rate), range(101), percentiles) if ask_rate < 1 else -np.inf
    best = np.argsort(-priorities)[: min(np.count_nonzero(priorities >= bar), MOST_PENDING)]
    classes, chances = learner.classes, learner.predict_proba_many(block.take(best))
    return [
        Worthy(int(position), classes[each.argmax()], float(each.max()))
        for position, each in zip(best, chances, strict=True)
    ]


def candidates_among(
    added: range, worthy: list[Worthy] | None, database: Database, seed: int
) -> list[Candidate]:
    """The new rows to ask about, inside the transaction that added them."""
    tally, chooser, classes = Ledger(database).tally(), Chooser(database, seed), Classes(database)
    if worthy is None:
        room = MOST_PENDING_WITHOUT_A_MODEL - tally.pending
        best = [Candidate(row, "offered") for row in added[:MOST_PENDING_WITHOUT_A_MODEL]]
    else:
        room = MOST_PENDING - tally.pending
        best = [
            Candidate(added[position], "offered", 1.0, classes.find(guess), confidence)
            for position, guess, confidence in worthy
        ]
    chooser.draw_for(0)
    measuring = {each.row: each for each in chooser.owed(added.start)}
    candidates = [*measuring.values(), *(each for each in best if each.row not in measuring)]
    return candidates[: max(min(room, tally.left), 0)]
