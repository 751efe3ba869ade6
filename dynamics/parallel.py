"""Running jobs on all cores, on a user's executor, or on a Dask cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

IN_FLIGHT = 512  # jobs sent ahead to an executor, whose number of workers is unknown

_forked_from_jax = False


def _note_fork() -> None:
    global _forked_from_jax
    _forked_from_jax = "jax" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def jax_is_usable() -> bool:
    """JAX hangs in a process forked from one that had loaded it."""
    return not _forked_from_jax


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def run_jobs(
    work: Callable[[Any], T], jobs: Iterable[Any], executor: Any, *, threads: bool = True
) -> Iterator[T]:
    """`work` on each job, in order. Without an executor, on threads if they would help."""
    if executor is not None:
        if hasattr(executor, "get_executor"):  # a Dask client
            executor = executor.get_executor(pure=False)
        if not hasattr(executor, "submit"):
            raise ValueError(f"executor must be an Executor or a Dask client; found {executor!r}")
        yield from _in_order(work, jobs, executor, IN_FLIGHT)
    elif threads and cores() > 1:
        pool = ThreadPoolExecutor(cores())
        try:
            # BLAS's own threads would spin on the cores that ours need.
            with _thread_pools().limit(limits=1, user_api="blas"):
                yield from _in_order(work, jobs, pool, 4 * cores())
        finally:
            pool.shutdown(wait=False)
    else:
        yield from map(work, jobs)


def _in_order(
    work: Callable[[Any], T], jobs: Iterable[Any], executor: Any, ahead: int
) -> Iterator[T]:
    pending: deque[Future[T]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(work, job))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
