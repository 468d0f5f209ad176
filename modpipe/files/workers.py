"""The scheduler: one function over many items, on every core and in bounded memory."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

from msgspec import Struct

Item = TypeVar("Item")
Half = TypeVar("Half")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, items done, items in all

MEMORY_PER_WORKER = 256 << 20
_MAX_WORKERS = 8
_TRIAL_SECONDS = 0.004
_WORTH_SECONDS = 0.015
_SLOW_SECONDS = 0.00025  # on quicker items, threads spend more on waking each other than they save
_SLOW_STREAK = 3  # one slow item may be chance
_STAGE_SECONDS = 0.002
_MAX_BATCHES = 250  # a forked worker learns its batch's number from one byte
_BATCH_WEIGHT = 1 << 20  # handing a light item to a thread costs more than the work on it
_SURELY_SLOW = 16 << 20  # an item of this weight is not worth trying alone


class Stages(Struct, Generic[Item, Half, Result], frozen=True):
    """Work whose `first` part is plain Python, and whose `second` mostly compresses or writes.

    Only one thread runs Python at a time. Threads still gain on small items if each does one part for many.
    """

    first: Callable[[Item], Half]
    second: Callable[[Half], Result]

    def __call__(self, item: Item) -> Result:
        return self.second(self.first(item))


def _weightless(item: object) -> int:
    return 0


def each(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress | None = None,
    label: str = "",
    weigh: Callable[[Item], int] = _weightless,
) -> list[Result]:
    """`[work(item) for item in items]`, spread over the cores once the items show that it pays.

    `work` may run in a forked process, so it must return all that it learns, as something that pickles.
    """
    results: list[Result] = []
    for result in _while_alone_is_quicker(work, items, weigh):
        results.append(result)
        if progress:
            progress(label, len(results), len(items))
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


def _while_alone_is_quicker(
    work: Callable[[Item], Result], items: Sequence[Item], weigh: Callable[[Item], int]
) -> Iterator[Result]:
    streak, streak_needed = 0, 0 if _may_fork() or isinstance(work, Stages) else _SLOW_STREAK
    started = last = time.perf_counter()
    for done, item in enumerate(items, 1):
        if weigh(item) > _SURELY_SLOW:
            return
        yield work(item)
        now = time.perf_counter()
        streak = streak + 1 if now - last > _SLOW_SECONDS else 0
        is_slow = streak >= streak_needed or now - last > _WORTH_SECONDS
        last, elapsed = now, now - started
        if is_slow and elapsed > _TRIAL_SECONDS and elapsed / done * (len(items) - done) > _WORTH_SECONDS:
            return


def _may_fork() -> bool:
    """Forks escape the interpreter lock, but are safe only on Linux and while there is no other thread."""
    return sys.platform == "linux" and threading.active_count() == 1 and worker_count() > 1


def _spread(
    work: Callable[[Item], Result], items: Sequence[Item], weigh: Callable[[Item], int]
) -> Iterator[Result]:
    if len(items) < 2:
        return map(work, items)
    if sys.platform == "linux" and _may_fork():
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
    if not isinstance(work, Stages):
        return [work(item) for item in batch]
    results: list[Result] = []
    halves, due = [], time.perf_counter() + _STAGE_SECONDS  # so little time bounds their memory too
    for done, item in enumerate(batch, 1):
        halves.append(work.first(item))
        if done == len(batch) or time.perf_counter() > due:
            results += map(work.second, halves)
            halves, due = [], time.perf_counter() + _STAGE_SECONDS
    return results


def _batch_size(items: int) -> int:
    return -(-items // min(_MAX_BATCHES, worker_count() * 32))


def _batches(items: Sequence[Item], weigh: Callable[[Item], int]) -> Iterator[tuple[Sequence[Item], int]]:
    start, weight, size = 0, 0, _batch_size(len(items))
    for end, item in enumerate(items, 1):
        weight += weigh(item)
        if weight >= _BATCH_WEIGHT or end - start == size or end == len(items):
            yield items[start:end], weight
            start, weight = end, 0
