"""joblib's workers: processes on this machine, or those of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from oac.errors import InputError, OacError, require, whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
# Results wait in memory for their turn, so only this many parts a worker are handed out at once.
PARTS_A_ROUND = 8


@contextmanager
def joblib_workers(
    workers: int | None = None,
    scheduler: str | None = None,
    *,
    scatter: Sequence[Any] = (),
    **options: Any,
) -> Iterator[Any]:
    """A `joblib.Parallel` with these options, on all cores unless `workers` says how many.

    With the address of a Dask `scheduler` it uses that cluster, which redoes the tasks of a worker
    that dies. What is in `scatter` is sent there only once, and so dies with its workers.
    """
    import joblib

    count = -1 if workers is None else whole_number("workers", workers, least=1)
    try:
        with nullcontext() if scheduler is None else _on_cluster(scheduler, scatter):
            yield joblib.Parallel(n_jobs=count if scheduler is None else -1, **options)
    except BrokenExecutor:
        raise OacError("a worker was killed, perhaps for lack of memory: use fewer") from None


def map_parts(
    function: Callable[[Item], Result],
    parts: Sequence[Item],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Like `map`, on the workers."""
    if scheduler is None and (workers == 1 or len(parts) == 1):
        yield from map(function, parts)
        return
    import joblib

    with joblib_workers(workers, scheduler, batch_size=1) as parallel:
        step = PARTS_A_ROUND * max(joblib.effective_n_jobs(parallel.n_jobs), 1)
        for start in range(0, len(parts), step):
            yield from parallel(map(joblib.delayed(function), parts[start : start + step]))


@contextmanager
def _on_cluster(scheduler: str, scatter: Sequence[Any]) -> Iterator[None]:
    import joblib

    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has no workers") from None
        try:
            with joblib.parallel_config("dask", scatter=list(scatter) or None):
                yield
        except distributed.KilledWorker:
            raise OacError("one task killed several workers, perhaps for lack of memory") from None
