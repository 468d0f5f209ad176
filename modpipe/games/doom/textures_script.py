"""ZDoom's TEXTURES lump: walls, flats, sprites and graphics that are put together in text."""

from collections.abc import Iterator

from modpipe.files.blob import Blob
from modpipe.games.asset import Kind, Part, Scaling
from modpipe.games.doom.scripts import Includes, Words
from modpipe.games.doom.texturex import MAX_LAYERS, Definition

_KINDS: dict[str, Kind] = {
    "TEXTURE": "textures",
    "WALLTEXTURE": "textures",
    "FLAT": "flats",
    "SPRITE": "sprites",
    "GRAPHIC": "graphics",
}


def read_textures(lump: Blob, includes: Includes) -> Iterator[tuple[Kind, str, Definition]]:
    for word, words in includes.expand(lump, "#INCLUDE"):
        if word in _KINDS:
            name = words.name()
            if name == "OPTIONAL" and not words.skip(","):
                name = words.name()
            yield _KINDS[word], name, read_definition(words)
        elif word == "REMAP":  # a replacement, like a file in hires/
            _ = words.skip("WALL") or words.skip("FLAT") or words.skip("SPRITE")
            words.take(), words.take()
        elif word == "DEFINE":  # gives a picture another size in the world, which is not followed
            words.take(), words.skip("FORCE32BIT"), words.number(), words.number()
        elif word == "NOTRIM":
            words.take()
        else:
            raise words.error(f"has {word[:40]} where a texture should be defined")


def read_definition(words: Words) -> Definition:
    width, height = int(words.number()), int(words.number())
    parts: list[Part] = []
    scale = {"XSCALE": 1.0, "YSCALE": 1.0}
    world_panning, invisible, offset = False, False, None
    for word in words.block():
        if word in ("PATCH", "GRAPHIC", "SPRITE"):
            name, left, top = words.name(), int(words.number()), int(words.number())
            parts.append(Part(name, left, top, tuple(words.block())))
            if len(parts) > MAX_LAYERS:
                raise words.error(f"brings a texture above the limit of {MAX_LAYERS:,} patches")
        elif word in scale:
            scale[word] = words.number() or 1.0
        elif word == "OFFSET":
            offset = int(words.number()), int(words.number())
        world_panning |= word == "WORLDPANNING"
        invisible |= word == "NULLTEXTURE"
    scaling = Scaling(scale["XSCALE"], scale["YSCALE"], world_panning)
    return Definition(width, height, tuple(parts), scaling, offset, invisible)
