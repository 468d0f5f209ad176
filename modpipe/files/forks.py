"""Forked workers. Unlike a process pool, they start in a millisecond and end if the parent is killed."""

import fcntl
import os
import pickle
import select
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, NoReturn, TypeVar

assert sys.platform == "linux"  # elsewhere forking is absent or unsafe

Result = TypeVar("Result")

_PIPE_BYTES = 1 << 20  # the most that Linux gives; a worker goes on while its results fit
_LENGTH_BYTES = 8


def in_forks(batches: Sequence[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """Each batch's result, in order. A batch whose worker failed is run again in this process."""
    finished: dict[int, Result] = {}
    due = 0
    for number, result in _as_finished(batches, workers):
        finished[number] = result
        while due in finished:
            yield finished.pop(due)
            due += 1
    for number in range(due, len(batches)):
        yield finished[number] if number in finished else batches[number]()


def _as_finished(batches: Sequence[Callable[[], Result]], workers: int) -> Iterator[tuple[int, Result]]:
    """Each batch's number and result. This process is one of the workers, which spares sending its share."""
    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, bytes(range(len(batches))))
    os.close(ticket_writer)
    children: dict[BinaryIO, int] = {}

    def work() -> Iterator[tuple[int, Result]]:
        while ticket := os.read(tickets, 1):
            yield ticket[0], batches[ticket[0]]()

    def serve(reader: BinaryIO, writer: int) -> NoReturn:
        try:
            for inherited in (reader, *children):
                inherited.close()
            with open(writer, "wb") as pipe:
                for outcome in work():
                    message = pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)
                    pipe.writelines((len(message).to_bytes(_LENGTH_BYTES), message))
                    pipe.flush()
        finally:
            os._exit(0)  # the parent runs a failed batch again, and so sees the error itself

    try:
        for _ in range(min(workers, len(batches)) - 1):
            reader, writer = _pipe()
            try:
                if (child := os.fork()) == 0:
                    serve(reader, writer)
                children[reader] = child
            except OSError:  # out of memory or processes; fewer workers will do
                reader.close()
            os.close(writer)
        busy = set(children)
        for outcome in work():
            yield outcome
            yield from _received(busy, timeout=0)
        yield from _received(busy, timeout=None)
    finally:
        os.close(tickets)
        for reader, child in children.items():
            reader.close()
            with suppress(ProcessLookupError, ChildProcessError):  # gone already, if SIGCHLD is ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _pipe() -> tuple[BinaryIO, int]:
    """The reader's buffer is too small to hide a message from `select`."""
    reader, writer = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return open(reader, "rb", _LENGTH_BYTES), writer


def _received(busy: set[BinaryIO], timeout: float | None) -> Iterator[tuple[int, Result]]:
    """Takes the pipes of workers that have ended out of `busy`."""
    while busy and (ready := select.select(list(busy), [], [], timeout)[0]):
        for pipe in ready:
            length = int.from_bytes(pipe.read(_LENGTH_BYTES))
            if length and len(message := pipe.read(length)) == length:
                yield pickle.loads(message)
            else:
                busy.remove(pipe)
