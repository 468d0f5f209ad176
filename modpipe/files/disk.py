"""Folders and files as Windows would find them, with a record of everything that was looked at.

A build reads the disk only through one `Disk`, so the record says what to watch and whether anything changed.
"""

import os
import stat
import sys
from collections.abc import Iterable

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.problems.errors import BadData, TooLarge, cause

if sys.platform == "win32":
    from modpipe.files import windows

Stamp = tuple[int, int, int, int]  # size, modification time, change time (0 if none is kept), inode

COARSE_TIME = 10_000_000  # in nanoseconds; every time on FAT and on some network drives is a multiple
_INODE_BITS = (1 << 63) - 1  # as many as the cache can store
_INVALID_NAME = 123  # Windows' error for a name that no folder can have, and Wine's for a file's name


class Listing(Struct, frozen=True):
    """A folder's entries, sorted. Empty if it is absent; `error` says why if it could not be read."""

    files: list[str] = []
    folders: list[str] = []
    links: frozenset[str] = frozenset()
    error: str = ""


def is_unicode(path: str) -> bool:
    return path.isascii() or path.encode(errors="replace").decode() == path


def list_folder(path: str) -> Listing:
    try:
        with os.scandir(path) as scan:
            entries = list(scan)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return Listing()
    except OSError as error:
        return Listing() if getattr(error, "winerror", 0) == _INVALID_NAME else Listing(error=cause(error))
    files, folders, links = [], [], set()
    for entry in entries:
        name = entry.name
        if not is_unicode(name):
            continue  # not Unicode, so no mapping line or manifest could name it
        try:
            if entry.is_file():
                files.append(name)
            elif entry.is_dir():
                folders.append(name)
        except OSError:  # a loop of links
            continue
        if _is_link(entry):
            links.add(name)
    return Listing(sorted(files), sorted(folders), frozenset(links))


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # it has a second kind, the junction, which anybody may make
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return entry.is_symlink()


def _stamp_of(path: str, status: os.stat_result, descriptor: int | None = None) -> Stamp:
    inode = status.st_ino & _INODE_BITS
    if sys.platform == "win32":
        changed = windows.change_time(path, status.st_dev, descriptor)
        if status.st_nlink > 1:  # a listing is stale after an edit through a hard link, so it must not match
            inode = ~inode
    else:
        changed = status.st_ctime_ns
        if changed == status.st_mtime_ns and not changed % COARSE_TIME:
            changed = 0  # a drive that keeps no change time reports the modification time for it
    return status.st_size, status.st_mtime_ns, changed, inode


def take_stamp(path: str) -> Stamp | None:
    try:
        return _stamp_of(path, os.stat(path))
    except (OSError, ValueError):
        return None


def open_to_read(path: str) -> int:
    if sys.platform == "win32":
        return windows.open_shared(path)
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe would hang us otherwise


def read_file(path: str, limit: int) -> bytes:
    """A whole regular file. Raises `BadData` if it cannot be read or holds more than `limit` bytes."""
    return read_stamped(path, limit)[0]


def read_stamped(path: str, limit: int) -> tuple[bytes, Stamp]:
    """The stamp is taken first, so that an edit during the reading outdates it."""
    try:
        handle = open_to_read(path)
        try:
            status = os.fstat(handle)
            if not stat.S_ISREG(status.st_mode):
                raise BadData("it is not a file")
            if status.st_size > limit:
                raise TooLarge(f"it is larger than the limit of {limit >> 20} MB")
            stamp = _stamp_of(path, status, handle)
            data = os.read(handle, status.st_size)
            while len(data) < status.st_size and (more := os.read(handle, status.st_size - len(data))):
                data += more
            return data, stamp
        finally:
            os.close(handle)
    except OSError as error:
        raise BadData(f"it cannot be read ({cause(error)})") from None


def is_inside(path: str, folder: str) -> bool:
    """Whether an absolute, normalised path is the folder or lies below it."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def leads_into(path: str, folder: str) -> bool:
    """As `is_inside`, with every link followed."""
    return is_inside(os.path.realpath(path), os.path.realpath(folder))


def folders_up(folder: str, count: int) -> list[str]:
    """A folder and those above it, `count` in all."""
    return [folder, *folders_up(os.path.dirname(folder), count - 1)] if count else []


class Disk:
    """Lists each folder once, and remembers what it found. Paths are absolute."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        self.stamps: dict[str, Stamp | None] = {}
        self._spellings: dict[tuple[str, bool], dict[str, list[str]]] = {}

    def listing(self, folder: str) -> Listing:
        if folder not in self.listings:
            self.listings[folder] = list_folder(folder)
        return self.listings[folder]

    def stamp(self, path: str) -> Stamp | None:
        if path not in self.stamps:
            self.stamps[path] = take_stamp(path)
        return self.stamps[path]

    def expect(self, stamps: Iterable[tuple[str, Stamp | None]]) -> None:
        """Speeds up `stamp` for files that still have these stamps.

        Windows opens a file to tell its stamp, which is slow, but lists those of a whole folder at once.
        """
        if sys.platform == "win32":
            expected, listed = dict(stamps), dict[str, Stamp]()
            for folder in {path[: path.rfind(os.sep) + 1] for path in expected}:
                listed |= windows.listed_stamps(folder)
            for path, stamp in expected.items():
                if stamp and listed.get(path) == stamp:
                    self.stamps.setdefault(path, stamp)

    def read(self, path: str, limit: int) -> bytes:
        self.stamp(path)
        return read_file(path, limit)

    def file(self, folder: str, *parts: str) -> str | None:
        """The file at `folder/parts...` in any letter case, spelled as on disk."""
        parent = self.folder(folder, *parts[:-1])
        return parent and self._child(parent, parts[-1], is_folder=False)

    def folder(self, folder: str, *parts: str) -> str | None:
        """The folder at `folder/parts...` in any letter case, spelled as on disk."""
        found: str | None = folder
        for part in parts:
            if found is None:
                break
            if part == "..":
                found = os.path.dirname(found)
            elif part not in ("", "."):
                found = self._child(found, part, is_folder=True)
        return found

    def files(self, folder: str, *extensions: str) -> list[str]:
        """The folder's files that have one of these lower-case endings, sorted."""
        names = [name for name in self.listing(folder).files if name.lower().endswith(extensions)]
        return [os.path.join(folder, name) for name in sorted(names, key=fold) if not name.startswith(".")]

    def changed(self) -> bool:
        """Whether anything that was looked at differs now."""
        if any(list_folder(path) != listing for path, listing in list(self.listings.items())):
            return True
        stamps, now = list(self.stamps.items()), Disk()
        now.expect(stamps)
        return any((now.stamps.get(path) or take_stamp(path)) != stamp for path, stamp in stamps)

    def _child(self, folder: str, name: str, is_folder: bool) -> str | None:
        listing = self.listing(folder)
        if listing.error:  # a folder may be passed through although it cannot be listed
            path = os.path.join(folder, name)
            return path if (os.path.isdir if is_folder else os.path.isfile)(path) else None
        if (folder, is_folder) not in self._spellings:
            spellings = self._spellings[folder, is_folder] = {}
            for entry in listing.folders if is_folder else listing.files:
                spellings.setdefault(fold(entry), []).append(entry)
        names = self._spellings[folder, is_folder].get(fold(name))
        return os.path.join(folder, name if name in names else names[0]) if names else None
