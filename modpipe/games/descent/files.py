"""Files by name, whether they lie loose in a folder, in a HOG or in a zip."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.descent.hog import hog_entries
from modpipe.games.protocol import damage
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

T = TypeVar("T")


class File(Struct, frozen=True):
    name: str
    path: str  # of the file on disk that is it or holds it
    open: Callable[[], Blob]  # put off, so that only the files that matter are watched

    @classmethod
    def on_disk(cls, disk: Disk, path: str) -> "File":
        return cls(os.path.basename(path), path, partial(Blob.of_file, disk, path))

    def member(self, blob: Blob) -> "File":
        name = blob.name.rpartition("/")[2]
        return File(name, self.path, lambda: blob.part(name, 0, blob.size))

    def read(self, parse: Callable[[Blob], T], problems: list[Diagnostic]) -> T | None:
        """What `parse` makes of it, or None with the damage added to `problems`."""
        try:
            return parse(self.open())
        except BadData as error:
            problems.append(damage(self.path, self.name, error))
            return None


Files = dict[str, File]  # by folded name; in `a | b`, b's files win


def stem(name: str) -> str:
    return fold(os.path.splitext(name)[0])


def folder_files(disk: Disk, *folders: str) -> Files:
    """The first folder wins."""
    files = [File.on_disk(disk, path) for folder in folders for path in disk.files(folder, "")]
    return {fold(file.name): file for file in reversed(files)}


def hog_files(hog: File | None, problems: list[Diagnostic]) -> Files:
    """As much as can be read. Of two entries with one name the game finds the first."""
    files: Files = {}
    if hog is None:
        return files
    try:
        for member in map(hog.member, hog_entries(hog.open())):
            files.setdefault(fold(member.name), member)
    except BadData as error:
        problems.append(damage(hog.path, f"The rest of {hog.name}" if files else hog.name, error))
    return files
