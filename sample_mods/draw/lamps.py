"""Things that are switched on."""

import numpy as np

from sample_mods.draw.fields import Field, X, Y, around, box, disc, dome, inside, noise, ramp
from sample_mods.draw.metal import DARK_STEEL, MID_X, MID_Y, SOOT, STEEL, bolted_panels, rivets, weather
from sample_mods.draw.stone import FIRE
from sample_mods.draw.surface import Surface, gradient

COLD = "1478c8 3cc0f4 a0ecff f4ffff"
ALARM = "5a0a04 b41e06 d83c08 ffa21e"
_RADIUS, _TURN = np.hypot(MID_X, MID_Y), np.arctan2(MID_Y, MID_X) / (2 * np.pi)


def _housing(window: Field, colour: str, seed: int) -> Surface:
    """A plate with a raised rim around a dark well."""
    surface = bolted_panels(colour, 1, 1, seed)
    surface.emboss(window + 0.05, 0.018)
    surface.paint(inside(window + 0.05), STEEL)
    surface.emboss(window + 0.012, -0.024)
    weather(surface, seed)
    surface.paint(inside(window), SOOT, gloss=0)
    return surface


def cage_lamp(stops: str = FIRE, caged: bool = True) -> Surface:
    glass = disc(MID_X, MID_Y, 0.33)
    surface = _housing(glass, DARK_STEEL, 200)
    ribs = 0.04 * np.cos(_RADIUS * 150)
    surface.shine(inside(glass - 0.012), gradient(1.12 - 2.1 * _RADIUS + ribs, stops))
    if caged:
        spokes = np.minimum(0.014 - abs(around(_TURN, 1 / 16, 8)) * 2 * np.pi * _RADIUS, _RADIUS - 0.17)
        cage = np.minimum(np.maximum(spokes, 0.015 - abs(_RADIUS - 0.17)), glass + 0.02)
        surface.paint(inside(cage), "22242a", gloss=0.6)
        surface.height += dome(cage, 0.015)
    return surface


def strip_lights(count: int = 3, stops: str = COLD) -> Surface:
    window = box(MID_X, MID_Y, 0.35, 0.35, 0.03)
    surface = _housing(window, "4d5560", 210)
    dy = MID_Y - np.clip(np.round(MID_Y / 0.22), -(count // 2), count // 2) * 0.22
    tube, cap = box(MID_X, dy, 0.28, 0.052, 0.02), box(abs(MID_X) - 0.295, dy, 0.035, 0.068)
    surface.shine(inside(tube), gradient(1.1 - (dy / 0.055) ** 2 - 4 * MID_X**2, stops))
    surface.paint(inside(cap), "5c636c", gloss=1)
    surface.emboss(cap, 0.02, 0.02)
    return surface


def monitor(stops: str = "04241a 0e8048 48f090 e0ffe8") -> Surface:
    """A radar sweep and a bar chart above a row of buttons."""
    screen = box(MID_X, around(Y, 0.41), 0.36, 0.26, 0.05)
    surface = _housing(screen, "474c56", 220)
    dx, dy = around(X, 0.37), around(Y, 0.41)
    radius, turn = np.hypot(dx, dy), (np.arctan2(dy, dx) / (2 * np.pi) + 0.12) % 1
    lines = np.minimum(abs(around(radius, 0.19, 16)), np.minimum(abs(dx), abs(dy)))
    trace = inside(0.195 - radius) * (0.42 * ramp(lines, 0.007, 0.002) + 0.62 * turn**7)
    trace += sum(inside(disc(dx - x, dy - y, 0.013)) for x, y in ((0.09, -0.12), (-0.1, 0.05), (0.04, 0.1)))
    lengths = 0.05 + 0.14 * np.random.RandomState(221).random_sample(16)[(Y * 16).astype(int)]
    bars = np.minimum(np.minimum(X - 0.62, 0.62 + lengths - X), 0.016 - abs(around(Y, 1 / 32, 16)))
    trace += 0.68 * inside(bars) * (Y > 0.25) * (Y < 0.5625)
    picture = (0.03 + 0.1 * ramp(screen, 0, 0.15) + trace) * (1 + 0.12 * np.cos(Y * 128 * np.pi + 1.6))
    surface.shine(inside(screen - 0.008), gradient(picture, stops))
    for place, colour in enumerate(("ff4830", "ffc030", "48f090", "", "")):
        button = box(around(X, 0.24 + 0.13 * place), around(Y, 0.835), 0.045, 0.036)
        surface.paint(inside(button + 0.01), SOOT)
        surface.paint(inside(button), "858c94")
        surface.emboss(button, 0.012)
        if colour:
            surface.shine(inside(button - 0.008), colour)
    return surface


def core(phase: float = 0.0, stops: str = "3c1490 8c3cf0 e0a0ff ffffff") -> Surface:
    """Plasma behind a bolted porthole. It turns by a third of a circle as `phase` goes from 0 to 1."""
    glass = disc(MID_X, MID_Y, 0.29)
    surface = _housing(glass + 0.09, DARK_STEEL, 230)
    ring = np.minimum(-glass, glass + 0.082)
    surface.paint(inside(ring), "8a7448", gloss=1)
    surface.emboss(np.minimum(ring, abs(around(_TURN, 0, 8)) * 2 - 0.002), 0.02)
    rivets(surface, around(_TURN, 1 / 16, 8) * 2 * np.pi * _RADIUS, _RADIUS - 0.33, 0.016)
    swirl = np.cos(2 * np.pi * (3 * _TURN + 6 * _RADIUS - phase) + 0.6 * noise(231, 6))
    plasma = 1.15 - 3.2 * _RADIUS + 0.24 * swirl * ramp(_RADIUS, 0, 0.12)
    surface.shine(inside(glass - 0.006), gradient(plasma, stops))
    return surface
