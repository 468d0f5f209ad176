"""Telling files that never belong in a release: leftovers, and what modpipe wrote."""

import os
import re
from contextlib import suppress

import msgspec
from msgspec import Struct

from modpipe.files.disk import Disk, read_file
from modpipe.files.ownership import (
    MANIFEST,
    MAX_RECORD_BYTES,
    PACK_RECORD,
    PREVIEW_FOLDER,
    RECORDS,
    writers_of,
)
from modpipe.images.names import is_built_map
from modpipe.problems.errors import BadData
from modpipe.resolution.manifest import Manifest

_JUNK = {
    "hidden or system file": re.compile(
        r"\..*|thumbs\.db|ehthumbs\.db|desktop\.ini|__macosx|__pycache__", re.S
    ),
    "paint program's working file": re.compile(
        r".*\.(psd|psb|xcf|xcf\.(gz|bz2|xz)|kra|ora|pdn|ase|aseprite|afphoto|afdesign|clip|sai2?|pspimage|cpt"
        r"|procreate|pxm|pxd|spp|sbs|blend)",
        re.S,
    ),
    "backup": re.compile(
        r".*(~|\.(bak|backup|old|orig|tmp|swp|autosave|blend[0-9]+|backup[0-9]+|dbs))|~\$.*", re.S
    ),
}


class _ListedFile(Struct):
    file: str
    emissive: "_ListedFile | None" = None
    raw: "_ListedFile | None" = None
    maps: "dict[str, _ListedFile] | None" = None

    @property
    def files(self) -> list[str]:
        return [part.file for part in (self, self.emissive, self.raw, *(self.maps or {}).values()) if part]


class _ExportListing(Struct):
    """The part of an export's manifest that names its files."""

    images: list[_ListedFile]
    animations: list[_ListedFile]
    sheets: list[str]
    scenes: list[_ListedFile] = []


def is_junk(name: str) -> str | None:
    """What kind of leftover a file or folder of this name is."""
    return next((kind for kind, pattern in _JUNK.items() if pattern.fullmatch(name.lower())), None)


def output_files(disk: Disk, folder: str, *, with_pack: bool = True) -> set[str]:
    """The files and folders that commands wrote into a folder, which may hold the user's files too."""
    listing = disk.listing(folder)
    writers = writers_of(folder) if not set(RECORDS.values()).isdisjoint(listing.files) else set()
    names = [*(RECORDS[writer] for writer in writers), *filter(is_built_map, listing.files)]
    if "preview" in writers:
        names.append(PREVIEW_FOLDER)
    if "export" in writers:
        with suppress(BadData, ValueError, RecursionError):
            export = msgspec.json.decode(
                read_file(os.path.join(folder, MANIFEST), MAX_RECORD_BYTES), type=_ExportListing
            )
            names += [
                *export.sheets,
                *(name for one in (*export.images, *export.animations, *export.scenes) for name in one.files),
            ]
    if "pack" in writers and with_pack:
        with suppress(BadData, ValueError):
            data = read_file(os.path.join(folder, PACK_RECORD), MAX_RECORD_BYTES)
            record = msgspec.json.decode(data, type=Manifest)
            names += [name.removeprefix(f"mods/{record.mod}/") for name in record.files]
    return {os.path.join(folder, *name.split("/")) for name in names}
