"""Where blocks are played: in this process, on local workers, or on a Dask cluster."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from sim.errors import InputError, RunError

Job = TypeVar("Job")
Done = TypeVar("Done")

MOST_WORKERS = 256
_CONNECT_SECONDS = 3
_IDLE_SECONDS = 60


def cores() -> int:
    """The cores that this process may use, container limits included."""
    import loky

    return int(loky.cpu_count())


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """Fresh processes that stay for a minute, for the next run to use.

    loky spawns them without importing the user's script again, and sends them classes from a notebook by value.
    """
    import loky

    executor = loky.get_reusable_executor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is ours to handle
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield executor
    except BrokenExecutor as error:
        raise RunError("a worker died, perhaps for want of memory; try again with fewer workers") from error
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """A connection to the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs Dask: run pip install ".[dask]" in the Woundlab folder') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}") from error
    with client:
        yield client


@contextmanager
def dask_workers(client: Any) -> Iterator[tuple[Executor, int]]:
    """A Dask client as an executor, and how many blocks its cluster can play at once."""
    from distributed import KilledWorker

    try:
        client.wait_for_workers(1, timeout=10 * _CONNECT_SECONDS)
    except TimeoutError:
        raise RunError("the Dask scheduler has no workers; start one with dask worker") from None
    try:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
    except (KilledWorker, CancelledError, OSError) as error:
        raise RunError(f"the Dask cluster could not finish the run: {error}") from error


def in_order(
    executor: Executor, width: int, function: Callable[[Job], Done], jobs: Iterable[Job]
) -> Iterator[tuple[Job, Done]]:
    """Each job and its result, in the jobs' order, with only a few in flight for each worker."""
    flying: deque[tuple[Job, Future[Done]]] = deque()
    for job in jobs:
        flying.append((job, executor.submit(function, job)))
        if len(flying) > 4 * width:
            job, future = flying.popleft()
            yield job, future.result()
    for job, future in flying:
        yield job, future.result()
