"""Telling files that never belong in a release: leftovers, and what modpipe wrote."""

import os
import re
from contextlib import suppress

import msgspec

from modpipe.files.disk import Disk, read_file
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import MAX_RECORD_BYTES, PACK_RECORD, PREVIEW_FOLDER, RECORDS, writers_of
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
        from modpipe.exports.listing import read_earlier

        if export := read_earlier(OutputFolder(folder, "export")):
            names += export.files
    if "pack" in writers and with_pack:
        with suppress(BadData, ValueError):
            data = read_file(os.path.join(folder, PACK_RECORD), MAX_RECORD_BYTES)
            record = msgspec.json.decode(data, type=Manifest)
            names += [name.removeprefix(f"mods/{record.mod}/") for name in record.files]
    return {os.path.join(folder, *name.split("/")) for name in names}
