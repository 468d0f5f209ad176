"""The one place where a replacement's pixels meet the stock's."""

from collections.abc import Callable

from msgspec.structs import replace
from PIL import Image

from modpipe.images import png
from modpipe.images.appearance import appearance
from modpipe.images.picture import Picture
from modpipe.materials.repaints import edges
from modpipe.materials.repaints.comparison import Comparison
from modpipe.materials.repaints.glow import carry_glow
from modpipe.materials.repaints.holes import Holes, carry_holes, loss
from modpipe.materials.repaints.resemblance import is_requantised, match
from modpipe.materials.repaints.texels import colours_of

_OPAQUE = 224  # upscalers leave a little noise in the alpha of solid art
_STOCK_WIDTH = 64


def compare(
    stock: Picture,
    glow: Picture | None,
    load: Callable[[], Picture],
    *,
    keyed: bool,
    always: bool = False,
    load_top: Callable[[], Picture | None] = lambda: None,
) -> Comparison:
    """`glow` is the stock's mask, and `keyed` says whether the game knows the key colour.

    Unless `always` is set, the replacement is loaded only if the stock has glow or holes to carry over.
    `load_top` gives its first rows, which often show that it has holes of its own.
    """
    old = stock.image("RGBA")
    stock_holes = Holes.of(old, keyed)
    lit = glow if glow and glow.lit_pixels else None
    known = replace(_of_stock(old, stock_holes), glow=_packed(lit) if lit else b"")
    only_holes_matter = not (always or lit or stock_holes.key.any())
    if only_holes_matter and (not stock_holes.clear.any() or ((top := load_top()) and _is_see_through(top))):
        return known
    replacement = load()
    if only_holes_matter and _is_see_through(replacement):
        return known
    if stock.size == replacement.size and appearance(stock, keyed) == appearance(replacement, keyed):
        known = replace(known, is_copy=True)
    new = true_colour(replacement)
    own_holes = Holes.of(new, keyed)
    lacks = loss(stock_holes, own_holes, new)
    if not (found := match(colours_of(old), list(stock_holes), new)):
        return replace(known, lacks=lacks)
    return replace(
        known,
        resembles=True,
        is_requantised=is_requantised(found, new),
        lacks=lacks,
        glow=_packed(carry_glow(lit, found, new)) if lit and not known.is_copy else known.glow,
        stencil=_packed(carry_holes(stock_holes, own_holes, found, new)) if lacks else b"",
    )


def compare_with_any(stock: Picture, glow: Picture | None, keyed: bool) -> Comparison | None:
    """What holds for every replacement. None if the stock has glow or holes to carry over."""
    holes = Holes.of(old := stock.image("RGBA"), keyed)
    return None if holes.both.any() or (glow and glow.lit_pixels) else _of_stock(old, holes)


def are_alike(old: Picture, new: Picture) -> bool:
    """Two replacements are compared at about the size of a stock texture."""
    width = min(_STOCK_WIDTH, new.width, old.width)
    small = old.image("RGBA").resize((width, max(1, old.height * width // old.width)), Image.Resampling.BOX)
    return bool(match(colours_of(small), list(Holes.of(small, False)), true_colour(new)))


def _of_stock(stock: Image.Image, holes: Holes) -> Comparison:
    return Comparison(
        stock_tiles=edges.tiling_sides(stock, holes), stock_is_fringed=bool(edges.fringe(stock, holes, 10))
    )


def true_colour(picture: Picture) -> Image.Image:
    """RGBA only if some part is see-through."""
    return picture.image("RGBA" if _is_see_through(picture) else "RGB")


def _is_see_through(picture: Picture) -> bool:
    return bool((picture.alpha() or b"").translate(None, bytes(range(_OPAQUE, 256))))


def _packed(mask: Picture) -> bytes:
    return png.encode(mask, level=6)
