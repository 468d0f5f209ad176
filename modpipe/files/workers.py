"""The scheduler: one function over many items, on every core and in bounded memory."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, items done, items in all

MEMORY_PER_WORKER = 256 << 20
_MAX_WORKERS = 8
_TRIAL_SECONDS = 0.004
_WORTH_SECONDS = 0.03
_MAX_BATCHES = 250  # a forked worker learns its batch's number from one byte
_BATCH_WEIGHT = 1 << 20  # handing a light item to a thread costs more than the work on it


def _weightless(item: object) -> int:
    return 0


def each(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress | None = None,
    label: str = "",
    weigh: Callable[[Item], int] = _weightless,
) -> list[Result]:
    """`[work(item) for item in items]`, spread over the cores if the first items show that it pays.

    `work` may run in a forked process, so it must return all that it learns, as something that pickles.
    """
    results: list[Result] = []
    started = time.perf_counter()
    for item in items:
        if (
            weigh(item) > 16 * _BATCH_WEIGHT
        ):  # it is surely slow, so trying it alone would waste the other cores
            break
        results.append(work(item))
        elapsed, left = time.perf_counter() - started, len(items) - len(results)
        if elapsed > _TRIAL_SECONDS and elapsed / len(results) * left > _WORTH_SECONDS:
            break
    if len(results) == len(items):
        return results
    # Forked workers have no bound on their memory, so the heaviest items go to threads.
    light, heavy = list[int](), list[int]()
    for index in range(len(results), len(items)):
        (heavy if weigh(items[index]) > MEMORY_PER_WORKER else light).append(index)
    outcomes = chain(
        _spread(work, [items[index] for index in light], weigh),
        in_order(work, [items[index] for index in heavy], weigh) if heavy else (),
    )
    rest: dict[int, Result] = {}
    for index, outcome in zip(light + heavy, outcomes, strict=True):
        rest[index] = outcome
        if progress:
            progress(label, len(results) + len(rest), len(items))
    return results + [rest[index] for index in range(len(results), len(items))]


def _spread(
    work: Callable[[Item], Result], items: Sequence[Item], weigh: Callable[[Item], int]
) -> Iterator[Result]:
    """Forks escape the interpreter lock, but are safe only on Linux and while there is no other thread."""
    if len(items) < 2:
        return map(work, items)
    if sys.platform == "linux" and threading.active_count() == 1 and worker_count() > 1:
        from modpipe.files.forks import in_forks

        size = _batch_size(len(items))
        batches = [partial(_run, work, items[start : start + size]) for start in range(0, len(items), size)]
        return chain.from_iterable(in_forks(batches, worker_count()))
    return in_order(work, items, weigh)


def in_order(
    work: Callable[[Item], Result], items: Sequence[Item], weigh: Callable[[Item], int] = _weightless
) -> Iterator[Result]:
    """Yields each result while threads work ahead, as far as memory allows.

    `weigh` gives the bytes that an item and its result need. One that needs all there is runs alone.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    workers = worker_count()
    pool = ThreadPoolExecutor(workers)
    waiting: deque[tuple[Future[list[Result]], int]] = deque()
    try:
        for batch, weight in _batches(items, weigh):
            while waiting and (
                len(waiting) >= 4 * workers
                or weight + sum(held for _, held in waiting) > workers * MEMORY_PER_WORKER
            ):
                yield from waiting.popleft()[0].result()
            waiting.append((pool.submit(_run, work, batch), weight))
        while waiting:
            yield from waiting.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def worker_count() -> int:
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    return min(cores, _MAX_WORKERS)


def _run(work: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [work(item) for item in batch]


def _batch_size(items: int) -> int:
    return -(-items // min(_MAX_BATCHES, worker_count() * 32))


def _batches(items: Sequence[Item], weigh: Callable[[Item], int]) -> Iterator[tuple[Sequence[Item], int]]:
    start, weight, size = 0, 0, _batch_size(len(items))
    for end, item in enumerate(items, 1):
        weight += weigh(item)
        if weight >= _BATCH_WEIGHT or end - start == size or end == len(items):
            yield items[start:end], weight
            start, weight = end, 0
