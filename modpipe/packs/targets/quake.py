"""Quake engines: `textures/` and `textures/<map>/`, with each glow image beside its texture."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Literal

from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.images.names import file_stem, texture_name
from modpipe.images.picture import ABOVE_HALF, ABOVE_ZERO, Picture
from modpipe.images.read import decode
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.frames import Style, add_frames, place
from modpipe.packs.import_plan import IMAGE, ImportPlan, Transfer
from modpipe.packs.layout import Layout
from modpipe.packs.targets import Target, quake_skybox
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.resolution.texture import Texture

Surface = Literal["wall", "fence", "liquid"]

_READERS = {
    "tga": "QuakeSpasm, Ironwail, DarkPlaces and FTE",
    "png": "Ironwail, DarkPlaces and FTE",
    "dds": "FTE",
}
_LAYERS = ("_glow", "_luma", "_norm", "_gloss", "_bump")
_UNUSED_SUFFIXES = ("_pants", "_shirt", "_reflect", "_blend")
_MAP_NAME = re.compile(rf"(.+)({'|'.join(_LAYERS + _UNUSED_SUFFIXES)})", re.IGNORECASE)
_FOR_ALL_MAPS = ("", "exmy", "bmodels")  # the last two are ezQuake's


class ToQuakeImage(ToImage, frozen=True):
    """A still that all engines draw alike.

    They add the glow image to the lit texture, so pixels that glow in their own colour are taken out of it.
    Liquids are not lit, and some engines read no glow for them, so their painted glow is added here.
    """

    surface: Surface

    def make(self, loader: Loader) -> list[Output | None]:
        from PIL import ImageChops

        from modpipe.images.resize import resize
        from modpipe.images.write import encode

        source, size = self.material.picture(0, loader), self.sizes[0]
        warning = _SOLID if self.surface != "fence" and source.alpha() else None
        picture = self.finished(Picture.of(source.image("RGB")) if warning else source, 0)
        glow = self.material.glow(0, loader)
        if glow and glow.pixels and bool(glow.colours) == (self.surface == "liquid"):
            light = resize(glow.map("colour", lambda: source), size).image("RGB")
            combine = ImageChops.add if glow.colours else ImageChops.subtract
            image = combine(picture.image("RGB"), light)
        else:
            image = picture.image("RGB")
        if picture.alpha():  # engines differ on how much alpha makes a hole
            image.putalpha(picture.image("RGBA").getchannel("A").point(ABOVE_HALF))
        return [Output(encode(Picture.of(image), self.format, bc7=self.bc7), warning=warning)]


_SOLID = (
    "has see-through pixels, which are packed as solid: Quake opens them only in textures named like {fence",
    "Make the picture opaque, or use a texture whose name starts with {.",
)


def lay_out(layout: Layout) -> None:
    if (format := layout.options.format or "tga") != "tga":
        message = f"Textures in {format} are found by {_READERS[format]}, but not by QuakeSpasm."
        layout.report("pack-note", None, message, "Leave out --format: every engine reads tga.")
    for level, texture in layout.textures():
        name = fold(layout.name(texture))
        namesakes = layout.mod.game.find(name)
        if namesakes and all(asset.kind != "textures" for asset in namesakes):
            hint = "Remove its line or file, and ship the picture in gfx/."
            layout.refuse(texture, "it is a menu or status bar picture, not a level's texture", hint)
            continue
        if name.startswith("sky"):
            skybox = _stem(layout, level, name).removeprefix("textures/")
            users = dict(_spellings(layout, level, texture))
            quake_skybox.add_skybox(layout, texture, level, skybox, users)
            style = Style()
        else:
            surface: Surface = "liquid" if name[0] == "*" else "fence" if name[0] == "{" else "wall"
            style = Style(adapt=partial(_adapted, surface))
        _place(layout, level, texture, style)


def _adapted(surface: Surface, plain: ToImage, material: FileMaterial) -> ToQuakeImage | None:
    header = material.images[0].file.info.header
    if not material.recipe and not (header and header.alpha):
        return None
    return ToQuakeImage(material, plain.sizes, plain.look, plain.format, plain.bc7, surface)


def _place(layout: Layout, level: str, texture: Texture, style: Style) -> None:
    """On Linux, QuakeSpasm and Ironwail want a name as the map spells it, and DarkPlaces in lower case.

    Windows cannot unzip two names that differ only in case. So a map with a spelling of its own gets a copy
    in its folder, and the copy for DarkPlaces has another format.
    """
    by_level = dict(_spellings(layout, level, texture))
    votes = Counter(spelling for spellings in by_level.values() for spelling in spellings)
    votes = votes or Counter([_typed(layout, texture)])
    lower = fold(layout.name(texture))
    usual = lower if lower in votes else votes.most_common(1)[0][0]
    if not place(layout, texture, level, _stem(layout, level, usual), style):
        return
    if usual != lower and layout.options.format != "dds":
        other = replace(style, format="png" if layout.options.format == "tga" else "tga")
        add_frames(layout, texture, level, _stem(layout, level, lower), other)
    for user, spellings in by_level.items():
        others = sorted(set(spellings) - {usual})
        if others and level == MISSION:
            add_frames(layout, texture, level, _stem(layout, user, others.pop(0)), style)
        if others:
            message = f"On Linux, {user} will not show {texture.key} where it is spelled {listed(others)}."
            layout.note(texture, message, "Spell the name in one way throughout the map.")


def _spellings(layout: Layout, level: str, texture: Texture) -> Iterator[tuple[str, list[str]]]:
    """For each map that gets this file, the ways in which it spells the texture."""
    for user, spellings in layout.mod.game.spellings(texture.key).items():
        if user == level or (level == MISSION and not layout.differs(texture.key, user)):
            yield user, list(spellings)


def _typed(layout: Layout, texture: Texture) -> str:
    """The best guess at the spelling of a name that no known map has."""
    name, stem = layout.name(texture), texture_name(texture.picks[0].file.stem)
    return stem if not texture.asset and fold(stem) == name else name


def _stem(layout: Layout, level: str, name: str) -> str:
    folder = "" if level == MISSION else f"{_map_name(layout.mod, level)}/"
    return f"textures/{folder}{name.replace('*', '#')}"


def _map_name(mod: Mod, level: str) -> str:
    """As the map's file spells it or, for a map that is not here, as the mod's folder does."""
    if known := mod.game.levels.get(level):
        return known.spelling or level
    return os.path.basename(mod.disk.folder(mod.folder, "textures", level) or level)


def install(layout: Layout) -> list[str]:
    commands = " or ".join(f"`sky {name}`" for name in quake_skybox.skybox_names(layout))
    sky = f"If a level keeps its old sky in QuakeSpasm or Ironwail, type {commands} in the console."
    return [
        "Unzip the pack into Quake's id1 folder, or into the folder of the mod that you play.",
        f"It is for {_READERS[layout.options.format or 'tga']}.",
        *[sky] * bool(commands),
    ]


def read(plan: ImportPlan) -> None:
    """A pack may have folders for several games, such as `id1` and `rogue`. The `edition` wins."""
    for match in plan.matches(rf"(?P<top>textures|override)/(?:(?P<map>[^/]+)/)?{IMAGE}"):
        name, suffix = re.sub("^#", "*", match["stem"]), ""
        if (parts := _MAP_NAME.fullmatch(name)) and not plan.game.find(fold(name)):
            name, suffix = parts[1], parts[2].lower()
        if suffix in _UNUSED_SUFFIXES:
            plan.leave(match.string, "modpipe has no such map")
            continue
        folder = "" if fold(match["map"] or "") in _FOR_ALL_MAPS else f"{fold(match['map'])}/"
        is_wanted = f"/{plan.edition or 'id1'}/" in fold(f"/{match['root']}")
        is_usual = fold(match["top"]) == "textures" and bool(folder or not match["map"])
        plan.add_image(match.string, f"textures/{folder}{file_stem(name)}{suffix}", 2 * is_wanted + is_usual)
    quake_skybox.skip_skyboxes(plan)
    _drop_respelled_copies(plan)
    for path, glow in list(plan.transfers.items()):
        base = plan.transfers.get(path.removesuffix("_glow")) if path.endswith("_glow") else None
        if base and all(one.sources[0].lower().endswith(".tga") for one in (base, glow)):
            del plan.transfers[path]
            both = Transfer([*base.sources, *glow.sources], partial(_with_glow, base, glow))
            plan.transfers[path.removesuffix("_glow")] = both


def _drop_respelled_copies(plan: ImportPlan) -> None:
    """A map's texture that differs from the common one only in the letter case of its name adds nothing."""

    def sources(stem: str) -> dict[str, str]:
        paths = {suffix: stem + suffix for suffix in ("", *_LAYERS)}
        return {
            suffix: plan.transfers[path].sources[0]
            for suffix, path in paths.items()
            if path in plan.transfers
        }

    for path in [path for path in plan.transfers if path.count("/") > 1]:
        own, common = sources(path), sources(f"textures/{posixpath.basename(path)}")
        if "" in own and own.keys() == common.keys() and not _MAP_NAME.fullmatch(path):
            is_respelled = posixpath.basename(own[""]) != posixpath.basename(common[""])
            with suppress(BadData):
                if is_respelled and all(
                    plan.files[own[one]].read() == plan.files[common[one]].read() for one in own
                ):
                    for suffix in own:
                        del plan.transfers[path + suffix]


def _with_glow(base: Transfer, glow: Transfer) -> Mapping[str, bytes]:
    """A texture that is black wherever it glows gets those colours back, and a mask."""
    from PIL import ImageChops

    from modpipe.images import png
    from modpipe.materials.emissive.masks import brightest_channel

    files = {**base.make(), **glow.make()}
    picture, light = (decode(data, name) for name, data in files.items())
    mask = brightest_channel(colours := light.image("RGB")).point(ABOVE_ZERO)
    if picture.size != light.size or not mask.getbbox():
        return files
    if ImageChops.darker(brightest_channel(whole := picture.image("RGB")), mask).getbbox():
        return files
    whole = ImageChops.add(whole, colours)
    if picture.alpha():
        whole.putalpha(picture.image("RGBA").getchannel("A"))
    stem = next(iter(files)).rpartition(".")[0]
    return {f"{stem}.png": png.encode(Picture.of(whole)), f"{stem}_mtl.png": png.encode(Picture.of(mask))}


TARGET = Target(
    name="quake",
    game="quake",
    default_format="tga",
    plain_tga=True,
    has_frames=False,
    map_encoding="colour",
    map_paths={"normal": "{}_norm", "specular": "{}_gloss", "height": "{}_bump"},
    height_in_normal=True,
    telltale_paths=r"\.bsp$ | /id1/ | /progs\.dat$ | /textures/(.*/)?[\#+{]",
    read=read,
    lay_out=lay_out,
    install=install,
)
