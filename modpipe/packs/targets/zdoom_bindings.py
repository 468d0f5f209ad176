"""The scripts that bind a pack's files to textures, where GZDoom would not find them rightly by name."""

import io
import zipfile
from collections.abc import Collection, Iterator, Mapping

from modpipe.files.text import fold
from modpipe.packs.archive import member_info
from modpipe.packs.layout import Layout, Placement
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

BY_NAME = "hires-by-name"  # a folder that the engine does not look into by itself
REMAP_WORDS = {"textures": "wall", "flats": "flat", "sprites": "sprite"}
_GLDEFS_WORDS = {"flats": "flat", "sprites": "sprite"}
_MATERIAL_WORDS = {"occlusion": "ao"}  # for the other channels, the script has their names
ARCHIVE_ENDINGS = (".pk3", ".pk7", ".ipk3")
# Walls in Freedoom that share their name with a patch of other walls, for packing without the game.
_ALSO_PATCHES = {
    *("brick1", "brick2", "brown1", "dopunk4", "fireblu1", "fireblu2", "marble1", "sky1", "sw1skull"),
    *("sw2skull", "crlwdh6", "crlwdl6b", "crlwdl6c", "crlwdl6d", "crlwdl6e", "crlwds6"),
}


def placed_textures(layout: Layout) -> list[tuple[Texture, Placement]]:
    """Each texture that has a file of its own, apart from patches, which need no script."""
    textures = layout.scopes[MISSION] | layout.composed
    return [
        (textures[key], one)
        for (_, key), frames in layout.placements.items()
        for one in frames
        if not (one.is_part or one.file.startswith("patches/"))
    ]


def lump_name(texture: Texture) -> str:
    return fold(texture.asset.name) if texture.asset else texture.key


def kind_and_name(texture: Texture) -> tuple[str, str]:
    """Without game data the kind is mostly unknown, unless the mod gives it, as in `flats/step1`."""
    if texture.asset:
        return texture.asset.kind, lump_name(texture)
    kind, _, name = texture.key.partition("/")
    if name and not is_long(name):
        return kind, name
    return "textures" if texture.key in _ALSO_PATCHES else "", texture.key


def is_long(name: str) -> bool:
    return len(name) > 8 or "/" in name


def last_files(layout: Layout, written: Collection[str]) -> Mapping[str, bytes]:
    """WADs in a pack are loaded after it and by name, so the script goes into one that comes last."""
    wads = [name.lower() for name in written if "/" not in name and name.lower().endswith(".wad")]
    with_art = {fold(asset.origin) for asset in layout.mod.game.assets.values()}
    undone = any(name in with_art or name.removesuffix(".wad").endswith(ARCHIVE_ENDINGS) for name in wads)
    placed = placed_textures(layout)
    scripts = {
        "hirestex.modpipe": _script(_remaps(layout, placed, undone)),
        "gldefs.modpipe": _script(_bindings(placed, written)),
    }
    scripts = {name: script for name, script in scripts.items() if script}
    if not (undone and scripts):
        return scripts
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, script in scripts.items():
            opened.writestr(member_info(name, len(script)), script)
    return {max("zz-textures.wad", f"{max(wads).replace('.', '_')}.wad"): archive.getvalue()}


def _script(lines: Iterator[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in sorted(set(lines))).encode()


def _remaps(layout: Layout, placed: list[tuple[Texture, Placement]], everything: bool) -> Iterator[str]:
    sizes = {member.name: member.size for job in layout.jobs for member in job.members}
    for texture, frame in placed:
        (kind, name), file = kind_and_name(texture), frame.file
        if is_long(name) and texture.asset and (size := sizes[file]):
            # `remap` cuts a name to 8 characters, so the texture is defined anew at its size in the world.
            scaling, (width, height) = texture.asset.scaling(), texture.asset.size()
            scale = f"XScale {size[0] / width * scaling.x:f} YScale {size[1] / height * scaling.y:f}"
            yield f'texture "{name}", {size[0]}, {size[1]} {{ {scale} WorldPanning Patch "{file}", 0, 0 }}'
        elif file.startswith(BY_NAME):
            yield f'remap {REMAP_WORDS[kind]} "{name}" "{file}"'
        elif everything:
            yield f'remap "{name}" "{file}"'


def _bindings(placed: list[tuple[Texture, Placement]], written: Collection[str]) -> Iterator[str]:
    for texture, frame in placed:
        kind, name = kind_and_name(texture)
        word = _GLDEFS_WORDS.get(kind or "sprites", "texture")  # only sprites have a backslash
        if frame.map and frame.map in written and not frame.map.startswith("brightmaps/auto/"):
            yield f'brightmap {word} "{name}" {{ map "{frame.map}" }}'
        apart = {channel: file for channel, file in frame.other_maps.items() if file.split("/")[2] != "auto"}
        if apart:
            maps = " ".join(f'{_MATERIAL_WORDS.get(one, one)} "{file}"' for one, file in apart.items())
            yield f'material {word} "{name}" {{ {maps} }}'
