"""The one tree in which the game looks for a file, whichever folder, PAK or PK3 holds it."""

import os
import re

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.ownership import is_pack
from modpipe.files.text import fold, natural_order
from modpipe.games.mounts import GameFile, Mounts
from modpipe.games.quake.archives import PAK_MAGIC, WAD_MAGIC, pak_entries, pk3_entries
from modpipe.games.quake.traits import loose_files
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData

PALETTE_FILE, COLORMAP_FILE = "gfx/palette.lmp", "gfx/colormap.lmp"

_ARCHIVES = {".pk3": pk3_entries, ".pak": pak_entries}  # best first
_FOLDERS = {".bsp": "maps/", ".lit": "maps/", ".lmp": "gfx/"}


class QuakeMounts(Mounts):
    def __init__(self, disk: Disk) -> None:
        super().__init__(disk)
        self.findings: list[Diagnostic] = []

    def mount_folder(self, folder: str, inherited: bool) -> None:
        """A folder such as id1: its PK3s and then its PAKs, each from the last down, then its loose files."""
        places = loose_files(self.disk, folder)
        places[""] = list(filter(self._is_ours, places[""]))
        archives = []
        for extension in _ARCHIVES:
            found = [path for path in places[""] if _extension(path) == extension]
            archives += sorted(found, key=natural_order, reverse=True)
        loose = [path for paths in reversed(places.values()) for path in paths if path not in archives]
        for path in archives + loose:
            self.mount_file(path, inherited)
        if not inherited:
            self._check_numbering([path for path in reversed(archives) if _extension(path) == ".pak"])

    def mount_file(self, path: str, inherited: bool) -> None:
        """A loose file takes the place that the game would look for it in, wherever it lies."""
        file, extension = GameFile.on_disk(self.disk, path, inherited), _extension(path)
        if extension in _ARCHIVES:
            self.mount_archive(file, _ARCHIVES[extension])
        elif extension != ".wad" or file.open().peek(4) == WAD_MAGIC:  # Doom's and Half-Life's end alike
            self.mount([file], _FOLDERS.get(extension, ""))

    def _is_ours(self, path: str) -> bool:
        """Outside `gfx`, a `.lmp` may be a Doom demo. Many programs have a `.pak` of their own kind."""
        blob = Blob.of_file(self.disk, path)
        name = fold(blob.name)
        if name.endswith(".pk3"):
            return not is_pack(self.disk, path)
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


def _extension(path: str) -> str:
    return path[-4:].lower()
