"""The methods of making an emissive map, in their order of precedence."""

import hashlib
from collections.abc import Callable, Sequence

from msgspec import Struct

from modpipe.games.protocol import Landmarks, Light
from modpipe.images import png
from modpipe.images.channels import Encoding
from modpipe.images.palette import Palette, parse_entries
from modpipe.images.picture import Picture, Rect
from modpipe.materials.emissive import masks
from modpipe.materials.repaints.comparison import Comparison
from modpipe.project.palettes import Palettes
from modpipe.project.settings import GlowRule, Threshold
from modpipe.resolution.manifest import Method


class Glow(Struct, frozen=True):
    """What a method found for one frame. The mask may be all black."""

    method: Method
    mask: Picture
    colours: Picture | None = None  # where they are not the picture's own
    ambiguous: tuple[str, ...] = ()  # colours, as #rrggbb, that are both fullbright and plain

    @property
    def pixels(self) -> int:
        return self.mask.lit_pixels

    def map(self, encoding: Encoding, picture: Callable[[], Picture]) -> Picture:
        """The frame's `picture` is asked for only if its colours are needed."""
        return self.mask if encoding == "mask" else self.colours or masks.lit_colours(picture(), self.mask)

    def within(self, picture: Picture) -> "Glow":
        """Without the part that lies in the picture's holes."""
        mask = masks.fit_mask(self.mask, picture)
        return Glow(self.method, mask, self.colours and masks.lit_colours(self.colours, mask), self.ambiguous)


GlowSummary = tuple[Method | None, int]  # the method, and how many pixels glow


def summary_of(glow: Glow | None) -> GlowSummary:
    return (glow.method, glow.pixels) if glow else (None, 0)


class Authored(Struct, frozen=True):
    """A map that lies beside its image. `exported` means that `export` wrote it and nobody edited it."""

    glow: Glow
    exported: bool

    def frame(self, rect: Rect | None) -> "Authored":
        """The part that belongs to one frame of a film strip."""
        mask, colours = self.glow.mask, self.glow.colours
        return Authored(Glow("authored", mask.frame(rect), colours and colours.frame(rect)), self.exported)


class Recipe(Struct, frozen=True):
    """What decides a texture's maps, apart from its own files and how they compare with the stock."""

    palettes: tuple[Palette, ...]
    # Where no palette is declared, these entries glow in art whose own palette has the landmarks.
    fullbright: frozenset[int]
    landmarks: Landmarks = ()
    rule: GlowRule | None = None
    light: Light | None = None

    @classmethod
    def of(cls, palettes: Palettes) -> "Recipe":
        return cls(tuple(palettes.declared), palettes.fullbright, palettes.landmarks)


def find_glows(
    frames: Sequence[Picture],
    recipe: Recipe,
    authored: Sequence[Authored | None] = (),
    comparisons: Sequence[Comparison] = (),
) -> list[Glow | None]:
    """For each frame the first method that applies, or None if none does."""
    glows: list[Glow | None] = []
    light_masks: list[Picture] = []
    for number, frame in enumerate(frames):
        own = authored[number] if authored else None
        comparison = comparisons[number] if comparisons else Comparison()
        if own and not own.exported:
            glow: Glow | None = own.glow
        elif recipe.rule:
            glow = _by_rule(frame, recipe.rule, recipe, comparison)
        else:
            glow = _by_default(frame, recipe, comparison)
        if not glow and recipe.light:
            from modpipe.materials.emissive import lights

            light_masks = light_masks or lights.light_masks(frames, recipe.light)
            glow = Glow("light", light_masks[number])
        if not glow and own and not comparison.glow:  # an exported map would light the stock's design
            glow = own.glow
        glows.append(glow)
    return glows


def authored_glow(map_picture: Picture, picture: Picture, kind: Encoding) -> Glow:
    if kind == "mask":
        return Glow("authored", masks.fit_mask(map_picture, picture))
    return Glow("authored", *masks.fit_colours(map_picture, picture))


def export_tag(map_picture: Picture) -> bytes:
    """Goes into an exported map. A paint program may keep the tag, but then it no longer fits the pixels."""
    return hashlib.sha256(map_picture.pixels).hexdigest().encode()


def is_untouched_export(data: bytes, map_picture: Picture) -> bool:
    return data.startswith(png.MAGIC) and png.read_tag(data) == export_tag(map_picture)


def _by_default(frame: Picture, recipe: Recipe, comparison: Comparison) -> Glow | None:
    """An artist's choice of palette entries beats the stock's glow, but a program's choice does not."""
    by_palette = _by_palette(frame, recipe)
    if by_palette and not comparison.is_requantised:
        return by_palette
    if comparison.is_copy and recipe.light:
        return None  # the method for lights gives the same mask
    return (
        _from_stock(frame, comparison) if comparison.resembles and (comparison.glow or by_palette) else None
    )


def _from_stock(frame: Picture, comparison: Comparison) -> Glow:
    if not comparison.glow:
        return Glow("stock", Picture.black(frame.size))
    return Glow("stock", masks.fit_mask(png.decode(comparison.glow), frame))


def _by_rule(frame: Picture, rule: GlowRule, recipe: Recipe, comparison: Comparison) -> Glow | None:
    if isinstance(rule, Threshold) and rule.entries is not None:
        glow = _by_palette(frame, recipe, parse_entries(rule.entries))
        return glow and Glow("rule", glow.mask, ambiguous=glow.ambiguous)
    if isinstance(rule, Threshold):
        return Glow("rule", masks.by_brightness(frame, rule.brightness or 0))
    if rule == "all":
        return Glow("rule", masks.by_brightness(frame, 0))
    return _from_stock(frame, comparison) if rule == "stock" else Glow("rule", Picture.black(frame.size))


def _by_palette(frame: Picture, recipe: Recipe, entries: frozenset[int] | None = None) -> Glow | None:
    if not recipe.palettes:
        lit = recipe.fullbright if entries is None else entries
        is_trusted = frame.mode == "P" and (
            entries is not None or masks.has_landmarks(frame, recipe.landmarks)
        )
        return Glow("index", masks.by_index(frame, lit)) if lit and is_trusted else None
    candidates = [(p, lit) for p in recipe.palettes if (lit := p.fullbright if entries is None else entries)]
    for palette, lit in candidates:
        if masks.is_indexed_with(frame, palette):
            return Glow("index", masks.by_index(frame, lit))
    for palette, lit in candidates:
        if found := masks.by_colour(frame, palette, lit):
            return Glow("colour", found[0], ambiguous=tuple(sorted(f"#{rgb.hex()}" for rgb in found[1])))
    return None
