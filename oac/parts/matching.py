"""Read a file as a trained learner needs it: its own columns, found by name, and no others."""

import os
from collections.abc import Iterator
from typing import Any

import oac
from oac.errors import InputError
from oac.io.schema import Schema
from oac.io.stream import Batch, Stream
from oac.io.tables import TableFile
from oac.io.tables.request import match_names
from oac.learner.base import Learner


def open_for(
    learner: Learner, path: str | os.PathLike[str], *, usual_id: str | None = None, **reading: Any
) -> Stream:
    """`reading` goes to `oac.read`. With no `id` there, a column `usual_id` serves as one."""
    if reading.pop("schema", None) is not None:
        raise InputError("the kinds of the columns were fixed when the model was trained")
    stream = oac.read(path, schema=learner.schema, **reading)
    if usual_id is not None and isinstance(stream, TableFile) and stream.id is None:
        stream.id = match_names([usual_id], stream.columns).get(usual_id)
    return stream


def batches_for(learner: Learner, stream: Stream) -> Iterator[tuple[Batch, Any]]:
    """Each batch, with its rows as the learner has encoded them."""
    schema, unused = learner.schema, list[str]()
    if isinstance(stream, TableFile):
        kinds = {} if schema is None else schema.kinds
        needed = learner._encoder.columns or (schema.used if schema else ())
        columns = stream.columns
        kept = match_names([*needed, *kinds], columns).values()
        if needed and columns != ["text"]:
            unused = sorted(set(columns).difference(kept))
        elif not needed:
            unused = [name for name in stream.schema.ignored if name not in kept]
        schema = Schema.from_kinds({**dict.fromkeys(unused, "ignore"), **kinds})
    for batch in stream.batches(schema):
        rows = batch.rows
        if unused:
            rows = rows.drop_columns(set(unused).intersection(rows.column_names))
        try:
            block = learner.encode(rows)
        except InputError as error:
            raise InputError(f"{stream.name}: {error}") from None
        yield batch, block
