"""Taking turns with other modpipe processes."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from modpipe.files.cache import cache_folder, digest


@contextmanager
def turn_at(folder: str) -> Iterator[None]:
    """Waits until no other modpipe writes there. The lock lies in the cache, so the folder gains no file."""
    with ExitStack() as stack:
        with suppress(OSError):
            os.makedirs(locks := cache_folder("locks"), exist_ok=True)
            name = digest(os.fsencode(os.path.normcase(os.path.realpath(folder)))).hex()
            stack.enter_context(locked(os.path.join(locks, name)))
        yield


@contextmanager
def locked(path: str) -> Iterator[None]:
    """The system lifts the lock if its holder is killed."""
    handle = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
                    break
                except PermissionError:  # the mode that waits ignores Ctrl-C for ten seconds at a time
                    time.sleep(0.05)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
