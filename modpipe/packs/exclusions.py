"""Telling files that do not belong in a release: leftovers, the game's own data, and modpipe's output."""

import os
import re

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, list_folder
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import (
    ARCHIVES,
    PACK_RECORD,
    PREVIEW_FOLDER,
    RECORDS,
    is_pack,
    writers_of,
)
from modpipe.images.names import is_built_map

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
_GAME_DATA = re.compile(
    r"""(descent2?|d2demo)\.(hog|pig|ham|s11|s22) | (groupa|water|fire|ice|alien[12])\.pig | d2x(-xl)?\.hog
      | (intro|other|robots|d2x)-[hl]\.mvl | (dark|sounds|textures|sprites|enhanced)\.gob | id1""",
    re.VERBOSE,
)


def is_junk(name: str) -> str | None:
    """What kind of leftover a file or folder of this name is."""
    return next((kind for kind, pattern in _JUNK.items() if pattern.fullmatch(name.lower())), None)


def is_game_data(path: str) -> bool:
    folder, name = os.path.split(path.lower())
    if name.endswith((".wad", ".iwad")) and os.path.isfile(path):
        return Blob.of_file(Disk(), path).peek(64).startswith(b"IWAD")
    return bool(_GAME_DATA.fullmatch(name)) or (os.path.basename(folder) == "id1" and name.endswith(".pak"))


def is_output(path: str) -> bool:
    """Whether it is an earlier pack, or a folder that another command wrote."""
    if os.path.isdir(path):
        return bool(writers_of(path))
    return path.lower().endswith(ARCHIVES) and is_pack(Disk(), path)


def output_files(folder: str) -> set[str]:
    """What other commands wrote straight into a folder that also holds sources."""
    names = [
        f"emissive/{name}"
        for name in list_folder(os.path.join(folder, "emissive")).files
        if is_built_map(name)
    ]
    writers = writers_of(folder)
    names += [RECORDS[writer] for writer in writers]
    if "preview" in writers:
        names.append(PREVIEW_FOLDER)
    if "export" in writers:
        from modpipe.exports.listing import read_earlier

        if export := read_earlier(OutputFolder(folder, "export")):
            parts = [part for image in export.images for part in (image, image.emissive, image.raw) if part]
            names += [part.file for part in (*parts, *export.animations)] + export.sheets
    return {os.path.join(folder, *name.split("/")) for name in [*names, PACK_RECORD]}
