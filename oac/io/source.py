"""The bytes of a file or of standard input, unzipped, as UTF-8."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from oac.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 1 << 26


class Source:
    """A file can be read many times. A pipe can be read once, and its start looked at before."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = None if os.fspath(path) == "-" else Path(path)
        self.name = "standard input" if self.path is None else os.fspath(path)
        self.is_pipe = self.path is None or not self.path.is_file()
        self._unread: io.BufferedReader | None = self._open()
        with self._explained():
            self.head = self._unread.peek(1)
        if not self.is_pipe:
            self._unread.close()

    def chunks(self) -> Iterator[bytes]:
        """The text in pieces of any size, as soon as each arrives."""
        file, self._unread = self._unread if self.is_pipe else self._open(), None
        if file is None:
            raise InputError(f"{self.name} is a pipe, and has been read already")
        with file, self._explained():
            yield from iter(lambda: file.read1(CHUNK_BYTES), b"")

    def _open(self) -> io.BufferedReader:
        # A reader of our own, since a thread waiting in `sys.stdin` would hang Python's exit.
        raw: Any = self.path.open("rb", 0) if self.path else _standard_input()
        file = io.BufferedReader(raw, CHUNK_BYTES)
        if file.peek(2).startswith(GZIP_MAGIC):
            unzipped: Any = igzip.IGzipFile(fileobj=file)
            unzipped.myfileobj = file  # so that closing one closes both
            return io.BufferedReader(unzipped, CHUNK_BYTES)
        return file

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None


def _standard_input() -> Any:
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)


def as_utf8(chunks: Iterator[bytes], head: bytes) -> Iterator[bytes]:
    """Drop a byte-order mark, and recode the text if the mark says UTF-16."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield from map(str.encode, codecs.iterdecode(chunks, "utf-16", "replace"))
    else:
        yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        yield from chunks
