"""All that is learnt by holding one frame of a replacement against the stock's pixels."""

from typing import Literal

from msgspec import Struct

Loss = Literal["transparency", "key colour"]
Sides = Literal["left and right", "top and bottom"]


class Comparison(Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """It holds none of the stock's colours, so it may be stored and passed on."""

    stock_tiles: tuple[Sides, ...] = ()
    stock_is_fringed: bool = False  # its own art has a coloured rim, so a replacement may have one too
    is_copy: bool = False  # it looks exactly like the stock
    resembles: bool = False  # also false where nothing depends on it, since that spares decoding
    is_requantised: bool = False  # a program enlarged the stock and chose the palette entries
    lacks: Loss | None = None
    # PNG files. For a new design, `glow` is the stock's mask at its own size, and there is no stencil.
    glow: bytes = b""  # empty if the stock does not glow
    stencil: bytes = b""  # restores what it lacks
