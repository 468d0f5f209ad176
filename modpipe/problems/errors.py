"""The two ways in which work can fail. Everything milder is a `Diagnostic`."""

from collections.abc import Iterator
from contextlib import contextmanager


class ModpipeError(Exception):
    """The command cannot run at all."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class BadData(Exception):
    """One file or entry is unusable. The text gives the cause; whoever catches it names the file."""


class TooLarge(BadData):
    """A file is above the limit that its reader set."""


def cause(error: Exception) -> str:
    """The reason for a failure, without Python's error numbers and repeated paths."""
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)


def out_of_memory(what: str) -> ModpipeError:
    """This is not a diagnostic, because nothing is wrong with the input."""
    hint = "Close other programs, or make the largest pictures smaller."
    return ModpipeError(f"There is not enough memory for {what}.", hint)


@contextmanager
def needing_memory(what: str) -> Iterator[None]:
    """Turns a lack of memory into a message that names the work."""
    try:
        yield
    except MemoryError:
        raise out_of_memory(what) from None
