"""Tables as Markdown, lined up so that they also read well in a terminal."""

from collections.abc import Iterable, Sequence


def markdown(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """The first column is set to the left and the others to the right."""
    lines = [[str(cell).replace("|", r"\|") for cell in row] for row in (header, *rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    padded = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)
