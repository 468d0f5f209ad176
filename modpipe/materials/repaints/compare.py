"""The one place where a replacement's pixels meet the stock's."""

from PIL import Image

from modpipe.images import png
from modpipe.images.appearance import appearance
from modpipe.images.picture import Picture
from modpipe.materials.repaints import edges
from modpipe.materials.repaints.comparison import Comparison
from modpipe.materials.repaints.glow import carry_glow
from modpipe.materials.repaints.holes import Holes, carry_holes, loss
from modpipe.materials.repaints.resemblance import match
from modpipe.materials.repaints.texels import colours_of

_OPAQUE = 224  # upscalers leave a little noise in the alpha of solid art


def compare(stock: Picture, glow: Picture | None, replacement: Picture, keyed: bool) -> Comparison:
    """`glow` is the stock's mask, and `keyed` says whether the game knows the key colour."""
    old, new = stock.image("RGBA"), _true_colour(replacement)
    stock_holes, own_holes = Holes.of(old, keyed), Holes.of(new, keyed)
    lit = glow if glow and glow.pixels.strip(b"\0") else None
    found = match(colours_of(old), list(stock_holes), new)
    lacks = loss(stock_holes, own_holes, new)
    return Comparison(
        stock_glows=bool(lit),
        stock_tiles=edges.tiling_sides(old, stock_holes),
        stock_is_fringed=bool(edges.fringe(old, stock_holes, 10)),
        is_copy=stock.size == replacement.size and appearance(stock, keyed) == appearance(replacement, keyed),
        resembles=bool(found),
        is_retouched=bool(found and found.is_retouched()),
        lacks=lacks,
        glow=png.encode(carry_glow(lit, found, new), level=6) if found and lit else b"",
        holes=png.encode(carry_holes(stock_holes, own_holes, found, new), level=6)
        if found and lacks
        else b"",
    )


def _true_colour(picture: Picture) -> Image.Image:
    """RGBA only if some part is see-through."""
    alpha = picture.alpha()
    return picture.image("RGBA" if alpha and alpha.translate(None, bytes(range(_OPAQUE, 256))) else "RGB")
