"""WAD: a directory of lumps, in which markers set off namespaces and maps."""

import re
import struct

from modpipe.files.blob import Blob, c_string
from modpipe.games.asset import Kind
from modpipe.games.doom.archive import SCRIPTS, Archive, Lumps, MapLumps
from modpipe.games.doom.traits import WAD_MAGICS
from modpipe.problems.errors import BadData

MAX_LUMPS = 1 << 18
MAX_MAP_LUMP = 64 << 20

_NAMESPACES: dict[str, Kind | None] = {
    **dict.fromkeys(("S", "SS"), "sprites"),
    **dict.fromkeys(("F", "FF"), "flats"),
    **dict.fromkeys(("P", "PP"), "patches"),
    "TX": "textures",
    # Replacements, colormaps, scripts, voices and voxels: none of them the game's own pictures
    **dict.fromkeys(("HI", "C", "A", "V", "VX")),
}
_MAP_LUMPS = frozenset(
    {"THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS"}
    | {"REJECT", "BLOCKMAP", "BEHAVIOR", "SCRIPTS"}
)
_UDMF_LUMPS = frozenset({"TEXTMAP", "ZNODES", "REJECT", "BLOCKMAP", "BEHAVIOR", "SCRIPTS", "DIALOGUE"})
_GL_LUMPS = frozenset({"GL_VERT", "GL_SEGS", "GL_SSECT", "GL_NODES", "GL_PVS"})
_FOLLOWERS = {"THINGS": _MAP_LUMPS, "TEXTMAP": _UDMF_LUMPS, "GL_VERT": _GL_LUMPS}


def lump_name(field: bytes) -> str:
    return c_string(field.upper())


def read_directory(wad: Blob) -> list[Blob]:
    if wad[:4] not in WAD_MAGICS:
        raise BadData("it does not start with IWAD or PWAD" if wad.size else "it is empty")
    count, offset = wad.unpack("<ii", 4)
    if count > MAX_LUMPS:
        raise BadData(f"it claims {count:,} lumps, above the limit of {MAX_LUMPS:,}")
    entries = struct.iter_unpack("<ii8s", wad.read(offset, count * 16))
    return [wad.part(lump_name(name), start if size else 0, size) for start, size, name in entries]


def read_wad(wad: Blob, archive: Archive, map_name: str = "") -> None:
    """Adds the lumps to `archive`. A WAD in `maps/` gives only its first map, called `map_name`."""
    lumps = read_directory(wad)
    archive.is_doom = True
    inside = Archive(archive.name, archive.path) if map_name else archive
    _sort(lumps, inside)
    if map_name:
        if not inside.maps:
            raise BadData("it holds no level")
        first = next(iter(inside.maps.values()))
        archive.maps[map_name] = MapLumps(map_name, archive.path, first.lumps)
        archive.gl_nodes[map_name] = inside.gl_nodes.get(first.name, {})


def _sort(lumps: list[Blob], archive: Archive) -> None:
    namespace = archive.loose
    following = [lump.name for lump in lumps[1:]] + [""]
    taken = 0  # where the last map ended
    for position, lump in enumerate(lumps):
        name = lump.name
        if position < taken:
            continue
        if following[position] in _FOLLOWERS:
            group, taken = _group(lumps, position + 1)
            if "GL_VERT" in group:
                archive.gl_nodes[_gl_owner(lump)] = group
            elif name:
                archive.maps[name] = MapLumps(name, archive.path, group)
        elif name.endswith(("_START", "_END")):
            prefix, _, edge = name.rpartition("_")
            if prefix in _NAMESPACES:  # not an inner marker, such as F1_START
                kind = _NAMESPACES[prefix]
                inside = archive.art[kind] if kind else archive.colormaps if prefix == "C" else {}
                namespace = archive.loose if edge == "END" else inside
        elif name in SCRIPTS and namespace is archive.loose:
            archive.scripts[name].append(lump)
        elif lump.size and name:
            namespace[name] = lump


def _group(lumps: list[Blob], start: int) -> tuple[Lumps, int]:
    """The lumps that belong to a marker, and the position after them."""
    members = _FOLLOWERS[lumps[start].name]
    end = start + 1
    while end < len(lumps) and lumps[end].name in members and lumps[end].name not in _FOLLOWERS:
        end += 1
    if members is _UDMF_LUMPS:  # editors may put lumps of their own before ENDMAP
        for position in range(end, len(lumps)):
            if lumps[position].name == "ENDMAP":
                end = position + 1
            if lumps[position].name in ("ENDMAP", "TEXTMAP", "THINGS"):
                break
    return {lump.name: lump for lump in lumps[start:end]}, end


def _gl_owner(marker: Blob) -> str:
    """A long map name does not fit after `GL_`, so it is written inside the marker."""
    try:
        named = marker.name == "GL_LEVEL" and re.search(rb"LEVEL=(\S+)", marker[:1024])
    except BadData:
        named = None
    return lump_name(named[1]) if named else marker.name.removeprefix("GL_")
