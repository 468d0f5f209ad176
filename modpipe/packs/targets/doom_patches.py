"""Walls that are made from a replaced patch. The engine scales no patch, so most are drawn here."""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.games.asset import Asset, Part
from modpipe.games.protocol import Game
from modpipe.images.picture import Format, Picture, Size, check_size
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.jobs import Member
from modpipe.packs.layout import Layout, Placement
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture


class PlacedPatch(Struct, frozen=True):
    """A replacement or one of the game's patches, and the place and size that it is drawn at."""

    art: FileMaterial | Picture
    corner: tuple[int, int]
    size: Size


class ToComposedWall(ToImage, frozen=True):
    """Makes the wall and its brightmap. `material` only lists the files of the layers."""

    canvas: Size
    layers: tuple[PlacedPatch, ...]
    map_format: Format

    def make(self, loader: Loader) -> list[Output | None]:
        from PIL import Image

        from modpipe.images.resize import resize
        from modpipe.images.write import encode

        wall, mask = Image.new("RGBA", self.canvas), Image.new("L", self.canvas)
        glows = []
        for layer in self.layers:
            art = layer.art
            picture = art if isinstance(art, Picture) else art.picture(0, loader)
            glow = None if isinstance(art, Picture) else art.glow(0, loader)
            image = resize(picture, layer.size).image("RGBA")
            wall.alpha_composite(image, layer.corner)
            light = resize(glow.mask, layer.size).image() if glow else Image.new("L", layer.size)
            mask.paste(light, layer.corner, image)
            glows += [glow] if glow else []
        output = Output(encode(self.finished(Picture.of(wall), 0), self.format))
        brightmap = resize(Picture.of(mask), self.sizes[0])
        if not (pixels := brightmap.lit_pixels):
            return [output, None]
        return [output, Output(encode(brightmap, self.map_format), ((glows[0].method, pixels),))]


def fits_as_it_is(layout: Layout, patch: Texture) -> bool:
    """Whether the engine can draw it into its walls, so that none of the game's patches has to ship."""
    mod, stock = layout.mod, patch.asset
    if (
        not (stock and re.fullmatch(r"[\w-]{1,8}", stock.name))
        or patch.has_maps
        or layout.bases.replace(patch.key, MISSION)
    ):
        return False
    if mod.disk.file(mod.folder, stock.origin):  # the mod's own WAD is loaded later, and would win
        return False
    with suppress(BadData):
        if layout.sizes(patch) == [stock.size()]:
            glow = layout.material(patch, MISSION).glow(0, Loader(layout.library.cache))
            return not (glow and glow.pixels)
    return False


def walls_to_compose(
    layout: Layout, replaced: Mapping[str, Texture], fitting: Collection[str]
) -> dict[str, Texture]:
    """By key, the walls of replaced patches that nothing else replaces. Each has its patch's source."""
    game = layout.mod.game
    walls: dict[str, Texture] = {}
    waiting = [texture for key, texture in replaced.items() if key not in fitting]
    while waiting:
        part = waiting.pop()
        name = fold(part.asset.name) if part.asset else ""
        for wall in game.made_with(name) if _patch(game, name) is part.asset else ():
            if not (wall.key in replaced or wall.key in walls or layout.bases.replace(wall.key, MISSION)):
                walls[wall.key] = replace(part, key=wall.key, asset=wall)
                waiting.append(walls[wall.key])
    return walls


def place(layout: Layout, wall: Texture, patches: Mapping[str, Texture], stem: str, map_stem: str) -> None:
    """`patches` has the mod's replacements, by key."""
    try:
        step, stock = _step(layout, wall, patches)
    except BadData as error:
        hint = f"Replace {wall.key} itself too."
        return layout.refuse(wall, f"it is made from a replaced patch, but {error}", hint)
    if not layout.claim(wall, MISSION, stem):
        return None
    if stock:
        message = f"{wall.key} is packed whole to show its replaced patch, with the game's {listed(stock)}."
        layout.note(wall, message, "To ship none of the game's art, replace those patches or the wall too.")
    source, (size,) = wall.picks[0].file.shown, step.sizes
    image = Member(f"{stem}.{step.format}", source, f"replaces {wall.key}, composed", step.format, size)
    its_map = Member(
        f"{map_stem}.{step.map_format}", source, f"emissive map of {wall.key}", step.map_format, size
    )
    layout.add((image, its_map), step)
    layout.composed[wall.key] = wall
    layout.placements[MISSION, wall.key] = [Placement(image.name, None, its_map.name)]
    return None


def _step(layout: Layout, wall: Texture, patches: Mapping[str, Texture]) -> tuple[ToComposedWall, list[str]]:
    """Also returns the names of the game's patches that are in it."""
    assert wall.asset
    parts = [(part, _drawable(layout.mod.game, part, patches)) for part in wall.asset.parts()]
    ours = {asset: patches[asset.key] for _, asset in parts if asset.key in patches}
    ratios = (zip(layout.source_sizes(one)[0], asset.size(), strict=True) for asset, one in ours.items())
    scale = math.ceil(max((new / old for sides in ratios for new, old in sides), default=1))

    def scaled(pair: tuple[int, int]) -> tuple[int, int]:
        return pair[0] * scale, pair[1] * scale

    art: dict[Asset, FileMaterial | Picture] = {}
    for asset in dict.fromkeys(asset for _, asset in parts):
        check_size(*scaled(asset.size()))
        if asset in ours:
            art[asset] = layout.material(ours[asset], MISSION)
        else:
            art[asset] = layout.library.stock(asset, MISSION).pictures()[0]
    layers = tuple(
        PlacedPatch(art[asset], scaled((p.left, p.top)), scaled(asset.size())) for p, asset in parts
    )
    images = [image for one in art.values() if isinstance(one, FileMaterial) for image in one.images]
    canvas, format = scaled(wall.asset.size()), layout.options.format or "png"
    check_size(*canvas)
    size, material = layout.options.fitted(canvas, format), FileMaterial(images, (), None)
    plain = material, (size,), layout.options.look, format, False
    stock = sorted(asset.name for asset in art if asset not in ours)
    return ToComposedWall(*plain, canvas, layers, layout.options.map_format()), stock


def _drawable(game: Game, part: Part, patches: Mapping[str, Texture]) -> Asset:
    asset = _patch(game, fold(part.name))
    if not asset:
        raise BadData(f"its patch {part.name} was not found")
    if part.options or (asset.parts() and asset.key not in patches):
        raise BadData(f"its patch {part.name} is turned, tinted or itself made from patches")
    return asset


def _patch(game: Game, name: str) -> Asset | None:
    """What a wall means by a part of this name."""
    return next(iter(game.find(f"patches/{name}") or game.find(name)), None)
