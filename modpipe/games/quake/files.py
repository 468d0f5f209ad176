"""The one tree in which the game looks for a file, whichever folder or PAK holds it."""

import os
import re

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold, natural_order
from modpipe.games.protocol import damage
from modpipe.games.quake import loose_files
from modpipe.games.quake.archives import PAK_MAGIC, WAD_MAGIC, pak_entries
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData

PALETTE_FILE, COLORMAP_FILE = "gfx/palette.lmp", "gfx/colormap.lmp"


class File(Struct, frozen=True):
    blob: Blob
    path: str  # what holds it on disk
    inherited: bool


class Files:
    """Files by folded path. Of two with one path, the one that was mounted first counts."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.by_path: dict[str, File] = {}
        self.problems: list[Diagnostic] = []
        self.findings: list[Diagnostic] = []

    def mount_folder(self, folder: str, inherited: bool) -> None:
        """A folder such as id1: its PAKs from the highest number down, then its loose files."""
        places = loose_files(self.disk, folder)
        places[""] = list(filter(self._is_ours, places[""]))
        paks = sorted((path for path in places[""] if path.lower().endswith(".pak")), key=natural_order)
        for path in reversed(paks):
            self.mount_pak(path, inherited)
        if not inherited:
            self._check_numbering(paks)
        for paths in reversed(places.values()):
            for path in paths:
                if path not in paks:
                    self.mount_loose(path, inherited)

    def mount_pak(self, path: str, inherited: bool) -> None:
        pak = Blob.of_file(self.disk, path)
        try:
            for blob in pak_entries(pak):
                self.by_path.setdefault(fold(blob.name), File(blob, path, inherited))
        except BadData as error:
            self.problems.append(damage(path, pak.name, error))

    def mount_loose(self, path: str, inherited: bool) -> None:
        """A file takes the place that the game would look for it in, wherever it lies."""
        blob = Blob.of_file(self.disk, path)
        name = fold(blob.name)
        if name.endswith(".wad") and blob.peek(4) != WAD_MAGIC:  # Doom's and Half-Life's end alike
            return
        place = "maps/" if name.endswith(".bsp") else "gfx/" if name.endswith(".lmp") else ""
        self.by_path.setdefault(place + name, File(blob, path, inherited))

    def _is_ours(self, path: str) -> bool:
        """Outside `gfx`, a `.lmp` may be a Doom demo. Many programs have a `.pak` of their own kind."""
        blob = Blob.of_file(self.disk, path)
        name = fold(blob.name)
        if name.endswith(".pak"):
            return bool(re.fullmatch(r"pak[0-9]+\.pak", name)) or blob.peek(4) == PAK_MAGIC
        if not name.endswith(".lmp") or f"gfx/{name}" in (PALETTE_FILE, COLORMAP_FILE):
            return True
        try:
            width, height = blob.unpack("<II")
        except BadData:
            return False
        return bool(8 + width * height == blob.size)

    def _check_numbering(self, paks: list[str]) -> None:
        names = {fold(os.path.basename(path)): path for path in paks}
        number = 0
        while names.pop(f"pak{number}.pak", None):
            number += 1
        for name, path in names.items():
            message = (
                f"QuakeSpasm and Ironwail do not load {name}: they count from pak0.pak to the first gap."
            )
            self.findings.append(diagnose("odd-data", path, message, f"Rename it to pak{number}.pak."))
