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


def remove_temporary(*folders: str) -> None:
    """Call with the lock held, so that none of them is another run's."""
    for folder in folders:
        for name in filter(is_temporary, list_folder(folder).files):
            with suppress(OSError):
                os.remove(os.path.join(folder, name))


def write_file(path: str, data: bytes) -> None:
    """Make or replace a file in one step. A link at `path` is replaced, not followed."""
    temporary = temporary_name(os.path.dirname(path))
    try:
        create_file(temporary, data)
        replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise


def create_file(path: str, data: bytes) -> bool:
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


def make_subfolder(out: str, *parts: str) -> str:
    """A folder below `out`. A link there is refused, since it would steer writes somewhere else."""
    path = os.path.join(out, *parts)
    if os.path.realpath(path) != os.path.join(os.path.realpath(out), *parts):
        raise ModpipeError(
            f"{path} is a link to another folder.", "Remove it, or choose another output folder."
        )
    os.makedirs(path, exist_ok=True)
    return path


@contextmanager
def writing_to(out: str) -> Iterator[None]:
    """Turns a full disk or a read-only folder into a message."""
    try:
        yield
    except OSError as error:
        raise ModpipeError(
            f"Cannot write to {out}: {cause(error)}.",
            "Check that there is space and that you may write there, or choose another place with -o.",
        ) from None


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Waits until no other modpipe works in the folder. The system lifts the lock if its holder is killed."""
    handle = os.open(
        os.path.join(folder, "lock"), os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666
    )
    try:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
                    break
                except PermissionError:  # the mode that waits is deaf to Ctrl-C for ten seconds at a time
                    time.sleep(0.05)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def user_cache(purpose: str, owner: str) -> str:
    """The cache folder that belongs to one mod, for commands with no output folder."""
    import hashlib

    import platformdirs

    root = os.environ.get("MODPIPE_CACHE") or platformdirs.user_cache_dir("modpipe", appauthor=False)
    return os.path.join(root, purpose, hashlib.sha256(os.fsencode(owner)).hexdigest()[:16])
