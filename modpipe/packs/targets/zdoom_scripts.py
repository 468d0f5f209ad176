"""Reading which files a pack's TEXTURES, HIRESTEX and GLDEFS scripts bind to which textures."""

from collections.abc import Iterator

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.doom.scripts import Words
from modpipe.games.doom.textures_script import read_definition

# By the script's word, the folder that such a picture has in a mod. Others are for any picture of the name.
_KINDS = {
    "WALL": "textures",
    "WALLTEXTURE": "textures",
    "FLAT": "flats",
    "SPRITE": "sprites",
    "GRAPHIC": "graphics",
}
_DEFINITIONS = ("TEXTURE", "WALLTEXTURE", "FLAT", "SPRITE", "GRAPHIC")
_MAP_FOLDERS = {
    "MAP": "brightmaps",
    "BRIGHTMAP": "brightmaps",
    "NORMAL": "normalmaps",
    **{word: word.lower() for word in ("SPECULAR", "ROUGHNESS", "METALLIC", "AO")},
}


class Binding(Struct, frozen=True):
    """In lower case. `map_folder` is the engine's folder for such maps, or empty for the picture itself."""

    kind: str
    name: str
    file: str
    map_folder: str = ""


class Script(Struct):
    bindings: list[Binding] = []
    includes: list[str] = []
    has_more: bool = False  # it also holds things that a mod cannot express


def read_script(lump: Blob, is_gldefs: bool) -> Script:
    """Raises `BadData`."""
    script, words = Script(), Words(lump)
    for word in words:
        if word == "#INCLUDE":
            script.includes.append(words.name().lower())
        elif bindings := list((_materials if is_gldefs else _pictures)(word, words)):
            script.bindings += bindings
        else:
            script.has_more = True
    return script


def _pictures(word: str, words: Words) -> Iterator[Binding]:
    if word == "REMAP":
        kind = next((_KINDS[one] for one in ("WALL", "FLAT", "SPRITE") if words.skip(one)), "")
        yield Binding(kind, words.name().lower(), words.name().lower())
    elif word == "DEFINE":
        file = words.name().lower()
        words.skip("FORCE32BIT"), words.number(), words.number()
        yield Binding("", file.rpartition("/")[2].partition(".")[0][:8], file)
    elif word in _DEFINITIONS:
        words.skip("OPTIONAL")
        name, parts = words.name().lower(), read_definition(words).parts
        if len(parts) == 1 and not (parts[0].left or parts[0].top or parts[0].options):
            yield Binding(_KINDS.get(word, ""), name, parts[0].name.lower())


def _materials(word: str, words: Words) -> Iterator[Binding]:
    if word not in ("BRIGHTMAP", "MATERIAL"):
        return
    kind = next((one for one in _DEFINITIONS if words.skip(one)), "")
    name = words.name().lower()
    for key in words.block():
        if key in _MAP_FOLDERS:
            yield Binding(
                _KINDS.get(kind, "textures" if kind else ""), name, words.name().lower(), _MAP_FOLDERS[key]
            )
