"""CSV in which a spreadsheet finds no formula, and the way back from it.

A cell that begins like a formula gets an apostrophe in front. So does such a cell with apostrophes
in front of it already, which makes the change reversible. Plain numbers, such as -1, are safe.
"""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*(?:\s*[-=+@＝＋－＠]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[-+](?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# Other delimiters too, since a spreadsheet may be set to split at them.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def escape(text: str) -> str:
    return f"'{text}" if _is_like_formula(text) else text


def unescape(text: str) -> str:
    """Undo `escape`. A cell whose apostrophe a spreadsheet has dropped is left as it is."""
    return text[1:] if text.startswith("'") and _is_like_formula(text[1:]) else text


def csv_cell(value: object) -> str:
    """One cell, escaped and quoted. None is an empty cell."""
    if isinstance(value, bool):
        return "true" if value else "false"
    text = "" if value is None else escape(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_line(cells: Iterable[object]) -> str:
    return ",".join(map(csv_cell, cells)) + "\n"


def _is_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _PLAIN_NUMBER.fullmatch(text)
