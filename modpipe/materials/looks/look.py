"""A look by name, as `export`, `pack` and the preview offer it."""

from typing import Literal

from msgspec import Struct

from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import Glow
from modpipe.problems.errors import ModpipeError

LookName = Literal["bloom", "shade", "shade-smooth", "cartoon"]


class Look(Struct, frozen=True):
    """`strength` and `spread` tune bloom. `light` is a row of the colormap, by default the middle one."""

    name: LookName
    strength: float | None = None
    spread: float | None = None
    light: float | None = None

    def apply(
        self,
        picture: Picture,
        glow: Picture | None = None,
        palette: Palette | None = None,
        *,
        sprite: bool = False,
        glow_colours: Picture | None = None,
    ) -> Picture:
        """One frame with this look. Shading needs a palette with a colormap.

        `glow` is the frame's emissive mask, and `glow_colours` its map if that was painted in colour.
        """
        if self.name == "bloom":
            from modpipe.materials.looks.bloom import SPREAD, STRENGTH, bloom

            strength = STRENGTH if self.strength is None else self.strength
            spread = SPREAD if self.spread is None else self.spread
            return bloom(
                picture, glow, strength=strength, spread=spread, wrap=not sprite, glow_colours=glow_colours
            )
        if self.name == "cartoon":
            from modpipe.materials.looks.cartoon import cartoon

            return cartoon(picture, sprite=sprite)
        from modpipe.materials.looks.shading import shade

        if not palette:
            raise ModpipeError(
                "Shading needs the game's colormap.", "Say where the game is, with --game-dir."
            )
        light = len(palette.shades) // 2 if self.light is None else self.light
        smooth = self.name == "shade-smooth"
        return shade(picture, palette, light, interpolate=smooth, glow=glow, glow_colours=glow_colours)

    def apply_to(self, picture: Picture, glow: Glow | None, palette: Palette | None, sprite: bool) -> Picture:
        """As `apply`, with the glow that a material has for the frame. With none, nothing stays lit."""
        mask = glow.mask if glow else Picture.black(picture.size)
        return self.apply(picture, mask, palette, sprite=sprite, glow_colours=glow.colours if glow else None)
