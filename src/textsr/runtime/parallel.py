"""Sharing the processor's cores between whole jobs.

These networks are too small to split one layer well: two jobs on a core each finish far sooner than two in turn on
both. torch releases Python's lock while it computes, so threads suffice.
"""

import ctypes
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import torch

from textsr.runtime.sequences import until_failure

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 4
"""More would wait for Python's lock, and each holds a job's memory."""
_state = threading.local()


def side_by_side(
    run: Callable[[Job], Result], jobs: Iterable[Job], fits: Callable[[Job], bool] = lambda _: True, workers: int = 0
) -> Iterator[Result]:
    """As `map`, lazily and in order, on as many cores as `torch.get_num_threads()`, or in so many `workers`.

    A lone job has all the cores, as does one that `fits` refuses. If `jobs` fails, those before the failure still come.
    """
    threads = torch.get_num_threads()
    workers = workers or min(threads, _MOST_WORKERS)
    if workers == 1 or getattr(_state, "is_worker", False):
        yield from map(run, jobs)
        return
    running: deque[Future[Result]] = deque()
    with until_failure(jobs) as sound:
        first = deque(islice(sound, 2))
        alone = len(first) == 1
        try:
            for job in chain(_drained(first), sound):
                if shared := not alone and fits(job):
                    running.append(_pool(workers, max(threads // workers, 1), os.getpid()).submit(run, job))
                while len(running) > 2 * workers * shared:  # so that one slow job leaves no core idle
                    yield running.popleft().result()
                if not shared:
                    yield run(job)
            yield from (future.result() for future in _drained(running))
        finally:
            for future in running:
                future.cancel()


def _rest_openmp() -> None:
    """A forked child would wait for ever for OpenMP threads that it lacks. Dismissed, they start again on demand."""
    if dismiss := getattr(ctypes.CDLL(None), "omp_pause_resource_all", None):
        dismiss(1)


if sys.platform == "linux":
    os.register_at_fork(before=_rest_openmp)


def _drained(queue: deque[Job]) -> Iterator[Job]:
    while queue:
        yield queue.popleft()


@cache
def _pool(workers: int, threads_each: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so `process` gives it a pool of its own."""
    callers_threads, everyone = torch.get_num_threads(), threading.Barrier(workers)

    def enlist(_: int) -> None:
        torch.get_num_threads()  # a thread's first use of torch would overwrite the count set below
        torch.set_num_threads(threads_each)
        _state.is_worker = True
        everyone.wait()

    pool = ThreadPoolExecutor(workers, "textsr")
    list(pool.map(enlist, range(workers)))
    torch.set_num_threads(callers_threads)  # the count is each thread's own, but new threads take the last one set
    return pool
