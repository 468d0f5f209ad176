"""A painted relief, and the lamp that turns it into a texture."""

import numpy as np

from sample_mods.draw.fields import SIZE, Field, blur, ramp

Colour = str | Field  # "rrggbb", or a colour for each point

_LAMP = np.array([-0.45, -0.62, 0.64])  # above and to the left
_HALFWAY = (_LAMP + np.array([0, 0, 1])) / np.linalg.norm(_LAMP + np.array([0, 0, 1]))
_WARM, _SKY = np.array([1.0, 0.96, 0.88]), np.array([0.30, 0.34, 0.42])


def rgb(colour: Colour) -> Field:
    return np.array(list(bytes.fromhex(colour))) / 255 if isinstance(colour, str) else colour


def gradient(field: Field, stops: str) -> Field:
    """The colours at positions from 0 to 1 along evenly spaced stops, given as "rrggbb rrggbb ..."."""
    colours = np.array([rgb(stop) for stop in stops.split()])
    positions = np.linspace(0, 1, len(colours))
    return np.stack([np.interp(field, positions, channel) for channel in colours.T], axis=-1)


class Surface:
    """Heights are in widths of the texture. `glow` is how far a point shows `light` instead of its paint."""

    def __init__(self, colour: Colour, gloss: float = 0.0) -> None:
        self.colour = np.zeros((SIZE, SIZE, 3)) + rgb(colour)
        self.gloss = np.full((SIZE, SIZE), gloss)
        self.height = np.zeros((SIZE, SIZE))
        self.light = np.zeros((SIZE, SIZE, 3))
        self.glow = np.zeros((SIZE, SIZE))
        self.hole = np.zeros((SIZE, SIZE), bool)
        self.keyed = False  # whether the hole is in Descent's key colour

    def paint(self, where: Field, colour: Colour, gloss: float | None = None) -> None:
        self.colour += where[..., None] * (rgb(colour) - self.colour)
        self.glow *= 1 - where
        if gloss is not None:
            self.gloss += where * (gloss - self.gloss)

    def tint(self, amount: Field) -> None:
        self.colour *= 1 + amount[..., None]

    def emboss(self, shape: Field, height: float, bevel: float = 0.014) -> None:
        self.height += height * np.clip(shape / bevel, 0, 1)

    def shine(self, where: Field, colour: Colour) -> None:
        self.light = np.where(where[..., None] > 0, rgb(colour), self.light)
        self.glow = np.maximum(self.glow, where)

    def lit(self) -> Field:
        """With highlights, cast shadows, dark crevices, and the light that glowing parts spill."""
        slopes = [(np.roll(self.height, 1, a) - np.roll(self.height, -1, a)) * SIZE / 2 for a in (1, 0)]
        normal = np.stack([*slopes, np.ones_like(self.height)], axis=-1)
        normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
        direct = 1 - 0.85 * self._shadow()
        openness = np.clip(1 + 30 * (self.height - blur(self.height, 0.022)), 0.3, 1.15)
        diffuse = (np.maximum(normal @ _LAMP, 0) * direct)[..., None] * 1.15 * _WARM + _SKY
        highlight = (self.gloss * direct * np.maximum(normal @ _HALFWAY, 0) ** 30)[..., None] * _WARM
        emitted = self.light * self.glow[..., None]
        spill = np.stack([blur(c, 0.016) + blur(c, 0.06) for c in emitted.transpose(2, 0, 1)], axis=-1)
        colour: Field = self.colour * diffuse * openness[..., None] + highlight * (0.3 + 0.7 * self.colour)
        colour += spill * (0.22 + self.colour)
        return np.clip(colour * (1 - self.glow[..., None]) + emitted, 0, 1)

    def _shadow(self) -> Field:
        rise = [np.roll(self.height, (s, s * 3 // 4), (0, 1)) - s / SIZE for s in (1, 2, 4, 6, 8, 12)]
        return blur(ramp(np.max(rise, axis=0) - self.height, 0, 0.006), 0.004)
