"""Emissive maps of a game's own images."""

from modpipe.games.protocol import Asset
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import Glow, Recipe, find_glows
from modpipe.project.palettes import Palettes


def stock_glows(palettes: Palettes, asset: Asset, level: str | None) -> list[tuple[Picture, Glow | None]]:
    """Each frame of a game's own image with its glow. Raises `BadData`."""
    frames, palette = palettes.pictures(asset, level), palettes.of(asset, level)
    recipe = Recipe(
        (palette,) if palette else (), palettes.fullbright, light=palettes.game.light(asset, level)
    )
    return list(zip(frames, find_glows(frames, recipe), strict=True))
