"""GZDoom: a PK3 with `hires/` replacements and automatic brightmaps.

A file in `hires/` replaces every picture of its name, and only those that were loaded before it. Where that
would go wrong, a HIRESTEX script says what each file replaces.
"""

import os
import re
from collections.abc import Mapping

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.images.channels import EMISSIVE
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import ToImage
from modpipe.packs.frames import Style, place
from modpipe.packs.import_plan import IMAGE, ImportPlan
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.targets import Target, doom_patches, zdoom_reader
from modpipe.packs.targets.zdoom_bindings import (
    ARCHIVE_ENDINGS,
    BY_NAME,
    REMAP_WORDS,
    is_long,
    kind_and_name,
    last_files,
    lump_name,
    placed_textures,
)
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture

_FOUND_BY_NAME = re.compile(r"(?i)(filter/[^/]+/)?((?P<hires>hires/(.*/)?)|.*/auto/)(?P<stem>[^/]+)\.\w+")


def lay_out(layout: Layout) -> None:
    textures = {texture.key: texture for _, texture in layout.textures()}
    patches = {key: texture for key, texture in textures.items() if _is_patch_of_walls(layout, texture)}
    fitting = {key for key, patch in patches.items() if doom_patches.fits_as_it_is(layout, patch)}
    composed = doom_patches.walls_to_compose(layout, textures, fitting)
    replaced = textures | composed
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
            layout.placements.get((MISSION, wall.key)) for wall in layout.mod.game.made_with(lump_name(patch))
        )
        if key in fitting:
            stem = f"patches/{lump_name(patch)}"
            place(
                layout,
                patch,
                MISSION,
                stem,
                Style(format="png", map_stem=f"brightmaps/{stem}", adapt=_readable),
            )
        elif frames := next(filter(None, walls), None):
            layout.placements[MISSION, key] = [Placement(frames[0].file, map=frames[0].file, is_part=True)]
    if textures and not layout.mod.game.installed:
        message = "Without the game's data, it cannot be checked that no texture is named like a patch."
        layout.report("pack-note", None, message, "Say where the IWAD is with --game-dir.")


def _is_patch_of_walls(layout: Layout, texture: Texture) -> bool:
    return bool(
        texture.asset and texture.asset.kind == "patches" and layout.mod.game.made_with(lump_name(texture))
    )


def _stems(layout: Layout, texture: Texture, replaced: Mapping[str, Texture]) -> tuple[str, str] | None:
    """Where its image and its brightmap go."""
    game, (kind, name) = layout.mod.game, kind_and_name(texture)
    stem = name.replace("\\", "^")
    apart = f"{BY_NAME}/{kind}/{stem}", f"brightmaps/{kind or 'sprites'}/{stem}"
    if not texture.asset and (kind or os.path.basename(texture.picks[0].folder.path).lower()) == "patches":
        reason = "a patch shows only in the walls that are made from it, and those are not known"
        layout.refuse(texture, reason, "Say where the IWAD is with --game-dir, or run `modpipe lock`.")
        return None
    if is_long(name):
        return apart if _has_original(layout, texture) else None
    namesakes = [replaced.get(asset.key) for asset in game.find(name) if asset.key != texture.key]
    is_shared = any(not other or other.picks != texture.picks for other in namesakes)
    is_patch = any(wall.key not in replaced for wall in game.made_with(name))
    if kind in REMAP_WORDS and (is_shared or (is_patch and namesakes) or not texture.asset):
        return apart
    if is_shared:
        message = f"GZDoom will show the replacement of {texture.key} for every picture called {name}."
        layout.note(texture, message, "The engine can single out only walls, flats and sprites.")
    map_stem = f"brightmaps/auto/{stem}" if stem == name else apart[1]
    return apart[0] if kind in REMAP_WORDS and is_patch else f"hires/{stem}", map_stem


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
    layout.move({name: f"hires/{name}" for name in _loose_flats(layout)})
    layout.supersede(_outranked(layout))
    names = [
        name for name in layout.other_files() if "/" not in name and name.lower().endswith(ARCHIVE_ENDINGS)
    ]
    layout.move({name: re.sub(r"(?i)\.(?=wad)", "_", name) + ".wad" for name in names})


def _loose_flats(layout: Layout) -> list[str]:
    """Files below `flats/` that are no replacements, such as JPEGs. The engine would draw them unscaled."""
    game = layout.mod.game
    return [
        name
        for name, job in layout.other_files().items()
        if (match := re.fullmatch(rf"(?i)flats/(.*/)?{IMAGE}", name))
        and [asset.kind for asset in game.find(fold(match["stem"])[:8])] == ["flats"]
        and job.inputs[0].path not in game.data_files()
    ]


def _outranked(layout: Layout) -> set[str]:
    """The mod may hold an unpacked pack. Its pictures lose to the mod's own, and their maps go with them."""
    placed = {lump_name(texture) for texture, _ in placed_textures(layout)}
    found = [match for name in layout.other_files() if (match := _FOUND_BY_NAME.fullmatch(name))]
    losers = {fold(match["stem"])[:8].replace("^", "\\") for match in found if match["hires"]} & placed
    return {match.string for match in found if fold(match["stem"])[:8].replace("^", "\\") in losers}


def install(layout: Layout) -> list[str]:
    return [
        "Do not unzip the pack. Drag it onto GZDoom, or name it after -file when you start GZDoom.",
        "If you load other levels or mods too, put the pack last.",
        "Glow shows only with the hardware renderer.",
    ]


def read(plan: ImportPlan) -> None:
    """In a pack with WADs, `textures/`, `flats/` and TEXTURES are the levels' art, and no replacements."""
    finder = zdoom_reader.PictureFinder(plan)
    has_levels = any(path.lower().endswith(".wad") for path in plan.files)
    finder.bind(r"hirestex|gldefs" if has_levels else r"hirestex|gldefs|textures")
    for match in plan.matches(rf"hires/(?:.*/)?{IMAGE}"):
        finder.add_picture(match.string, "", match["stem"], strength=2)
    folders = "|".join(zdoom_reader.CHANNEL_OF_FOLDER)
    for match in plan.matches(rf"(?:materials/)?(?P<folder>{folders})/auto/{IMAGE}"):
        finder.add_map(match.string, "", match["stem"].replace("^", "\\"), fold(match["folder"]))
    if not has_levels:
        for match in plan.matches(rf"(?P<kind>textures|flats|sprites|graphics|patches)/(?:.*/)?{IMAGE}"):
            finder.add_picture(match.string, fold(match["kind"]).removeprefix("textures"), match["stem"], 0)
    finder.place_maps()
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
        for folder, channel in zdoom_reader.CHANNEL_OF_FOLDER.items()
        if channel is not EMISSIVE
    },
    map_sets=(("normal", "specular"), ("normal", "metallic", "roughness", "occlusion")),
    telltale_paths=r"""/(hires|hires-by-name|brightmaps|materials|filter|flats|patches|sprites|graphics)/
        | /(textures|hirestex|gldefs)(\.[^/\n]*)?$""",
    read=read,
    lay_out=lay_out,
    arrange=arrange,
    install=install,
    last_files=last_files,
)
