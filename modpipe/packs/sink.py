"""Where a pack's members go. Nothing shows there before `commit`."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from modpipe.files.disk import list_folder
from modpipe.files.writing import is_temporary
from modpipe.resolution.manifest import FileEntry


class Sink:
    """This base class keeps nothing, for a dry run."""

    def prepare(self, name: str, data: bytes) -> Callable[[], object]:
        """Does what can be done on any thread. The result adds the member, and is called in order."""
        return lambda: None

    def stream(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        """Adds a member that is too large to hold."""
        for _ in chunks:
            pass

    def commit(self, files: Mapping[str, FileEntry]) -> int | None:
        """Puts the pack in its place. Returns its size if it is an archive."""
        return None

    def close(self) -> None:
        """Removes what was not committed."""


def staging_path(out: str, folder: str) -> str:
    """A new temporary name in `folder`. What killed packs to the same `out` left there is removed."""
    prefix = ".modpipe-" + hashlib.sha256(os.fsencode(out)).hexdigest()[:6]
    listing = list_folder(folder)
    for name in (*listing.files, *listing.folders):
        if name.startswith(prefix) and is_temporary(name):
            remove_staged(os.path.join(folder, name))
    return os.path.join(folder, f"{prefix}{os.urandom(3).hex()}.tmp")


def remove_staged(path: str) -> None:
    if os.path.isdir(path):
        import shutil

        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            os.remove(path)
