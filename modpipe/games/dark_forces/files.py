"""The one name space in which the game looks for a file, whichever archive holds it."""

import os
from collections.abc import Iterable

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.dark_forces import SIGNS
from modpipe.games.dark_forces.gob import gob_entries
from modpipe.games.protocol import damage
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData


class File(Struct, frozen=True):
    blob: Blob
    path: str  # what holds it on disk
    inherited: bool

    @property
    def stem(self) -> str:
        return self.blob.name.rpartition(".")[0]


class Files:
    """Of two files with one name, the one that was mounted first counts."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.by_name: dict[str, File] = {}
        self.problems: list[Diagnostic] = []
        self.has_stock = False  # whether all the game's own art and levels are there

    def get(self, name: str) -> File | None:
        return self.by_name.get(fold(name))

    def ending(self, extension: str) -> list[File]:
        return [file for name, file in self.by_name.items() if name.endswith(extension) and file.stem]

    def mount_loose(self, paths: Iterable[str], inherited: bool = False) -> None:
        for path in paths:
            self._mount([Blob.of_file(self.disk, path)], path, inherited)

    def mount_gob(self, path: str, inherited: bool = False) -> bool:
        """Returns whether its directory is whole."""
        return self._mount(gob_entries(Blob.of_file(self.disk, path)), path, inherited)

    def mount_zip(self, path: str) -> bool:
        """The last GOB in it, then its top-level files. Returns whether it is a Dark Forces mod at all."""
        from modpipe.files.zips import zip_members

        try:
            members = zip_members(Blob.of_file(self.disk, path))
        except BadData as error:
            self.problems.append(damage(path, os.path.basename(path), error))
            return False
        members = [member for member in members if not member.name.rpartition("/")[2].startswith("._")]
        gobs = [member for member in members if member.name.lower().endswith(".gob")]
        loose = [member for member in members if "/" not in member.name]
        if not gobs and not any(member.name.lower().endswith(SIGNS) for member in loose):
            return False
        if gobs:
            self._mount(gob_entries(gobs[-1]), path, False, gobs[-1].name)
        self._mount(loose, path, False)
        return True

    def _mount(self, blobs: Iterable[Blob], path: str, inherited: bool, archive: str = "") -> bool:
        try:
            for blob in blobs:
                self.by_name.setdefault(fold(blob.name), File(blob, path, inherited))
        except BadData as error:
            self.problems.append(damage(path, archive or os.path.basename(path), error))
            return False
        return True
