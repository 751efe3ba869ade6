"""Running jobs on all cores, on a user's executor, or on a Dask cluster."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from .checks import SolverError

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
Workers: TypeAlias = "Executor | Client | None"  # None is this machine's cores

IN_FLIGHT = 512  # jobs sent ahead to an executor, whose number of workers is unknown
CLUSTER_TIMEOUT = 15.0  # seconds, for a scheduler to answer, or for a worker to come

_forked_from_jax = False


def _note_fork() -> None:
    global _forked_from_jax
    _forked_from_jax = "jax" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


@cache
def jax_is_installed() -> bool:
    """It has no build for Intel Macs or for Windows on ARM."""
    return find_spec("jax") is not None


def jax_is_usable() -> bool:
    """JAX hangs in a process forked from one that had loaded it."""
    return jax_is_installed() and not _forked_from_jax


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SerialBlas:
    """Runs jobs with BLAS on one thread, as its others would spin on the cores that ours need.

    The setting is the whole process's, so the last job to end restores it, whatever its sweep.
    """

    def __init__(self) -> None:
        self.lock, self.jobs = threading.Lock(), 0
        self.limit: Any = None

    def run(self, work: Callable[[Any], T], job: Any) -> T:
        with self.lock:
            if not self.jobs:
                self.limit = _thread_pools().limit(limits=1, user_api="blas")
            self.jobs += 1
        try:
            return work(job)
        finally:
            with self.lock:
                self.jobs -= 1
                if not self.jobs:
                    self.limit.restore_original_limits()


_SERIAL_BLAS = _SerialBlas()


def run_jobs(
    work: Callable[[Any], T], jobs: Iterable[Any], executor: Any, *, threads: bool = True
) -> Iterator[T]:
    """`work` on each job, in order. Without an executor, on threads if they would help."""
    if hasattr(executor, "get_executor"):
        yield from _on_cluster(work, jobs, executor)
    elif executor is not None:
        if not hasattr(executor, "submit"):
            raise ValueError(f"executor must be an Executor or a Dask client; found {executor!r}")
        yield from _in_order(work, jobs, executor, IN_FLIGHT)
    elif threads and cores() > 1:
        pool = ThreadPoolExecutor(cores())
        try:
            yield from _in_order(partial(_SERIAL_BLAS.run, work), jobs, pool, 4 * cores())
        finally:
            pool.shutdown(wait=False)
    else:
        yield from map(work, jobs)


def _on_cluster(work: Callable[[Any], T], jobs: Iterable[Any], client: Any) -> Iterator[T]:
    """Dask would wait for ever on a cluster that has no workers, or whose scheduler is gone."""

    def result(future: Future[T]) -> T:
        last_seen = time.monotonic()
        while not wait([future], timeout=1).done:
            if client.status != "running":
                raise CancelledError
            is_coming = getattr(client.cluster, "plan", None)  # as from a batch queue
            if client.nthreads(callback_timeout=CLUSTER_TIMEOUT) or is_coming:
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > CLUSTER_TIMEOUT:
                raise SolverError(f"the Dask cluster has had no workers for {CLUSTER_TIMEOUT:g} s")
        return future.result()

    try:
        yield from _in_order(work, jobs, client.get_executor(pure=False), IN_FLIGHT, result)
    except Exception as error:
        ours = type(error).__module__.split(".")[0] != "distributed"
        if ours and client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise SolverError(f"lost the Dask cluster ({type(error).__name__})") from error


def _in_order(
    work: Callable[[Any], T],
    jobs: Iterable[Any],
    executor: Any,
    ahead: int,
    result: Callable[[Future[T]], T] = lambda future: future.result(),
) -> Iterator[T]:
    pending: deque[Future[T]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(work, job))
            if len(pending) >= ahead:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    finally:
        for future in pending:
            future.cancel()
