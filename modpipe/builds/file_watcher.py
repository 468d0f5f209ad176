"""Waiting for a change on disk. Events are only hints; the record of what a build looked at decides."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from modpipe.files.disk import Disk, Stamp, is_inside, take_stamp
from modpipe.files.links import any_retargeted, followed_links
from modpipe.files.writing import is_temporary
from modpipe.images.info import probe
from modpipe.images.names import is_built_map
from modpipe.images.read import EXTENSIONS

_QUIET_SECONDS = 0.012  # one save fires several events
_PATIENCE_SECONDS = 0.5  # but a long copy must not hold up the build for ever
_REFILL_SECONDS = 0.3  # many programs empty a file, or move it away, before they write it
_LONGEST_SAVE = 10.0  # seconds; a large image is written bit by bit, as it is compressed
_TICK_SECONDS = 0.25
_MAX_WATCHES = 100  # each has a thread of its own

# The pause between looks at everything: at least so many seconds, and so many times what a look takes.
_POLLING = 0.2, 4
_SAFETY_NET = 5.0, 1000  # a system that runs out of watches may not say so

# Not opening or closing, or a build would set off the next by reading.
_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    *(events.FileAttribEvent, events.EventsLostEvent),
]


class FileWatcher(events.FileSystemEventHandler):
    """Polls if asked to, or if the system will not watch all the folders."""

    def __init__(self, root: str, poll: bool) -> None:
        self._root = root
        self._poll = poll
        self._paths: SimpleQueue[str] = SimpleQueue()
        # On Windows, watchdog holds events back for as long as its timeout, which is a second by default.
        self._observer = Observer(timeout=_QUIET_SECONDS) if sys.platform == "win32" else Observer()
        self._watches: dict[str, tuple[ObservedWatch, int | None]] = {}
        self._disks: Sequence[Disk] = ()
        self._links: dict[str, str] = {}
        self._root_identity = _identity(root)
        self._read: set[str] = set()  # the folders inside the mod that the last build read
        self._next_look = 0.0
        # On Linux, watchdog warns when a folder is made again while it adds a watch for it. No event is lost.
        warnings.filterwarnings("ignore", "Callback with id", RuntimeWarning)
        self._unguarded = False  # whether a folder was read before it was watched

    def close(self) -> None:
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, {event.src_path, event.dest_path or event.src_path}):
            name = os.path.basename(path)
            if not is_temporary(name) and not is_built_map(name):
                self._paths.put(path)

    def follow(self, disks: Sequence[Disk]) -> None:
        """Watch all that these records name."""
        self._disks, self._links = disks, followed_links(disks)
        self._root_identity = _identity(self._root)
        wanted = {} if self._poll else self._folders()
        for folder, (watch, identity) in list(self._watches.items()):
            if wanted.get(folder) != identity:  # a folder that was replaced is never reported again
                del self._watches[folder]
                with suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        if len(wanted) > _MAX_WATCHES:
            self._poll = True
            return
        for folder in wanted.keys() - self._watches.keys():
            if not self._observer.is_alive():
                self._observer.start()
            self._unguarded = True
            try:
                recursive = folder == os.path.realpath(self._root)
                watch = self._observer.schedule(self, folder, recursive=recursive, event_filter=_EVENTS)
                self._watches[folder] = watch, wanted[folder]
            except (FileNotFoundError, PermissionError):
                continue  # the watch on its parent tells when that changes
            except OSError:
                self._poll = True

    def wait(self, stop: threading.Event, timeout: float | None = None) -> set[str]:
        """Returns once something changed, with the files known to have."""
        deadline = None if timeout is None else time.monotonic() + timeout
        suspicious, self._unguarded = self._unguarded, False
        while not stop.is_set() and (deadline is None or time.monotonic() < deadline):
            if suspicious or time.monotonic() > self._next_look:
                started = time.monotonic()
                if any(disk.changed() for disk in self._disks) or any_retargeted(self._links):
                    read = (item for disk in self._disks for item in list(disk.stamps.items()))
                    return self._saved({path for path, stamp in read if take_stamp(path) != stamp}, stop)
                least, factor = _POLLING if self._poll else _SAFETY_NET
                self._next_look = time.monotonic() + max(least, factor * (time.monotonic() - started))
            paths = self._gather(_TICK_SECONDS)
            if known := self._known(paths):
                return self._saved(known, stop)
            if self._was_replaced():
                break
            suspicious = any(map(self._may_matter, paths))
        return set()

    def _known(self, paths: set[str]) -> set[str]:
        return {path for path in paths for disk in self._disks if path in disk.stamps}

    def _saved(self, paths: set[str], stop: threading.Event) -> set[str]:
        """These files once they are written, with any that changed meanwhile, so that one build follows."""
        self._await_saves(paths, stop)
        later = self._known(self._gather(0)) - paths
        self._await_saves(later, stop)
        return paths | later

    def _await_saves(self, paths: Iterable[str], stop: threading.Event) -> None:
        """Gives files that had content, and now have none or only part of an image, time to be written."""
        had = (path for path in paths if any(_size(disk.stamps.get(path)) for disk in self._disks))
        unfinished = list(filter(_is_unfinished, had))
        started = grown = time.monotonic()
        last = None
        while unfinished and not stop.wait(_QUIET_SECONDS):
            stamps, now = list(map(take_stamp, unfinished)), time.monotonic()
            if stamps != last:
                last, grown = stamps, now
            elif now > grown + _REFILL_SECONDS or not any(map(_is_unfinished, unfinished)):
                break
            if now > started + _LONGEST_SAVE:
                break

    def _gather(self, timeout: float) -> set[str]:
        paths: set[str] = set()
        with suppress(Empty):
            paths.add(self._paths.get(timeout=timeout))
            give_up = time.monotonic() + _PATIENCE_SECONDS
            while time.monotonic() < give_up:
                paths.add(self._paths.get(timeout=_QUIET_SECONDS))
        for folder in paths & self._watches.keys():  # deleted, perhaps; a new one may reuse its inode
            self._watches[folder] = self._watches[folder][0], -1
        real = os.path.realpath(self._root) if paths else self._root
        return {self._root + path[len(real) :] if is_inside(path, real) else path for path in paths}

    def _may_matter(self, path: str) -> bool:
        """Not what happens in folders that no build reads, such as the output or `.git`."""
        return os.path.dirname(path) in self._read or path == self._root or not is_inside(path, self._root)

    def _was_replaced(self) -> bool:
        watched = ((folder, identity) for folder, (_, identity) in self._watches.items())
        return any(_identity(path) != known for path, known in (*watched, (self._root, self._root_identity)))

    def _folders(self) -> dict[str, int | None]:
        """The mod, and each folder outside it that was looked in or that a link leads to."""
        folders = {self._root, *map(os.path.dirname, self._links.values())}
        for disk in self._disks:
            listings, files = list(disk.listings), list(disk.stamps)  # the preview's threads may add to them
            folders.update(listings, {path[: path.rindex(os.sep) + 1] for path in files})
        root = os.path.realpath(self._root)
        real = {os.path.realpath(folder) for folder in folders}
        self._read = {self._root + folder[len(root) :] for folder in real if is_inside(folder, root)}
        outermost = (folder for folder in real if folder == root or not is_inside(folder, root))
        return {folder: identity for folder in outermost if (identity := _identity(folder)) is not None}


def _is_unfinished(path: str) -> bool:
    return bool(probe(path).error) if path.lower().endswith(EXTENSIONS) else not _size(take_stamp(path))


def _size(stamp: Stamp | None) -> int:
    return stamp[0] if stamp else 0


def _identity(folder: str) -> int | None:
    stamp = take_stamp(folder)
    return stamp[3] if stamp else None
