"""Run one function over many items on every core, when that pays."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from modpipe.problems.errors import ModpipeError

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, items done, items in all

_TRIAL_SECONDS = 0.004
_WORTH_SECONDS = 0.03
_MAX_WORKERS = 8  # each may hold a few decoded 4096-pixel images
_MAX_BATCHES = 250  # a batch's number fits one byte


def each(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None, label: str = ""
) -> list[Result]:
    """`[work(item) for item in items]`.

    `work` may run in a forked process: it must return all that it learns, as something that pickles.
    """
    results: list[Result] = []
    started = time.perf_counter()
    workers = worker_count()
    for item in items:
        results.append(work(item))
        elapsed, left = time.perf_counter() - started, len(items) - len(results)
        if elapsed > _TRIAL_SECONDS and left > 1 and elapsed / len(results) * left > _WORTH_SECONDS:
            break
    else:
        return results

    size = -(-(len(items) - len(results)) // min(_MAX_BATCHES, workers * 32))
    starts = range(len(results), len(items), size)

    def run_batch(number: int) -> list[Result]:
        return [work(item) for item in items[starts[number] : starts[number] + size]]

    spread = _in_threads
    # Forking is quick and escapes the interpreter lock, but is safe only on Linux and without other threads.
    if sys.platform == "linux" and threading.active_count() == 1 and workers > 1:
        from modpipe.files.forks import in_forks

        spread = in_forks
    finished: dict[int, list[Result]] = {}
    done = len(results)
    for number, batch in spread(run_batch, len(starts), workers):
        finished[number] = batch
        done += len(batch)
        if progress:
            progress(label, done, len(items))
    for number in range(len(starts)):
        results += finished[number] if number in finished else run_batch(number)  # its worker failed
    return results


def out_of_memory(what: str) -> ModpipeError:
    """No diagnostic, since the same input may be fine on another day."""
    hint = "Close other programs, or make the largest images smaller."
    return ModpipeError(f"There is not enough memory for {what}.", hint)


def worker_count() -> int:
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    return min(cores, _MAX_WORKERS)


def _in_threads(run: Callable[[int], Result], batches: int, workers: int) -> Iterator[tuple[int, Result]]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        yield from enumerate(pool.map(run, range(batches)))
    finally:
        pool.shutdown(cancel_futures=True)
