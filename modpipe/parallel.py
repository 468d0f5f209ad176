"""Run one function over many items on every core, when that pays."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

from modpipe.errors import ModpipeError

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
    workers = min(_cores(), _MAX_WORKERS)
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

    # Forking is quick and escapes the interpreter lock, but is safe only on Linux and without other threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and workers > 1
    finished: dict[int, list[Result]] = {}
    done = len(results)
    for number, batch in (_in_forks if can_fork else _in_threads)(run_batch, len(starts), workers):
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


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_threads(run: Callable[[int], Result], batches: int, workers: int) -> Iterator[tuple[int, Result]]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        yield from enumerate(pool.map(run, range(batches)))
    finally:
        pool.shutdown(cancel_futures=True)


def _in_forks(run: Callable[[int], Result], batches: int, workers: int) -> Iterator[tuple[int, Result]]:
    """Unlike a process pool's, these workers start in a millisecond and end when their parent is killed."""
    assert sys.platform == "linux"
    import pickle
    import select
    import signal

    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, bytes(range(batches)))
    os.close(ticket_writer)
    children: dict[int, int] = {}

    def serve(reader: int, writer: int) -> NoReturn:
        try:
            for inherited in (reader, *children):
                os.close(inherited)
            with open(writer, "wb") as pipe:
                while ticket := os.read(tickets, 1):
                    message = pickle.dumps((ticket[0], run(ticket[0])), pickle.HIGHEST_PROTOCOL)
                    pipe.write(len(message).to_bytes(8) + message)
                    pipe.flush()
        finally:
            os._exit(0)  # the parent runs a failed batch again, and so sees the error itself

    try:
        for _ in range(min(workers, batches)):
            reader, writer = os.pipe()
            try:
                child = os.fork()
            except OSError:  # out of memory or processes; the parent does what no worker takes
                os.close(reader)
                os.close(writer)
                break
            if child == 0:
                serve(reader, writer)
            os.close(writer)
            children[reader] = child
        pending = {reader: bytearray() for reader in children}
        while pending:
            for reader in select.select(list(pending), [], [])[0]:
                buffer = pending[reader]
                if not (chunk := os.read(reader, 1 << 20)):
                    del pending[reader]
                buffer += chunk
                while len(buffer) >= (end := 8 + int.from_bytes(buffer[:8])):
                    yield pickle.loads(buffer[8:end])
                    del buffer[:end]
    finally:
        os.close(tickets)
        for reader, child in children.items():
            os.close(reader)
            with suppress(ProcessLookupError, ChildProcessError):  # gone already, if SIGCHLD is ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
