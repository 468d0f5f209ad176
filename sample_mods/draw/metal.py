"""Plates, pipes, grates and doors."""

import numpy as np

from sample_mods.draw.fields import SIZE, Field, X, Y, around, blur, box, disc, dome, inside, noise, ramp
from sample_mods.draw.surface import Surface, gradient

MID_X, MID_Y = around(X, 0.5), around(Y, 0.5)
STEEL, DARK_STEEL, SOOT = "6f7c8a", "3b434e", "14161b"


def sheet(colour: str, seed: int) -> Surface:
    """Brushed metal."""
    surface = Surface(colour, gloss=0.75)
    surface.tint(0.05 * noise(seed, 2) + 0.025 * noise(seed + 1, 50, stretch=14).T)
    return surface


def rivets(surface: Surface, dx: Field, dy: Field, radius: float = 0.02) -> Field:
    heads = disc(dx, dy, radius)
    surface.tint(-0.4 * ramp(heads, -0.014, 0))
    surface.paint(inside(heads), "a2a9b0", gloss=1.2)
    surface.height += 0.8 * dome(heads, radius)
    return inside(heads)


def weather(surface: Surface, seed: int, rust: float = 0.0) -> None:
    """Scuffed edges, scratches and grime, with rust that starts in the joints and runs down."""
    relief = surface.height - blur(surface.height, 0.008)
    surface.paint(0.5 * ramp(relief * (1 + 0.6 * noise(seed, 12)), 0.001, 0.005), "c4c9cc")
    scratches = ramp(noise(seed + 1, 60, stretch=9), 2.2, 3.2)
    surface.tint(0.35 * scratches.T - 0.07 * ramp(noise(seed + 2, 14, stretch=8), 0, 2))
    if rust:
        joints = blur(ramp(-relief, 0, 0.003), 0.014)
        damp = 3.2 * joints + 0.62 * noise(seed + 3, 2.5, 1.45) + 2.4 * rust - 2
        patches = ramp(damp, -0.15, 0.7)
        runs = np.max([np.roll(patches, s, 0) * (1 - s / 48) for s in range(0, 48, 3)], axis=0)
        surface.paint(0.55 * runs * ramp(noise(seed + 4, 22, stretch=12), -0.8, 1.4), "6b4226")
        flakes = noise(seed + 5, 14, 2.5)
        surface.paint(0.92 * patches, gradient(0.5 + 0.17 * flakes, "2e1a12 66341c 9a5526 c07c3c"), gloss=0)
        surface.height += patches * (0.0006 * flakes - 0.0015)


def bolted_panels(colour: str, across: int, down: int, seed: int) -> Surface:
    surface = sheet(colour, seed)
    dx, dy = around(X, 0.5 / across, across), around(Y, 0.5 / down, down)
    panel = box(dx, dy, 0.5 / across - 0.005, 0.5 / down - 0.005, 0.02)
    surface.emboss(panel, 0.018, 0.02)
    surface.tint(-0.22 * dy * down)
    surface.paint(inside(-panel), SOOT)
    rivets(surface, abs(dx) - 0.5 / across + 0.062, abs(dy) - 0.5 / down + 0.062)
    return surface


def hull(colour: str = STEEL) -> Surface:
    """A long plate with a stripe and a louvre, above two hatches."""
    surface = sheet(colour, 10)
    top, low_x, low_y = around(Y, 0.22), around(X, 0.25, 2), around(Y, 0.72)
    plates = np.maximum(box(MID_X, top, 0.494, 0.214, 0.02), box(low_x, low_y, 0.244, 0.274, 0.02))
    surface.emboss(plates, 0.018, 0.02)
    surface.tint(-0.5 * np.where(Y < 0.44, top, 0.6 * low_y))
    stripe = inside(0.05 - abs(top)) * inside(plates - 0.02) * ramp(noise(11, 9, 2.4), -1.7, -1.4)
    surface.paint(stripe * inside(abs(X - 0.66) - 0.2), "d9782a", gloss=0.2)
    slots = box(around(X, 0.66), around(Y, 0.22, 16), 0.17, 0.019, 0.018)
    slots = np.minimum(slots, 0.093 - abs(top))
    hatches = box(low_x, low_y, 0.135, 0.165, 0.05)
    surface.emboss(np.maximum(slots, hatches), -0.013)
    surface.tint(-0.2 * inside(hatches))
    surface.paint(np.maximum(inside(-plates), inside(slots - 0.005)), SOOT, gloss=0)
    rivets(surface, around(X, 1 / 12, 6), abs(top) - 0.155, 0.017)
    rivets(surface, abs(low_x) - 0.182, abs(low_y) - 0.21)
    surface.height += 0.0016 * noise(12, 4, 0.6)
    return surface


def frosted(surface: Surface) -> Surface:
    cold = 140 * (blur(surface.height, 0.03) - blur(surface.height, 0.012)) + 0.25 * noise(20, 2, 1.2)
    crystals = noise(21, 40)
    frost = ramp(cold + 0.07 * crystals + 0.7 * ramp(Y, 0.7, 1), -0.25, 0.9)
    surface.paint(0.85 * frost, gradient(0.55 + 0.13 * crystals, "8db4d6 cde4f4 ffffff"), gloss=0.3)
    surface.height += frost * (0.004 + 0.0002 * crystals)
    lengths = 0.04 + 0.26 * np.random.RandomState(22).random_sample(14)[(X * 14).astype(int)] ** 2
    dx = around(X, 1 / 28, 14)
    icicles = np.minimum(0.03 * (1 - (Y - 0.45) / lengths) - abs(dx), Y - 0.43)
    surface.paint(inside(icicles), gradient(0.6 - 18 * dx, "5c9cd0 b4dcf4 ffffff"), gloss=1)
    surface.height = np.where(icicles > 0, 0.026 + 0.4 * dome(icicles, 0.03), surface.height)
    return surface


def tread(colour: str = "5f6468") -> Surface:
    surface = bolted_panels(colour, 1, 1, 30)
    surface.emboss(box(MID_X, MID_Y, 0.41, 0.41, 0.03), -0.008, 0.01)
    for shift, lean in ((0.0, 1), (1 / 12, -1)):
        dx, dy = around(X, shift, 6), around(Y, shift, 6)
        along, across = (dx + lean * dy) * 0.707, (dx - lean * dy) * 0.707
        lug = 0.021 * (1 - (along / 0.066) ** 2) - abs(across)
        lug = np.where(np.maximum(abs(MID_X - dx), abs(MID_Y - dy)) > 0.35, -1, lug)
        surface.emboss(lug, 0.012)
        surface.tint(0.2 * inside(lug))
    return surface


def hazard_paint(surface: Surface, where: Field, slant: Field) -> None:
    where = where * ramp(noise(40, 7, 2.6), -1.65, -1.4)
    surface.paint(where, "1e1e22", gloss=0.3)
    surface.paint(where * inside(0.0625 - abs(around(slant, 0, 4))), "e8b020")


def hazard_wall() -> Surface:
    surface = bolted_panels("4d5560", 2, 1, 41)
    beam = 0.25 - abs(MID_Y)
    surface.height = np.maximum(surface.height, 0.04 * np.clip(beam / 0.03, 0, 1))
    surface.paint(inside(beam), STEEL)
    surface.emboss(beam - 0.095, -0.006, 0.008)
    hazard_paint(surface, inside(beam - 0.1), X + Y)
    rivets(surface, around(X, 1 / 16, 8), abs(MID_Y) - 0.19, 0.016)
    return surface


def pipes(colours: tuple[str, str, str] = ("b8683a", "3f8088", "8b949c")) -> Surface:
    surface = sheet("272c34", 50)
    surface.emboss(0.022 - abs(around(Y, 0, 16)), 0.008)
    for centre, radius, joint, colour in zip(
        (0.16, 0.52, 0.86), (0.105, 0.16, 0.075), (0.25, 0.66, 0.4), colours, strict=True
    ):
        dx, dy = around(X, centre), around(Y, joint)
        pipe, collar = radius - abs(dx), box(dx, dy, radius + 0.022, 0.075)
        surface.paint(inside(pipe), sheet(colour, 51).colour.transpose(1, 0, 2))
        surface.height = np.where(pipe > 0, 0.02 + 0.6 * dome(pipe, radius), surface.height)
        surface.tint(inside(pipe) * 0.6 * np.exp(-((dx / radius + 0.42) ** 2) * 30))
        surface.paint(inside(collar), "7d838a")
        surface.emboss(np.minimum(collar, abs(dy) - 0.002), 0.016)
        rivets(surface, np.where(collar > 0.012, around(dx, 0, 11), 1), abs(dy) - 0.038, 0.015)
    return surface


def grate(colour: str = "77808a") -> Surface:
    surface = bolted_panels(colour, 1, 1, 60)
    window = box(MID_X, MID_Y, 0.39, 0.39, 0.06)
    bars = [0.03 - abs(around(slant, 0, 4)) for slant in (X + Y, X - Y)]
    surface.emboss(window, -0.022)
    surface.height += inside(window) * 0.6 * np.maximum(dome(bars[0], 0.03), 0.7 * dome(bars[1], 0.03))
    surface.hole = (window > 0.014) & (np.maximum(*bars) < 0)
    return surface


def door_leaves(colour: str) -> tuple[Surface, Field]:
    """A shut door, and each point's signed distance from the toothed joint between its two leaves."""
    surface = sheet(colour, 70)
    joint = MID_X + 0.06 * np.clip((0.16 - abs(MID_Y)) / 0.05, -1, 1)
    surface.emboss(abs(joint) - 0.004, 0.02, 0.018)
    hazard_paint(surface, inside(abs(joint) - 0.02) * inside(0.11 - abs(joint)), 2 * Y + 2 * abs(MID_X))
    recess = box(abs(MID_X) - 0.3, abs(MID_Y) - 0.24, 0.075, 0.13, 0.03)
    surface.emboss(recess, -0.014)
    surface.tint(-0.3 * inside(recess))
    surface.emboss(np.minimum(recess - 0.02, 0.014 - abs(around(Y, 0, 20))), 0.006, 0.01)
    rivets(surface, abs(MID_X) - 0.3, abs(MID_Y) - 0.045)
    surface.paint(inside(0.005 - abs(joint)), SOOT)
    return surface, joint


def door(opened: float, colour: str = "5b7286", worn: bool = True) -> Surface:
    """The leaves slide apart behind their frame as `opened` goes from 0 to 1."""
    leaves, joint = door_leaves(colour)
    surface = sheet(DARK_STEEL, 71)
    opening = box(MID_X, MID_Y, 0.43, 0.43, 0.08)
    surface.emboss(-opening, 0.02, 0.02)
    surface.height += 0.025
    rivets(surface, abs(MID_X) - 0.455, abs(MID_Y) - 0.455)
    if worn:
        weather(leaves, 72, rust=0.25)
        weather(surface, 73)
    surface.hole, surface.keyed = opening > 0, True
    for side in (-1, 1):
        slide = side * round(opened * 0.42 * SIZE)
        leaf = np.roll((side * joint >= 0) & (abs(MID_X + slide / SIZE) < 0.5), slide, 1) & (opening > 0)
        surface.colour[leaf] = np.roll(leaves.colour, slide, 1)[leaf]
        surface.height[leaf] = np.roll(leaves.height, slide, 1)[leaf]
        surface.hole &= ~leaf
    return surface


def ornament() -> Surface:
    """Gold and enamel, for the secret level."""
    surface = bolted_panels("c2953c", 1, 1, 80)
    rings = abs(MID_X) + abs(MID_Y)
    enamel = np.minimum(box(MID_X, MID_Y, 0.385, 0.385), 0.045 - abs(around(rings, 0.25, 6)))
    enamel = np.minimum(enamel, rings - 0.15)
    surface.emboss(enamel, -0.012)
    surface.paint(inside(enamel - 0.012), gradient(0.5 + 0.16 * noise(81, 6), "0c2445 17557a 2c93a0"))
    gem = 0.115 - rings
    surface.emboss(gem, 0.04, 0.06)
    surface.paint(inside(gem), "c22445", gloss=1.4)
    return surface
