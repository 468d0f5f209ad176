"""The table in which a game looks for a file, whether it lies loose in a folder or inside an archive."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.protocol import damage
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

T = TypeVar("T")


class GameFile(Struct, frozen=True):
    name: str  # as its folder or archive spells it
    path: str  # of the file on disk that is it or holds it
    open: Callable[[], Blob]  # called only when it is read, so that only the files that matter are watched
    inherited: bool = False  # it belongs to the game beneath the mod or source

    @classmethod
    def on_disk(cls, disk: Disk, path: str, inherited: bool = False) -> "GameFile":
        return cls(os.path.basename(path), path, partial(Blob.of_file, disk, path), inherited)

    def member(self, blob: Blob) -> "GameFile":
        """An entry of this archive."""
        return GameFile(blob.name, self.path, lambda: blob, self.inherited)

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    def read(self, parse: Callable[[Blob], T], problems: list[Diagnostic]) -> T | None:
        """What `parse` makes of it, or None with the damage added to `problems`."""
        try:
            return parse(self.open())
        except BadData as error:
            problems.append(damage(self.path, self.name, error))
            return None


class Mounts(dict[str, GameFile]):
    """Files by folded name. Of two with one name, the one that was mounted first counts."""

    def __init__(self, disk: Disk, problems: list[Diagnostic] | None = None) -> None:
        self.disk = disk
        self.problems = [] if problems is None else problems

    def mount(self, files: Iterable[GameFile], folder: str = "") -> None:
        """`folder`, such as `maps/`, is where the game would look for them."""
        for file in files:
            self.setdefault(folder + fold(file.name), file)

    def mount_loose(self, paths: Iterable[str], inherited: bool = False) -> None:
        self.mount(GameFile.on_disk(self.disk, path, inherited) for path in paths)

    def mount_archive(self, archive: GameFile, entries: Callable[[Blob], Iterable[Blob]]) -> bool:
        """Mounts as much of it as can be read, and returns whether that is all of it."""
        what = archive.name
        try:
            for blob in entries(archive.open()):
                self.setdefault(fold(blob.name), archive.member(blob))
                what = f"The rest of {archive.name}"
        except BadData as error:
            self.problems.append(damage(archive.path, what, error))
            return False
        return True

    def ending(self, *extensions: str) -> list[GameFile]:
        return [file for name, file in self.items() if name.endswith(extensions) and file.stem]

    def read(self, name: str, parse: Callable[[Blob], T]) -> T | None:
        """What `parse` makes of a file. None if it is absent, or damaged, which is added to `problems`."""
        file = self.get(fold(name))
        return file.read(parse, self.problems) if file else None
