"""PK3: a zip whose top folders are the namespaces."""

import posixpath

from modpipe.files.blob import Blob
from modpipe.files.text import fold
from modpipe.files.zips import zip_members
from modpipe.games.doom.archive import SCRIPTS, TABLES, Archive, Lumps, short_name
from modpipe.games.doom.traits import WAD_MAGICS
from modpipe.games.doom.wad import read_wad
from modpipe.games.protocol import damage
from modpipe.problems.errors import BadData

_CLUTTER = (".txt", ".md", ".db", ".ini", ".bak", ".psd", ".xcf", ".kra")
_DEFINING = ("TEXTURES", "TEXTURE1", "TEXTURE2")


def read_pk3(pk3: Blob, archive: Archive) -> None:
    """Adds the members to `archive`. Replacements (`hires/`, `brightmaps/`) are not game data."""
    members = sorted(zip_members(pk3), key=lambda member: member.name.lower())  # as GZDoom orders them
    if any(member.name.lower().endswith(".bsp") for member in members):
        return  # Quake's engines load PK3s too
    by_path = {fold(member.name): member for member in members}
    archive.find_file = lambda path: by_path.get(fold(path))
    art: dict[str, Lumps] = {str(kind): lumps for kind, lumps in archive.art.items()}
    art["colormaps"] = archive.colormaps
    wads = []
    for member in members:
        folder, file = posixpath.split(member.name.lower())
        name, top = short_name(file), folder.partition("/")[0]
        if file.startswith(".") or not name or not member.size:
            continue
        if file.endswith(".wad") and folder in ("", "maps"):
            wads.append((member, name if folder else ""))
        elif not folder and name in SCRIPTS:
            archive.scripts[name].append(member)
        elif not folder:
            archive.loose[name] = member
        elif top in art and not file.endswith(_CLUTTER):
            earlier = art[top].get(name)
            if earlier and top in ("textures", "flats") and _differ(earlier, member):
                archive.namesakes += [earlier.name, member.name]
            art[top][name.replace("^", "\\") if top == "sprites" else name] = member
        elif top == "filter" and (name in _DEFINING or not art.keys().isdisjoint(folder.split("/")[2:3])):
            archive.has_unread_art = True
    archive.is_doom = (
        archive.has_unread_art
        or any(name in archive.loose for name in TABLES)
        or any(archive.scripts.values())
        or any(lumps for kind, lumps in art.items() if kind != "textures")
    )
    for member, map_name in wads:
        _read_inner(member, archive, map_name)


def _differ(one: Blob, other: Blob) -> bool:
    """Whether two files are different textures, rather than one texture in two formats."""
    return posixpath.splitext(one.name.lower())[0] != posixpath.splitext(other.name.lower())[0]


def _read_inner(wad: Blob, archive: Archive, map_name: str) -> None:
    try:
        if map_name or wad[:4] in WAD_MAGICS:
            read_wad(wad, archive, map_name)
    except BadData as error:
        archive.is_doom = True
        archive.problems.append(damage(archive.path, wad.name, error))
