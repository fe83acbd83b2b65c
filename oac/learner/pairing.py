"""Pair rows with their labels, refusing bad labels before any of them is used."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oac.errors import InputError
from oac.io.encoder import Piece, Pieces, shorten
from oac.io.label_column import LabelColumn
from oac.learner.classes import Classes


def labelled_pieces(
    pieces: Pieces, labels: Iterable[Any] | None, classes: Classes
) -> Iterator[tuple[Piece, LabelColumn, NDArray[np.int32]]]:
    """Give each piece with its labels, and the class index that each of their values would get."""
    trial = classes.copy()
    if labels is None:
        return _with_own_labels(pieces, trial)
    column = LabelColumn.of(labels)
    if pieces.count not in (None, len(column)):
        raise InputError(f"got {pieces.count} rows but {len(column)} labels")
    if refusal := _first_refusal(column, trial):
        raise InputError(f"row {refusal[0]}: {refusal[1]}")
    return _with_given_labels(pieces, column, class_indices(column, trial))


def _with_given_labels(
    pieces: Pieces, column: LabelColumn, indices: NDArray[np.int32]
) -> Iterator[tuple[Piece, LabelColumn, NDArray[np.int32]]]:
    start = 0
    for piece in pieces:
        labels = column[start : start + len(piece.block)]
        start += len(piece.block)
        yield shorten(piece, len(labels)), labels, indices
        if start > len(column):
            raise InputError(f"row {len(column)} has no label: got more rows than labels")
    if start < len(column):
        raise InputError(f"got {start} rows but {len(column)} labels")


def _with_own_labels(
    pieces: Pieces, trial: Classes
) -> Iterator[tuple[Piece, LabelColumn, NDArray[np.int32]]]:
    for piece in pieces:
        if piece.labels is None or piece.place is None:
            raise InputError(
                "these rows have no labels: pass labels, or name the label column to oac.read"
            )
        if refusal := _first_refusal(piece.labels, trial):
            row, error = refusal
            yield shorten(piece, row), piece.labels[:row], class_indices(piece.labels, trial)
            raise InputError(f"{piece.place(row)}: {error}")
        yield piece, piece.labels, class_indices(piece.labels, trial)


def _first_refusal(column: LabelColumn, trial: Classes) -> tuple[int, InputError] | None:
    """Admit the column's labels to `trial`, up to the first row whose label cannot be."""
    before = trial.state()
    try:
        for label in column.values:
            if label is not None:
                trial.admit(label)
    except InputError:
        trial.restore(before)
        for row, label in column.first_rows():
            try:
                trial.admit(label)
            except InputError as error:
                return row, error
    return None


def class_indices(column: LabelColumn, classes: Classes) -> NDArray[np.int32]:
    """The class index of each of the column's values, or −1 where it has none."""
    return np.array([classes.find(label) for label in column.values], np.int32)
