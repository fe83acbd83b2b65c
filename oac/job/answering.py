"""Taking answers and skips: each lands on a row that was asked, within the budget, or none does."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from oac.errors import InputError
from oac.job.classes import Classes, required_label
from oac.job.errors import UnknownRowError
from oac.job.ids import Ids
from oac.job.ledger import Entry, Ledger
from oac.job.records import Label, RowId, Told


def take_answers(
    pairs: Iterable[tuple[RowId, Any]],
    labeller: str | None,
    *,
    ledger: Ledger,
    ids: Ids,
    classes: Classes,
) -> Told:
    answers = [(id, _asked(id, ledger, ids), _checked(id, label, classes)) for id, label in pairs]
    new_classes = classes.admit(label for _, _, label in answers)
    told: dict[Entry, int | None] = {}
    for id, entry, label in answers:
        if told.setdefault(entry, classes.find(label)) != classes.find(label):
            raise InputError(f"the id {id!r} comes twice, with different labels")
    outcomes: Counter[str] = Counter()
    for entry, index in told.items():
        if index != entry.label:
            ledger.record(entry.query, "label", index, labeller)
            outcomes["added" if entry.label is None else "corrected"] += 1
    if lapsed := [id for id, entry, _ in answers if not entry.is_paid_for]:
        ledger.check_budget(f"raise the budget to take the late answer for the id {lapsed[0]!r}")
    return Told(outcomes["added"], outcomes["corrected"], len(told) - outcomes.total(), new_classes)


def take_skip(id: RowId, labeller: str | None, *, ledger: Ledger, ids: Ids) -> bool:
    """False where the row has an answer, which stands."""
    entry = _asked(id, ledger, ids)
    if entry.state not in ("answered", "skipped"):
        ledger.record(entry.query, "skip", None, labeller)
    return entry.state != "answered"


def _asked(id: RowId, ledger: Ledger, ids: Ids) -> Entry:
    entry = ledger.entry(ids.row(id))
    if entry is None:
        raise UnknownRowError(f"this job never asked about the id {id!r}: is it another job's?")
    return entry


def _checked(id: RowId, value: Any, classes: Classes) -> Label:
    try:
        label = required_label(value)
        classes.check(label)
    except InputError as error:
        raise InputError(f"the id {id!r}: {error}") from None
    return label
