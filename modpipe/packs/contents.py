"""The files of a pack, whether it is a folder, an archive, or an archive of archives."""

import os
import re
from collections.abc import Callable, Iterable

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.ownership import PACK_RECORD
from modpipe.files.zips import zip_members
from modpipe.games.dark_forces.gob import gob_entries
from modpipe.games.quake.archives import PAK_MAGIC, pak_entries
from modpipe.packs.exclusions import is_junk
from modpipe.problems.errors import BadData

MAX_FILES = 200_000
MAX_DEPTH = 32  # of folders
MAX_GROWTH = 200  # how many times its own size an archive may unpack to, once that is above a gigabyte

_READERS: dict[bytes, Callable[[Blob], Iterable[Blob]]] = {
    b"PK\3\4": zip_members,
    b"PK\5\6": zip_members,
    PAK_MAGIC: pak_entries,
    b"GOB\n": gob_entries,
}
_INNER_ARCHIVES = (".zip", ".pk3", ".pak", ".wad")
_REPLACEMENTS = re.compile(r"(^|/)(hires/|brightmaps/|materials/|hirestex\.)|\.(raw|fxx|wxx)$")
_LEVELS = (".bsp", ".wad", ".gob")


class PackContents:
    """`files` is by path with `/`. Inner archives of replacements are `opened`, and count as folders."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.files: dict[str, Blob] = {}
        self.refused: dict[str, str] = {}  # by path, why it is not read
        self.opened: tuple[str, ...] = ()
        self.disk = Disk()
        if os.path.isdir(path):
            self._add_folder(path, "")
        else:
            archive = Blob.of_file(self.disk, path)
            self._add_members(_members(archive), "")
        self._check_growth()
        for name in [name for name in self.files if name.lower().endswith(_INNER_ARCHIVES)]:
            self._open_inner(name)
        self._check_growth()
        self.files = dict(sorted(self.files.items(), key=lambda item: item[0].lower()))

    def _check_growth(self) -> None:
        stored = sum(stamp[0] for stamp in self.disk.stamps.values() if stamp)
        if sum(file.size for file in self.files.values()) > max(MAX_GROWTH * stored, 1 << 30):
            raise BadData(f"it would unpack to more than {MAX_GROWTH} times its size")

    def _add_folder(self, folder: str, prefix: str) -> None:
        listing = self.disk.listing(folder)
        if listing.error or prefix.count("/") > MAX_DEPTH:
            cause = listing.error or f"it lies deeper than the limit of {MAX_DEPTH}"
            raise BadData(f"the folder {prefix or '.'} cannot be read ({cause})")
        self.refused |= {prefix + name: "a link" for name in listing.links}
        for name in listing.files:
            if name not in listing.links:
                self._add(prefix + name, Blob.of_file(self.disk, os.path.join(folder, name)))
        for name in listing.folders:
            if name not in listing.links and not name.startswith("."):
                self._add_folder(os.path.join(folder, name), f"{prefix}{name}/")

    def _add_members(self, members: Iterable[Blob], prefix: str) -> None:
        for member in members:
            parts = [part for part in member.name.split("/") if part not in ("", ".")]
            if ".." in parts or re.match(r"/|[a-zA-Z]:", member.name) or not 0 < len(parts) <= MAX_DEPTH:
                self.refused[prefix + member.name] = "its path leads out of the pack"
            else:
                self._add(prefix + "/".join(parts), member)

    def _add(self, path: str, file: Blob) -> None:
        junk = next(filter(None, map(is_junk, path.split("/"))), None)
        if junk and not path.endswith(PACK_RECORD):
            self.refused[path] = junk
        else:
            self.files[path] = file
        if len(self.files) + len(self.refused) > MAX_FILES:
            raise BadData(f"it has more than the limit of {MAX_FILES:,} files")

    def _open_inner(self, path: str) -> None:
        """One that holds levels and no replacements is the mod's game data, and stays whole."""
        try:
            if self.files[path][:4] not in _READERS:
                return
            data = self.files[path].read()  # kept, or it would be unpacked again for each of its members
            members = _members(Blob.of_bytes(path, data))
        except BadData:
            return
        names = [member.name.lower() for member in members]
        has_textures = any(name.startswith("textures/") for name in names)
        has_levels = any(name.endswith(_LEVELS) for name in names)
        if any(map(_REPLACEMENTS.search, names)) or (has_textures and not has_levels):
            del self.files[path]
            self.opened += (f"{path}/",)
            self._add_members(members, f"{path}/")


def _members(archive: Blob) -> list[Blob]:
    if not (reader := _READERS.get(archive[:4])):
        raise BadData("it is not a zip, PK3, PAK or GOB")
    return list(reader(archive))
