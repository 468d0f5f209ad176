"""A mod's own folder, which the engine reads as a PK3 once it is packed.

Its images are replacements, so they count as game data only where a map or a script asks for them.
"""

import os
from collections.abc import Collection, Iterator
from functools import cached_property

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, leads_into
from modpipe.games.asset import Kind
from modpipe.games.doom.archive import SCRIPTS, TABLES, Archive, short_name
from modpipe.games.doom.traits import map_files
from modpipe.games.doom.wad import read_wad
from modpipe.games.protocol import reporting
from modpipe.images.read import EXTENSIONS

_PATCH_FOLDERS = ("patches", "graphics", "sprites", "flats", "textures")
_PICTURES = (".png", ".lmp", ".tga", ".dds", ".jpg", ".jpeg")
_SURFACES: dict[str, Kind] = {"textures": "textures", "flats": "flats"}
_NO_SCRIPTS = (".zip", ".7z", ".rar", ".pk3", ".wad", ".png", ".jpg", ".psd", ".md", ".csv", ".json", ".bak")


class FolderArchive(Archive):
    def __init__(self, disk: Disk, path: str) -> None:
        super().__init__(os.path.basename(path), path)
        self.used: set[str] = set()  # the paths of the files that were taken for game data
        self.find_file = self._find
        self._disk = disk
        self.has_unread_art = disk.folder(path, "filter") is not None
        for file in disk.files(path, ""):
            self._add_root_file(file)
        for file in map_files(disk, path):
            self._add_map(file)

    def has_picture(self, name: str) -> bool:
        return name in self._pictures

    def other_surfaces(self, levels: Collection[str]) -> Iterator[tuple[Kind, str, str]]:
        """The kind, name and path of each wall or flat whose subfolder or format makes it no replacement."""
        for name, path in self._pictures.items():
            top, *inner, file = path[len(self.path) + 1 :].lower().split(os.sep)
            is_replacement = file.endswith(EXTENSIONS) and (not inner or inner[0] in levels)
            if top in _SURFACES and not is_replacement:
                yield _SURFACES[top], name, "/".join([top, *inner, file])

    def _add_root_file(self, path: str) -> None:
        file = os.path.basename(path).lower()
        name = short_name(file)
        if name in TABLES and file in (name.lower(), f"{name.lower()}.lmp"):
            self.loose[name] = self._take(path)
        elif name in SCRIPTS and file.partition(".")[0].upper() == name and not file.endswith(_NO_SCRIPTS):
            start = Blob.of_file(self._disk, path).peek(1 << 16).replace(b"\0", b"")
            if name != "TEXTURES" or b"{" in start or b"#include" in start.lower():  # else an artist's notes
                self.scripts[name].append(self._take(path))

    def _add_map(self, path: str) -> None:
        wad = self._take(path)
        holder = Archive(wad.name, path)
        with reporting(self.problems, path, wad.name):
            read_wad(wad, holder, short_name(wad.name))
        self.is_doom |= holder.is_doom
        self.maps |= holder.maps
        self.gl_nodes |= holder.gl_nodes

    def _find(self, name: str) -> Blob | None:
        """By its path, or a picture by its short name. A link is not followed out of the mod."""
        parts = name.split("/")
        if ".." in parts:
            return None
        path = self._disk.file(self.path, *parts)
        if not path and len(parts) == 1:
            path = self._pictures.get(name.upper())
        if not path or not leads_into(path, self.path):
            return None
        return self._take(path)

    @cached_property
    def _pictures(self) -> dict[str, str]:
        pictures: dict[str, str] = {}
        folders = [found for name in _PATCH_FOLDERS if (found := self._disk.folder(self.path, name))]
        for folder in folders:  # the list grows as subfolders are found
            for path in self._disk.files(folder, *_PICTURES):
                pictures.setdefault(short_name(os.path.basename(path)), path)
            listing = self._disk.listing(folder)
            folders += [os.path.join(folder, name) for name in listing.folders if name not in listing.links]
        return pictures

    def _take(self, path: str) -> Blob:
        self.used.add(path)
        file = Blob.of_file(self._disk, path)
        return file.part(os.path.relpath(path, self.path).replace(os.sep, "/"), 0, file.size)
