"""A file or standard input, unzipped, as whole lines of UTF-8."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from oac.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 1 << 26
LINE_TOO_LONG = f"a line may be up to {MAX_LINE_BYTES >> 20} MiB long"

# What spreadsheets and editors save. A free choice would take short Western files for others.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class NextLineError(InputError):
    """The line after those given so far cannot be read. Whoever counts lines adds the place."""


class Source:
    """A file can be read many times. A pipe can be read once, and its start looked at before."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.path = None if os.fspath(path) == "-" else Path(path)
        self.name = "standard input" if self.path is None else os.fspath(path)
        self.is_pipe = self.path is None or not self.path.is_file()
        self._encoding = encoding and _checked_encoding(encoding)
        self._unread: io.BufferedReader | None = self._open()
        with self._explained():
            self.signature = self._unread.peek(8)[:8]
        self.is_seekable = not self.is_pipe and isinstance(self._unread.raw, io.FileIO)
        if not self.is_pipe:
            self._unread.close()
        self._looked_at: list[bytes] = []
        self._ahead = self._fresh_lines(b"")

    def head(self, *, least_bytes: int = 1, least_lines: int = 1) -> bytes:
        """The first lines, without using them up."""
        lines = self._lines_again() if self.is_pipe else self._fresh_lines(b"")
        head, breaks = bytearray(), 0
        try:
            for chunk in lines:
                head += chunk
                breaks += count_lines(chunk)
                if len(head) >= MAX_LINE_BYTES or (
                    len(head) >= least_bytes and breaks >= least_lines
                ):
                    break
        except NextLineError as error:
            raise InputError(f"{self.name}, line {breaks + 1}: {error}") from None
        return bytes(head)

    def lines(self, padding: bytes = b"") -> Iterator[bytes]:
        """The text as soon as it arrives, in pieces that end with a line break and `padding`."""
        if not self.is_pipe:
            return self._fresh_lines(padding)
        looked_at, self._looked_at = self._looked_at, []
        ahead, self._ahead = self._ahead, self._fresh_lines(b"")
        return (chunk + padding for chunk in chain(looked_at, ahead))

    def binary(self) -> str | io.BytesIO:
        """For formats that are not read from start to end: the path, or else all the bytes."""
        return self.name if self.is_seekable else io.BytesIO(b"".join(self._chunks()))

    def _lines_again(self) -> Iterator[bytes]:
        yield from self._looked_at
        for chunk in self._ahead:
            self._looked_at.append(chunk)
            yield chunk

    def _fresh_lines(self, padding: bytes) -> Iterator[bytes]:
        return _whole_lines(_as_utf8(self._chunks(), self._encoding), padding)

    def _chunks(self) -> Iterator[bytes]:
        file, self._unread = self._unread if self.is_pipe else self._open(), None
        if file is None:
            raise InputError(f"{self.name} is a pipe, and has been read already")
        with file, self._explained():
            yield from iter(lambda: file.read1(CHUNK_BYTES), b"")

    def _open(self) -> io.BufferedReader:
        # A reader of our own, since a thread waiting in `sys.stdin` would hang Python's exit.
        raw: Any = self.path.open("rb", 0) if self.path else _standard_input()
        if self.is_pipe and sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # a roomier pipe gives larger batches, which cost less a row
                fcntl.fcntl(raw.fileno(), fcntl.F_SETPIPE_SZ, CHUNK_BYTES)
        file = io.BufferedReader(raw, CHUNK_BYTES)
        if file.peek(2).startswith(GZIP_MAGIC):
            unzipped: Any = igzip.IGzipFile(fileobj=file)  # type: ignore[no-untyped-call]
            unzipped.myfileobj = file  # so that closing one closes both
            return io.BufferedReader(unzipped, CHUNK_BYTES)
        return file

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None


def count_lines(text: bytes) -> int:
    lone_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + lone_returns


def _standard_input() -> Any:
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)


def _checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise InputError(f"{name!r} is not the name of an encoding") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _as_utf8(chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    if encoding is None:
        # ASCII says nothing about the encoding, and needs none.
        for chunk in chunks:
            if not chunk.isascii() or b"\0" in chunk:
                break
            yield chunk
        else:
            return
        import chardet

        if not chunk.endswith(b"\n"):  # it may end within its first accented letter
            chunk += next(chunks, b"")
        found = chardet.detect(chunk, max_bytes=len(chunk), include_encodings=ENCODINGS)
        encoding, chunks = found["encoding"] or "utf-8", chain([chunk], chunks)
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except UnicodeDecodeError as error:
        yield error.object[: error.start].decode(encoding, "replace").encode()
        raise NextLineError(
            f"this is not {encoding} text: save the file as UTF-8, or name its --encoding"
        ) from None
    except UnicodeError as error:
        raise NextLineError(f"this is not {encoding} text: {error}") from None


def _whole_lines(pieces: Iterable[bytes], padding: bytes) -> Iterator[bytes]:
    rest = bytearray()
    for piece in pieces:
        # A final \r may be half of a \r\n, so it has to wait for the next piece.
        cut = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if cut:
            yield b"".join((rest, memoryview(piece)[:cut], padding))
            rest.clear()
        rest += memoryview(piece)[cut:]
        if len(rest) > MAX_LINE_BYTES:
            raise NextLineError(LINE_TOO_LONG)
    if rest:
        yield b"".join((rest, b"\n", padding))
