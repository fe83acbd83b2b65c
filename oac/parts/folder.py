"""Which files in a folder are its parts."""

import os
import re
from pathlib import Path

from oac.errors import InputError
from oac.io.reading import format_of_name


def list_parts(folder: str | os.PathLike[str], *, format: str | None = None) -> list[Path]:
    """The files in it and below it, in the order of their names. A file is its own only part.

    Without a `format`, only files with the suffix of one count. Names that start with . or _ never
    do: Spark and Hive keep their notes and their unfinished work under those.
    """
    root = Path(folder)
    if not root.is_dir():
        root.stat()
        return [root]
    parts = []
    for place, folders, files in os.walk(root, onerror=_raise, followlinks=True):
        folders[:] = filter(_is_shown, folders)
        named = (name for name in filter(_is_shown, files) if format or format_of_name(name))
        parts += [Path(place, name) for name in named]
    if not parts:
        raise InputError(f"{root} holds no parts, such as .parquet or .csv files")
    return sorted(parts, key=_natural_order)


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "_", "~$"))


def _raise(error: OSError) -> None:
    raise error


def _natural_order(path: Path) -> tuple[str, str]:
    """part-2 comes before part-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(path)), str(path)
