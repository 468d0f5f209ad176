"""Rock, tiles, ice and lava."""

import numpy as np

from sample_mods.draw.fields import X, Y, around, box, cells, inside, noise, ramp
from sample_mods.draw.surface import Surface, gradient

FIRE = "5a0a04 b41e06 f05a0a ffa21e ffe27a fffbe0"


def rock(stops: str, seed: int, across: int = 4, down: int = 5) -> Surface:
    """Tilted slabs with chipped faces."""
    joint, tone, tilt = cells(seed, across, down)
    _, chip_tone, chip_tilt = cells(seed + 2, 11, 13, 0.006)
    grain = noise(seed + 4, 7, 1.5)
    surface = Surface(gradient(0.22 + 0.42 * tone + 0.14 * chip_tone + 0.07 * grain, stops), gloss=0.18)
    surface.height = ramp(joint, -0.012, 0.045) * (0.03 + 0.3 * tilt + 0.2 * chip_tilt) + 0.0008 * grain
    surface.tint(-0.65 * ramp(joint, 0.012, 0))
    return surface


def strata(stops: str, seed: int) -> Surface:
    surface = rock(stops, seed, 2, 7)
    layers = noise(seed + 6, 10, 1.0, stretch=7).T
    surface.tint(0.08 * layers)
    surface.height += 0.001 * layers
    return surface


def crystal_veins() -> Surface:
    surface = rock("1c1826 37304a 5b5270", 100)
    joint, _, _ = cells(100, 4, 5)
    vein = 0.009 + 0.008 * noise(105, 3, 0.8) - joint
    surface.shine(inside(vein), gradient(vein / 0.022, "14c896 4cffc0 e0fff0"))
    return surface


def tiles(stops: str, count: int = 4, cracked: bool = True) -> Surface:
    chance = np.random.RandomState(110).random_sample((count, count))
    tone = chance[(Y * count).astype(int), (X * count).astype(int)]
    dx, dy = around(X, 0.5 / count, count), around(Y, 0.5 / count, count)
    tile = box(dx, dy, 0.5 / count - 0.007, 0.5 / count - 0.007, 0.016)
    surface = Surface(gradient(0.15 + 0.7 * tone + 0.06 * noise(111, 6) - 0.7 * (dx + dy), stops), gloss=0.7)
    if cracked:
        joint, shard, _ = cells(112, 5, 5, 0.005)
        tile = np.minimum(tile, np.where((shard > 0.8) & (tone < 0.35), -0.01, 1))
        crack = ramp(joint, 0.006, 0.001) * (tone < 0.6)
        surface.tint(-0.55 * crack)
        surface.height -= 0.004 * crack
    surface.emboss(tile, 0.012, 0.016)
    surface.paint(inside(-tile), gradient(0.5 + 0.2 * noise(113, 30), "38342c 6e6656"), gloss=0)
    return surface


def ice() -> Surface:
    joint, tone, tilt = cells(120, 3, 4, 0.003)
    deep_joint, deep_tone, _ = cells(122, 7, 6, 0.004)
    depth = 0.16 + 0.24 * tone + 0.14 * deep_tone + 0.05 * noise(124, 4) + 0.9 * tilt
    depth += 0.34 * np.exp(-joint / 0.028) + 0.16 * np.exp(-deep_joint / 0.006)
    surface = Surface(gradient(depth, "0b2a5c 1a5c9c 4aa2d4 a6e0f4 f4fdff"), gloss=0.9)
    surface.height = ramp(joint, -0.008, 0.022) * (0.012 + 0.12 * tilt) + 0.0004 * noise(125, 8)
    surface.paint(0.7 * ramp(noise(126, 45), 2.2, 3), "ffffff")
    return surface


def lava(phase: float, heat: float = 0.0) -> Surface:
    """Crust on a molten sea. The swell repeats as `phase` goes from 0 to 1."""
    joint, _, _ = cells(130, 4, 4, 0.014)
    angle = 2 * np.pi * phase
    swell = np.cos(angle) * noise(135, 4) + np.sin(angle) * noise(136, 4)
    melt = 0.024 + heat + 0.011 * noise(137, 2, 0.8) + 0.004 * swell - joint
    surface = rock("161214 2c2426 4a3c3a", 130, 4, 4)
    surface.height *= ramp(-melt, 0, 0.025)
    surface.paint(0.7 * ramp(melt, -0.03, 0), "5a140a")
    embers = ramp(cells(138, 10, 10)[0], 0.005, 0.001) * ramp(melt, -0.06, -0.01)
    surface.shine(
        np.maximum(inside(melt), embers), gradient(0.24 + 13 * np.maximum(melt, 0) + 0.07 * swell, FIRE)
    )
    return surface
