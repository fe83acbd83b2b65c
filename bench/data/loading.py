"""Find a data set by its name in the catalogue or by its path, and read it."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import oac
from bench.data.catalog import CATALOG
from bench.data.copies import from_openml, from_river
from oac.evaluation import Dataset


@dataclass(frozen=True, slots=True)
class Loaded:
    name: str
    origin: str  # which copy this is
    data: Dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --data-dir and --max-rows."""
    parser.add_argument("--data-dir", type=Path, help="the folder with the catalogue's files")
    parser.add_argument("--max-rows", type=int, help="cut each set to a random sample of rows")


def load(
    name: str,
    data_dir: Path | None = None,
    *,
    max_rows: int | None = None,
    label: str | None = None,
    ignore: Iterable[str] = (),
) -> Loaded:
    """Read a set from `data_dir`, River or OpenML, whichever has it first, or else a file.

    A table comes as an Arrow table with its schema, and any other set as an `oac.Block`.
    `label` and `ignore` name the columns of a table that is given by its path.
    """
    entry = CATALOG.get(name)
    if entry and not _file_of(name, data_dir):
        if entry.river:
            origin = f"River's copy, {entry.river['part']}"
            return Loaded(name, origin, from_river(entry.river).sample(max_rows))
        if entry.openml:
            origin = f"OpenML's set {entry.openml['id']}"
            return Loaded(name, origin, from_openml(entry.openml).sample(max_rows))
    stream = open_file(name, data_dir, label=label, ignore=ignore)
    return Loaded(name, stream.name, Dataset.read(stream, max_rows=max_rows))


def open_file(
    name: str, data_dir: Path | None = None, *, label: str | None = None, ignore: Iterable[str] = ()
) -> Any:
    """`oac.read` on a set's file, with the catalogue's label column where it has one."""
    path = _file_of(name, data_dir)
    if entry := CATALOG.get(name):
        if path is None:
            raise oac.InputError(
                f"{name} needs a --data-dir that holds {entry.file}; its source is {entry.source}"
            )
        label, ignore = entry.label, entry.ignore
    elif path is None:
        raise oac.InputError(f"{name} is neither a file nor one of {', '.join(CATALOG)}")
    return oac.read(path, label=label, ignore=ignore)


def can_load(name: str, data_dir: Path | None) -> bool:
    """Whether there is a file or another copy of a set in the catalogue."""
    return bool(_file_of(name, data_dir) or CATALOG[name].river or CATALOG[name].openml)


def _file_of(name: str, data_dir: Path | None) -> Path | None:
    if data_dir is not None and not data_dir.is_dir():
        raise oac.InputError(f"--data-dir {data_dir} is not a folder")
    if name in CATALOG:
        places = [data_dir / CATALOG[name].file] if data_dir else []
    else:
        places = [Path(name), *([data_dir / name] if data_dir else [])]
    return next((path for path in places if path.exists() and not path.is_dir()), None)
