"""Which sky a map has: the games' own choice, or that of MAPINFO and its kin."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.blob import Blob
from modpipe.games.doom.archive import Archive
from modpipe.games.doom.scripts import Includes, read_script

OPEN_SKY = ("F_SKY1", "F_SKY")  # the flats that show it; the second is Hexen's

_HERETIC_EPISODES = {2: "SKY2", 3: "SKY3", 5: "SKY3"}
_DEFAULTS = ("DEFAULTMAP", "ADDDEFAULTMAP", "GAMEDEFAULTS")


class Sky(Struct, frozen=True):
    first: str = ""
    second: str = ""  # lightning or a sector's special brings it in
    double: bool = False  # the second shows through the first


def usual_sky(name: str, heretic: bool) -> str:
    """The sky that the original games give a map."""
    if episode := re.fullmatch("E([0-9])M[0-9]+", name):
        return _HERETIC_EPISODES.get(int(episode[1]), "SKY1") if heretic else f"SKY{episode[1]}"
    number = int(match[1]) if (match := re.fullmatch("MAP([0-9]+)", name)) else 1
    return "SKY1" if number < 12 else "SKY2" if number < 21 else "SKY3"


def map_infos(archive: Archive) -> Iterator[tuple[str, Blob]]:
    """The scripts of the kind that GZDoom prefers, as an archive may bring one kind for each port."""
    for kind in ("ZMAPINFO", "MAPINFO", "UMAPINFO", "EMAPINFO"):
        if archive.scripts[kind]:
            yield from ((kind, lump) for lump in archive.scripts[kind])
            return


def read_skies(kind: str, lump: Blob, includes: Includes) -> dict[str, Sky]:
    """By map. Hexen's MAPINFO has no braces and no equals signs; ZDoom's and UMAPINFO have both."""
    if kind == "EMAPINFO":
        return _read_eternity(read_script(lump).upper())
    skies = {"": Sky()}  # the defaults have no name
    current, depth, previous = "", 0, ""
    for word, words in includes.expand(lump, "INCLUDE"):
        depth += (word == "{") - (word == "}")
        if word == "MAP" and not depth:
            name = words.name()
            current = f"MAP{int(name):02}" if re.fullmatch("[0-9]{1,2}", name) else name
            skies[current] = skies[""]
        elif word in _DEFAULTS and not depth:
            current = ""
            skies[""] = Sky() if word == "DEFAULTMAP" else skies[""]
        elif word in ("SKY1", "SKY2", "SKYTEXTURE") and previous != "=":
            words.skip("=")
            skies[current] = replace(
                skies[current], **{"second" if word == "SKY2" else "first": words.name()}
            )
        elif word == "DOUBLESKY":
            skies[current] = replace(skies[current], double=True)
        previous = word
    return {name: sky for name, sky in skies.items() if name and sky.first}


def _read_eternity(text: str) -> dict[str, Sky]:
    skies, current = {}, ""
    for section, sky in re.findall(r'^[ \t]*(?:\[(\w+)\]|SKYNAME[ \t=]+"?([^\s"]+))', text, re.MULTILINE):
        current = section or current
        if sky:
            skies[current] = Sky(sky)
    return skies
