"""All that is learnt by holding one frame of a replacement against the stock's pixels."""

from typing import Literal

from msgspec import Struct

Loss = Literal["transparency", "key colour"]
Sides = Literal["left and right", "top and bottom"]


class Comparison(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """It holds none of the stock's colours, so it may be stored and passed on."""

    stock_glows: bool = False
    stock_tiles: tuple[Sides, ...] = ()
    stock_is_fringed: bool = False  # its own art has a coloured rim, so a replacement may have one too
    is_copy: bool = False  # it looks exactly like the stock
    resembles: bool = False
    is_retouched: bool = False  # it resembles the stock, but something has been painted in
    lacks: Loss | None = None
    glow: bytes = b""  # the carried mask, as a PNG
    holes: bytes = b""  # the stencil that restores what it lacks, as a PNG
