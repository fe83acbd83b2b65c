"""The entries of datasets/catalog.toml, which explains their fields."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict


class RiverCopy(TypedDict):
    name: str
    part: str


class OpenMLCopy(TypedDict):
    id: int
    name: str
    positive: list[str]


@dataclass(frozen=True, slots=True)
class Entry:
    file: str
    makers: str
    source: str
    copy: str
    part: str | None = None
    positive: str | None = None
    paper: bool = False
    label: str | None = None
    ignore: Sequence[str] = ()
    river: RiverCopy | None = None
    openml: OpenMLCopy | None = None


_TEXT = (Path(__file__).parents[2] / "datasets" / "catalog.toml").read_text("utf-8")
CATALOG = {name: Entry(**fields) for name, fields in tomllib.loads(_TEXT).items()}
STUDY_SETS = tuple(name for name, entry in CATALOG.items() if entry.positive)
