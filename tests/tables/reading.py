"""Write a file, read it with `oac.read`, and look at the result as plain values."""

import os
import threading

import oac


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def piped(folder, content):
    path = folder / "pipe"
    os.mkfifo(path)
    data = content.encode() if isinstance(content, str) else content
    threading.Thread(target=path.write_bytes, args=(data,), daemon=True).start()
    return path


def rows_and_labels(stream):
    rows, labels = [], []
    for batch in stream.batches():
        rows += batch.rows.to_pylist()
        labels += batch.labels.to_list() if batch.labels is not None else []
    return rows, labels


def column(folder, cells, *, delimiter=",", **keywords):
    """The kind and the values of a column `x` that holds these cells."""
    lines = [f'"{cell}"{delimiter}a' for cell in cells]
    stream = oac.read(saved(folder, "\n".join([f"x{delimiter}other", *lines])), **keywords)
    return stream.schema.kinds["x"], [row["x"] for row in stream]
