"""Writing files so that nobody sees half of one."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from modpipe.files.disk import list_folder
from modpipe.problems.errors import ModpipeError, cause

_TEMPORARY = re.compile(r"\.modpipe-[0-9a-f]{12}\.tmp")
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def temporary_name(folder: str) -> str:
    return os.path.join(folder, f".modpipe-{os.urandom(6).hex()}.tmp")


def is_temporary(name: str) -> bool:
    """Whether a file is one that a killed run left behind."""
    return bool(_TEMPORARY.fullmatch(name))


def remove_temporaries(folder: str) -> None:
    """Those that a killed run left. Call it only while no other modpipe can be writing there."""
    for name in filter(is_temporary, list_folder(folder).files):
        os.remove(os.path.join(folder, name))


def write_file(path: str, data: bytes | bytearray) -> None:
    """Make or replace a file in one step. A link at `path` is replaced, not followed."""
    with temporary_beside(path) as temporary:
        create_file(temporary, data)
        replace(temporary, path)


def create_file(path: str, data: bytes | bytearray) -> bool:
    """False if the name is taken. Half the cost of `write_file`, but a kill may leave the file cut short."""
    try:
        handle = os.open(path, _CREATE, 0o666)
    except FileExistsError:
        return False
    try:
        try:
            left = memoryview(data)
            while left:
                left = left[os.write(handle, left) :]
        finally:
            os.close(handle)
    except BaseException:
        os.remove(path)
        raise
    return True


def replace(source: str, target: str) -> None:
    """`os.replace`, with patience: Windows refuses while a viewer or a scanner has the target open."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


@contextmanager
def writing_to(out: str, *, is_chosen: bool = True) -> Iterator[None]:
    """Turns a full disk or a read-only folder into a message. `is_chosen` says that the user named `out`."""
    try:
        yield
    except OSError as error:
        elsewhere = ", or choose another place with -o" if is_chosen else ""
        hint = f"Check that there is space and that you may write there{elsewhere}."
        raise ModpipeError(f"Cannot write to {out}: {cause(error)}.", hint) from None


@contextmanager
def temporary_beside(path: str) -> Iterator[str]:
    """A name to write a file under before it is renamed to `path`. If it is not renamed, it is removed."""
    temporary = temporary_name(os.path.dirname(path))
    try:
        yield temporary
    finally:
        with suppress(OSError):
            os.remove(temporary)
