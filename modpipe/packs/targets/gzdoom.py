"""GZDoom: a PK3 with `hires/` replacements and automatic brightmaps.

A file in `hires/` replaces every picture of its name, and only those that were loaded before it. Where that
would go wrong, a HIRESTEX script says what each file replaces.
"""

import io
import os
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.images.channels import EMISSIVE
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import ToImage
from modpipe.packs.archive import member_info
from modpipe.packs.frames import Style, place
from modpipe.packs.import_plan import IMAGE, Plan
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.targets import Target, doom_patches, zdoom_reader
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

_BY_NAME = "hires-by-name"  # a folder that the engine does not look into by itself
_REMAP_WORDS = {"textures": "wall", "flats": "flat", "sprites": "sprite"}
_GLDEFS_WORDS = {"flats": "flat", "sprites": "sprite"}
_MATERIAL_WORDS = {"occlusion": "ao"}  # for the other channels, the script has their names
_ARCHIVE_ENDINGS = (".pk3", ".pk7", ".ipk3")
# Walls in Freedoom that share their name with a patch of other walls, for packing without the game.
_ALSO_PATCHES = {
    *(
        "brick1",
        "brick2",
        "brown1",
        "dopunk4",
        "fireblu1",
        "fireblu2",
        "marble1",
        "sky1",
        "sw1skull",
        "sw2skull",
    ),
    *("crlwdh6", "crlwdl6b", "crlwdl6c", "crlwdl6d", "crlwdl6e", "crlwds6"),
}
_FOUND_BY_NAME = re.compile(r"(?i)(filter/[^/]+/)?((?P<hires>hires/(.*/)?)|.*/auto/)(?P<stem>[^/]+)\.\w+")


def lay_out(layout: Layout) -> None:
    textures = {texture.key: texture for _, texture in layout.textures()}
    composed = doom_patches.walls_to_compose(layout, textures)
    replaced = textures | composed
    patches = {key: texture for key, texture in textures.items() if _is_patch_of_walls(layout, texture)}
    for texture in (texture for key, texture in replaced.items() if key not in patches):
        if not (stems := _stems(layout, texture, replaced)):
            continue
        if texture.key in composed:
            doom_patches.place(layout, texture, textures, *stems)
        else:
            others = stems[1].removeprefix("brightmaps/")
            style = Style(map_stem=stems[1], other_maps_stem=others, adapt=_readable)
            place(layout, texture, MISSION, stems[0], style)
    for key, patch in patches.items():
        walls = (
            layout.placements.get((MISSION, wall.key)) for wall in layout.mod.game.made_with(_name(patch))
        )
        if frames := next(filter(None, walls), None):
            layout.placements[MISSION, key] = [Placement(frames[0].file, map=frames[0].file, is_part=True)]
    if textures and not layout.mod.game.installed:
        message = "Without the game's data, it cannot be checked that no texture is named like a patch."
        layout.report("pack-note", None, message, "Say where the IWAD is with --game-dir.")


def _is_patch_of_walls(layout: Layout, texture: Texture) -> bool:
    return bool(
        texture.asset and texture.asset.kind == "patches" and layout.mod.game.made_with(_name(texture))
    )


def _placed(layout: Layout) -> list[tuple[Texture, Placement]]:
    """Each texture that has a file of its own."""
    textures = layout.scopes[MISSION] | layout.composed
    return [
        (textures[key], one)
        for (_, key), frames in layout.placements.items()
        for one in frames
        if not one.is_part
    ]


def _name(texture: Texture) -> str:
    return fold(texture.asset.name) if texture.asset else texture.key


def _kind_and_name(texture: Texture) -> tuple[str, str]:
    """Without game data the kind is mostly unknown, unless the mod gives it, as in `flats/step1`."""
    if texture.asset:
        return texture.asset.kind, _name(texture)
    kind, _, name = texture.key.partition("/")
    if name and not _is_long(name):
        return kind, name
    return "textures" if texture.key in _ALSO_PATCHES else "", texture.key


def _is_long(name: str) -> bool:
    return len(name) > 8 or "/" in name


def _stems(layout: Layout, texture: Texture, replaced: Mapping[str, Texture]) -> tuple[str, str] | None:
    """Where its image and its brightmap go."""
    game, (kind, name) = layout.mod.game, _kind_and_name(texture)
    stem = name.replace("\\", "^")
    apart = f"{_BY_NAME}/{kind}/{stem}", f"brightmaps/{kind or 'sprites'}/{stem}"
    if not texture.asset and (kind or os.path.basename(texture.picks[0].folder.path).lower()) == "patches":
        reason = "a patch shows only in the walls that are made from it, and those are not known"
        layout.refuse(texture, reason, "Say where the IWAD is with --game-dir, or run `modpipe lock`.")
        return None
    if _is_long(name):
        return apart if _has_original(layout, texture) else None
    namesakes = [replaced.get(asset.key) for asset in game.find(name) if asset.key != texture.key]
    is_shared = any(not other or other.picks != texture.picks for other in namesakes)
    is_patch = any(wall.key not in replaced for wall in game.made_with(name))
    if kind in _REMAP_WORDS and (is_shared or (is_patch and namesakes) or not texture.asset):
        return apart
    if is_shared:
        message = f"GZDoom will show the replacement of {texture.key} for every picture called {name}."
        layout.note(texture, message, "The engine can single out only walls, flats and sprites.")
    map_stem = f"brightmaps/auto/{stem}" if stem == name else apart[1]
    return apart[0] if kind in _REMAP_WORDS and is_patch else f"hires/{stem}", map_stem


def _has_original(layout: Layout, texture: Texture) -> bool:
    """A texture with a long name is defined anew, at its original's size."""
    try:
        if not texture.asset:
            raise BadData("it was not found")
        texture.asset.size()
    except BadData as error:
        reason = f"a name of more than 8 characters needs its original, but {error}"
        layout.refuse(texture, reason, "Check the name, and put the WAD or PK3 that has it into the mod.")
        return False
    return True


def _readable(plain: ToImage, material: FileMaterial) -> ToImage | None:
    """Some versions read no PNG of 16 bits, and none reads every kind of DDS."""
    start = Blob.of_file(Disk(), material.images[0].file.path).peek(88)
    is_safe = start[24:25] != b"\x10" if plain.format == "png" else start[84:] in (b"DXT1", b"DXT5")
    return None if is_safe else plain


def arrange(layout: Layout) -> None:
    """The engine opens an inner archive only if its name ends in .wad and has no other .wad in it."""
    layout.supersede(_outranked(layout))
    names = [
        name for name in layout.other_files() if "/" not in name and name.lower().endswith(_ARCHIVE_ENDINGS)
    ]
    layout.move({name: re.sub(r"(?i)\.(?=wad)", "_", name) + ".wad" for name in names})


def _outranked(layout: Layout) -> set[str]:
    """The mod may hold an unpacked pack. Its pictures lose to the mod's own, and their maps go with them."""
    placed = {_name(texture) for texture, _ in _placed(layout)}
    found = [match for name in layout.other_files() if (match := _FOUND_BY_NAME.fullmatch(name))]
    losers = {fold(match["stem"])[:8].replace("^", "\\") for match in found if match["hires"]} & placed
    return {match.string for match in found if fold(match["stem"])[:8].replace("^", "\\") in losers}


def last_files(layout: Layout, written: Collection[str]) -> Mapping[str, bytes]:
    """WADs in a pack are loaded after it and by name, so the script goes into one that comes last."""
    wads = [name.lower() for name in written if "/" not in name and name.lower().endswith(".wad")]
    with_art = {fold(asset.origin) for asset in layout.mod.game.assets.values()}
    undone = any(name in with_art or name.removesuffix(".wad").endswith(_ARCHIVE_ENDINGS) for name in wads)
    placed = _placed(layout)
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
        (kind, name), file = _kind_and_name(texture), frame.file
        if _is_long(name) and texture.asset and (size := sizes[file]):
            # `remap` cuts a name to 8 characters, so the texture is defined anew at its size in the world.
            scaling, (width, height) = texture.asset.scaling(), texture.asset.size()
            scale = f"XScale {size[0] / width * scaling.x:f} YScale {size[1] / height * scaling.y:f}"
            yield f'texture "{name}", {size[0]}, {size[1]} {{ {scale} WorldPanning Patch "{file}", 0, 0 }}'
        elif file.startswith(_BY_NAME):
            yield f'remap {_REMAP_WORDS[kind]} "{name}" "{file}"'
        elif everything:
            yield f'remap "{name}" "{file}"'


def _bindings(placed: list[tuple[Texture, Placement]], written: Collection[str]) -> Iterator[str]:
    for texture, frame in placed:
        kind, name = _kind_and_name(texture)
        word = _GLDEFS_WORDS.get(kind or "sprites", "texture")  # only sprites have a backslash
        if frame.map and frame.map in written and not frame.map.startswith("brightmaps/auto/"):
            yield f'brightmap {word} "{name}" {{ map "{frame.map}" }}'
        apart = {channel: file for channel, file in frame.other_maps.items() if file.split("/")[2] != "auto"}
        if apart:
            maps = " ".join(f'{_MATERIAL_WORDS.get(one, one)} "{file}"' for one, file in apart.items())
            yield f'material {word} "{name}" {{ {maps} }}'


def install(layout: Layout) -> list[str]:
    return [
        "Do not unzip the pack. Drag it onto GZDoom, or name it after -file when you start GZDoom.",
        "If you load other maps or mods too, put the pack last.",
        "Glow shows only with the hardware renderer.",
    ]


def read(plan: Plan) -> None:
    """In a pack with WADs, `textures/`, `flats/` and TEXTURES are the levels' art, and no replacements."""
    reader = zdoom_reader.Reader(plan)
    has_levels = any(path.lower().endswith(".wad") for path in plan.files)
    reader.bind(r"hirestex|gldefs" if has_levels else r"hirestex|gldefs|textures")
    for match in plan.matches(rf"hires/(?:.*/)?{IMAGE}"):
        reader.add_picture(match.string, "", match["stem"], strength=2)
    for match in plan.matches(rf"(?:materials/)?(?P<layer>{'|'.join(zdoom_reader.LAYERS)})/auto/{IMAGE}"):
        reader.add_map(match.string, "", match["stem"].replace("^", "\\"), fold(match["layer"]))
    if not has_levels:
        for match in plan.matches(rf"(?P<kind>textures|flats|sprites|graphics|patches)/(?:.*/)?{IMAGE}"):
            reader.add_picture(match.string, fold(match["kind"]).removeprefix("textures"), match["stem"], 0)
    reader.place_maps()
    for match in plan.matches(r"(?P<name>[^/]+\.(pk3|pk7|ipk3))\.wad"):
        plan.add_copy(match.string, match["name"])


TARGET = Target(
    name="gzdoom",
    game="doom",
    default_format="png",
    reads_bc7=False,
    plain_tga=True,
    has_levels=False,
    has_frames=False,
    has_paths=True,
    map_encoding="mask",
    maps_apart=True,
    map_paths={
        channel.name: f"materials/{folder}/{{}}"
        for folder, channel in zdoom_reader.LAYERS.items()
        if channel is not EMISSIVE
    },
    map_sets=(("normal", "specular"), ("normal", "metallic", "roughness", "occlusion")),
    signs=r"""/(hires|hires-by-name|brightmaps|materials|filter|flats|patches|sprites|graphics)/
        | /(textures|hirestex|gldefs)(\.[^/\n]*)?$""",
    read=read,
    lay_out=lay_out,
    arrange=arrange,
    install=install,
    last_files=last_files,
)
