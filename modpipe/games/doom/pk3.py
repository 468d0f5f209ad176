"""PK3: a zip whose top folders are the namespaces."""

import posixpath

from modpipe.files.blob import Blob
from modpipe.files.zips import zip_members
from modpipe.games.doom import WAD_MAGICS
from modpipe.games.doom.archive import Archive, short_name
from modpipe.games.doom.wad import read_wad
from modpipe.games.protocol import damage
from modpipe.problems.errors import BadData

_CLUTTER = (".txt", ".md", ".db", ".ini", ".bak", ".psd", ".xcf", ".kra")
_DOOM_LUMPS = ("PLAYPAL", "PNAMES", "TEXTURE1", "TEXTURE2", "ANIMATED", "SWITCHES")


def read_pk3(pk3: Blob, archive: Archive) -> None:
    """Adds the members to `archive`. Replacements (`hires/`, `brightmaps/`) are not game data."""
    members = sorted(zip_members(pk3), key=lambda member: member.name.lower())  # as GZDoom orders them
    if any(member.name.lower().endswith(".bsp") for member in members):
        return  # Quake's engines load PK3s too
    art = {str(kind): lumps for kind, lumps in archive.art.items()}
    wads = []
    for member in members:
        folder, file = posixpath.split(member.name.lower())
        name, top = short_name(file), folder.partition("/")[0]
        if file.startswith(".") or not name or not member.size:
            continue
        if file.endswith(".wad") and folder in ("", "maps"):
            wads.append((member, name if folder else ""))
        elif not folder and name == "ANIMDEFS":
            archive.scripts.append(member)
        elif not folder:
            archive.loose[name] = member
        elif top in art and not file.endswith(_CLUTTER):
            art[top][name.replace("^", "\\") if top == "sprites" else name] = member
    archive.is_doom = any(name in archive.loose for name in _DOOM_LUMPS) or any(
        lumps for kind, lumps in art.items() if kind != "textures"
    )
    for member, map_name in wads:
        try:
            if map_name or member[:4] in WAD_MAGICS:
                read_wad(member, archive, map_name)
        except BadData as error:
            archive.is_doom = True
            archive.problems.append(damage(archive.path, member.name, error))
