"""Which picture goes into which file of the sample mods."""

import io
from collections.abc import Iterator

from PIL import Image

from sample_mods.draw import hires, lamps, metal, stone
from sample_mods.draw.game import DOOR_FRAMES, LAVA_FRAMES
from sample_mods.draw.pixels import PALETTE, film_strip, glow_mask, indexed, true_colour
from sample_mods.draw.surface import Surface

_OPTIONS: dict[str, dict[str, object]] = {
    "png": {"optimize": True},
    "tga": {"orientation": -1, "rle": False},  # the only kind that D2X-XL reads
    "dds": {"pixel_format": "DXT1"},
}


def files() -> Iterator[tuple[str, bytes]]:
    folders = {
        "reactor/textures": _reactor(),
        "common": _common(),
        "minimal/textures": {"riveted copper.png": _worn(metal.bolted_panels("96583a", 2, 3, 7), 0.2)},
        "hires/textures": hires.images(),
        "mistakes/textures": _mistakes(),
    }
    for folder, images in folders.items():
        for name, image in images.items():
            yield f"mods/{folder}/{name}", _encode(image, name[-3:])
    swatches = "".join(f"{r:3} {g:3} {b:3}\tEntry {n}\n" for n, (r, g, b) in enumerate(PALETTE))
    yield "mods/reactor/reactor.gpl", f"GIMP Palette\nName: Reactor\nColumns: 16\n#\n{swatches}".encode()
    lamp = _encode(true_colour(lamps.strip_lights(), 32), "png")
    yield "mods/mistakes/textures/half saved.png", lamp[:400]
    yield "mods/mistakes/textures/renamed.tga", lamp


def _encode(image: Image.Image, kind: str) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **_OPTIONS[kind])
    return file.getvalue()


def _worn(surface: Surface, rust: float, size: int = 128) -> Image.Image:
    metal.weather(surface, 300, rust)
    return true_colour(surface, size)


def _reactor() -> dict[str, Image.Image]:
    monitor = lamps.monitor()
    door = [true_colour(metal.door(n / (DOOR_FRAMES - 1))) for n in range(DOOR_FRAMES)]
    return {
        "dented hull plate.png": _worn(metal.hull(), 0.2),
        "rusty panels.tga": _worn(metal.bolted_panels("4f7a72", 2, 2, 8), 0.6),
        "metl031.png": _worn(metal.tread(), 0.25),
        "hazard beam.png": _worn(metal.hazard_wall(), 0.25),
        "coolant pipes.png": _worn(metal.pipes(), 0),
        "floor grate.png": _worn(metal.grate(), 0.4),
        "red sandstone.dds": true_colour(stone.strata("3c241c 80502f bc9060", 9)),
        "crystal veins.png": true_colour(stone.crystal_veins()),
        "gilded panel.png": _worn(metal.ornament(), 0),
        "cage lamp.png": indexed(lamps.cage_lamp()),
        "strip lights.png": indexed(lamps.strip_lights()).convert("RGB"),
        "amber tube.png": true_colour(lamps.strip_lights(1, "c85a10 ffb030 fff4c8")),
        "radar.png": true_colour(monitor),
        "radar_mtl.png": glow_mask(monitor),
        "plasma core.png": true_colour(lamps.core()),
        "blast door#0.png": film_strip(door),
        **{f"lava#{n}.png": indexed(stone.lava(n / LAVA_FRAMES)) for n in range(LAVA_FRAMES)},
        "level03/cage lamp.png": indexed(lamps.cage_lamp(lamps.ALARM)),
        "level03/lava#2.png": indexed(stone.lava(2 / LAVA_FRAMES, heat=0.012)),
    }


def _common() -> dict[str, Image.Image]:
    return {
        "art/cracked tiles.png": true_colour(stone.tiles("2c6a70 5c9c98 c4d4c0")),
        "ice/blue ice.png": true_colour(stone.ice()),
        "ice/frosted plate.png": true_colour(metal.frosted(metal.hull("4c6480"))),
    }


def _mistakes() -> dict[str, Image.Image]:
    plate = _worn(metal.hull(), 0, 32)
    lava, door = stone.lava(0), metal.door(0.5)
    return {
        "plate.png": plate,
        "rusty panels.png": _worn(metal.bolted_panels("4f7a72", 2, 2, 8), 0.6, 32),
        "Hazard Beam.png": _worn(metal.hazard_wall(), 0, 32),
        "cliff.dds": true_colour(stone.rock("303030 808080", 9), 32),
        "cliff.png": true_colour(stone.strata("3c241c 80502f bc9060", 9), 32),
        "grate.png": true_colour(metal.grate(), 32).convert("RGB"),
        "wide pipes.png": true_colour(metal.pipes(), 64).crop((0, 0, 64, 32)),
        "old sketch.png": plate.convert("L"),
        **{f"lava#{n}.png": true_colour(lava, 32) for n in (0, 1, 3)},
        **{f"door#{n}.png": true_colour(door, 16 if n == 2 else 32) for n in range(DOOR_FRAMES)},
    }
