"""`oac.read`: choose a file's format and open it as a stream."""

import os
from collections.abc import Iterable
from pathlib import PurePath

from oac.errors import InputError
from oac.io.feature_files import FeatureFile, detect_format
from oac.io.schema import Schema
from oac.io.source import Source
from oac.io.stream import Stream

FORMAT_OF_SUFFIX = {".vw": "vw", ".svm": "libsvm", ".libsvm": "libsvm", ".svmlight": "libsvm"}


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    label: str | None = None,
    id: str | None = None,
    ignore: Iterable[str] = (),
    schema: Schema | None = None,
) -> Stream:
    """Open a file, or "-" for standard input, as rows that any learner's call can take."""
    source = Source(path)
    suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix
    format = format or FORMAT_OF_SUFFIX.get(suffix) or detect_format(source)
    if format not in ("vw", "libsvm"):
        raise InputError(f"{source.name}: cannot tell its format; give format='vw' or 'libsvm'")
    if label or id or ignore or schema:
        raise InputError(f"{source.name} has no columns to name: it is {format} text")
    return FeatureFile(source, is_vw=format == "vw")
