"""Writing in a folder where a person works too, without losing what either wrote."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from modpipe.files.disk import Stamp, read_stamped, take_stamp
from modpipe.files.writing import replace, temporary_beside
from modpipe.problems.errors import BadData

QUIET_SECONDS = 0.25
EMPTY_SECONDS = 1.5  # an editor that is slow to save has usually emptied the file first
_TRIES = 20

_own_stamps: dict[str, Stamp | None] = {}


def edit_file(path: str, limit: int, change: Callable[[bytes | None], bytes | None]) -> None:
    """Replaces a file in one step with what `change` makes of it. None stands for no file.

    If somebody saves the file meanwhile, `change` is called again with what they saved.
    """
    for _ in range(_TRIES):
        _wait_for_save(path)
        old = _read(path, limit)
        new = change(old[0])
        if new == old[0]:
            return
        if old[0] is not None and not os.access(path, os.W_OK):
            raise BadData("it is read-only")
        if _swap(path, limit, old, new):
            _own_stamps[path] = take_stamp(path)
            return
    raise BadData("another program keeps it open or keeps changing it")


def add_file(path: str, write: Callable[[str], object]) -> bool:
    """Lets `write` fill a temporary file, which then gets its name in one step. False if that is taken."""
    with temporary_beside(path) as temporary:
        write(temporary)
        if is_free := not os.path.lexists(path):
            replace(temporary, path)
        return is_free


def _read(path: str, limit: int) -> tuple[bytes | None, Stamp | None]:
    return read_stamped(path, limit) if os.path.lexists(path) else (None, None)


def _wait_for_save(path: str) -> None:
    """A file that has only just changed may be half written, or set aside for a new one."""
    for _ in range(_TRIES):
        stamp = take_stamp(path)
        if stamp and stamp == _own_stamps.get(path):
            return
        quiet = EMPTY_SECONDS if stamp and not stamp[0] else QUIET_SECONDS
        latest = stamp or take_stamp(os.path.dirname(path))
        age = (time.time_ns() - latest[1]) / 1e9 if latest else quiet
        until = time.monotonic() + quiet - max(age, 0)
        while time.monotonic() < until and take_stamp(path) == stamp:
            time.sleep(0.02)
        if take_stamp(path) == stamp:
            return


def _swap(path: str, limit: int, old: tuple[bytes | None, Stamp | None], new: bytes | None) -> bool:
    """False if the file is no longer `old`."""
    with temporary_beside(path) as temporary:
        try:
            if new is not None:
                _write_like(path, temporary, new)
            if _read(path, limit) != old:
                return False
            if new is None:
                os.remove(path)
            else:
                os.replace(temporary, path)
            return True
        except PermissionError:
            if sys.platform != "win32" or not os.path.exists(temporary):
                raise
            time.sleep(0.1)  # Windows refuses while another program has the file open, perhaps to save it
            return False


def _write_like(original: str, path: str, data: bytes) -> None:
    """Makes a file with the permissions and the owner of another."""
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    with suppress(OSError):  # there is no original, or its drive knows no permissions
        shutil.copymode(original, path)
        if sys.platform != "win32":
            status = os.stat(original)
            os.chown(path, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
