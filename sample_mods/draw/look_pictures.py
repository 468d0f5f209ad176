"""`python -m sample_mods.draw.look_pictures` draws the before and after pictures of the looks."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from modpipe.images import read
from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.materials.looks.bloom import bloom
from modpipe.materials.looks.cartoon import cartoon
from modpipe.materials.looks.shading import shade
from sample_mods.draw import lamps
from sample_mods.draw.fields import disc
from sample_mods.draw.metal import MID_X, MID_Y
from sample_mods.draw.pixels import FIRST_FULLBRIGHT, PALETTE, shading_tables, true_colour

_ROOT = Path(__file__).parents[2]
_TILE, _GAP, _CAPTION = 192, 8, 24


def _art(name: str) -> Picture:
    return read.decode((_ROOT / "sample_mods/mods/reactor/textures" / name).read_bytes(), name)


def _save(look: str, tiles: dict[str, Picture]) -> None:
    sheet = Image.new("RGB", (_GAP + len(tiles) * (_TILE + _GAP), _TILE + _GAP + _CAPTION), "#6b7480")
    for place, (caption, picture) in enumerate(tiles.items()):
        left = _GAP + place * (_TILE + _GAP)
        tile = picture.image("RGBA").resize((_TILE, _TILE), Image.Resampling.BILINEAR)
        sheet.paste(tile, (left, _GAP), tile)
        ImageDraw.Draw(sheet).text((left, _TILE + _GAP + 4), caption, "white", ImageFont.load_default(13))
    (_ROOT / "docs/images").mkdir(exist_ok=True)
    sheet.save(_ROOT / f"docs/images/look-{look}.png", optimize=True)


def _bloom() -> dict[str, Picture]:
    radar, glow = _art("radar.png"), _art("radar_mtl.png")
    return {
        "before": radar,
        "emissive map": glow,
        "bloom": bloom(radar, glow),
        "strength 0.8, spread 1": bloom(radar, glow, strength=0.8, spread=1),
    }


def _shade() -> dict[str, Picture]:
    shades = tuple(shading_tables(range(FIRST_FULLBRIGHT)))
    palette = Palette("reactor", PALETTE.tobytes(), frozenset(range(FIRST_FULLBRIGHT, 256)), shades)
    lamp = _art("strip lights.png")
    return {
        "before": lamp,
        "light 18": shade(lamp, palette, 18),
        "light 8": shade(lamp, palette, 8),
        "light 8.5, interpolated": shade(lamp, palette, 8.5, interpolate=True),
    }


def _cartoon() -> dict[str, Picture]:
    wall, orb = _art("hazard beam.png"), lamps.core()
    orb.hole = np.asarray(disc(MID_X, MID_Y, 0.372) < 0)
    sprite = Picture.of(true_colour(orb))
    return {
        "texture, before": wall,
        "texture, cartoon": cartoon(wall),
        "sprite, before": sprite,
        "sprite, cartoon": cartoon(sprite, sprite=True),
    }


if __name__ == "__main__":
    for look, tiles in (("bloom", _bloom()), ("shade", _shade()), ("cartoon", _cartoon())):
        _save(look, tiles)
