"""Earlier conversions, by content. A lost, damaged or read-only cache changes no result."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from modpipe.files import cache as store
from modpipe.files.disk import list_folder
from modpipe.files.writing import is_temporary, locked, user_cache
from modpipe.packs.jobs import Conversion, Made

KEEP_SECONDS = 14 * 24 * 3600  # for the entries of other editions

_SUFFIX = ".made"


class Cache:
    """Each edition of a mod has its own entries, so that packing two in turn converts neither again."""

    def __init__(self, mod_folder: str, edition: object, *, writable: bool) -> None:
        self._folder = user_cache("pack", mod_folder)
        self._prefix = _digest(edition)[:8] + "-"
        self._writable = writable
        self._used: set[str] = set()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Waits for any other pack of this mod."""
        with ExitStack() as stack:
            with suppress(OSError):
                if self._writable:
                    os.makedirs(self._folder, exist_ok=True)
                    stack.enter_context(locked(self._folder))
            yield

    def run(self, conversion: Conversion, files: Mapping[str, bytes]) -> tuple[list[Made | None], bool]:
        """The result, and whether it had to be worked out."""
        from PIL import __version__ as pillow_version

        contents = [hashlib.sha256(data).digest() for data in files.values()]
        name = self._prefix + _digest((pillow_version, conversion.settings(), contents)) + _SUFFIX
        path = os.path.join(self._folder, name)
        self._used.add(name)
        if (stored := store.load(path, list[Made | None])) is not None:
            return stored, False
        made = conversion.run(files)
        if self._writable:
            with suppress(OSError):
                store.save(path, made)
        return made, True

    def drop_unused(self) -> None:
        for name in set(list_folder(self._folder).files if self._writable else ()) - self._used:
            path = os.path.join(self._folder, name)
            with suppress(OSError):
                is_old = name.endswith(_SUFFIX) and time.time() - os.stat(path).st_mtime > KEEP_SECONDS
                if is_old or name.startswith(self._prefix) or is_temporary(name):
                    os.remove(path)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="deterministic")).hexdigest()[:40]
