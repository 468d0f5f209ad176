"""Forked workers. Unlike a process pool, they start in a millisecond and end if the parent is killed."""

import os
import pickle
import select
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NoReturn, TypeVar

assert sys.platform == "linux"  # elsewhere forking is absent or unsafe

Result = TypeVar("Result")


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
    """Each batch's number and result, as they finish. A batch whose worker failed is left out."""
    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, bytes(range(len(batches))))
    os.close(ticket_writer)
    children: dict[int, int] = {}

    def serve(reader: int, writer: int) -> NoReturn:
        try:
            for inherited in (reader, *children):
                os.close(inherited)
            with open(writer, "wb") as pipe:
                while ticket := os.read(tickets, 1):
                    message = pickle.dumps((ticket[0], batches[ticket[0]]()), pickle.HIGHEST_PROTOCOL)
                    pipe.write(len(message).to_bytes(8) + message)
                    pipe.flush()
        finally:
            os._exit(0)  # the parent runs a failed batch again, and so sees the error itself

    try:
        for _ in range(min(workers, len(batches))):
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
