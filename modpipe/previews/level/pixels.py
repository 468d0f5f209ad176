"""The packets that hold pixels: one frame of a texture, and a colormap."""

import numpy as np

from modpipe.files.cache import digest
from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.images.resize import key_mask, resize
from modpipe.materials.loader import Loader
from modpipe.materials.looks.look import Look
from modpipe.materials.looks.shading import colormap_tables
from modpipe.materials.material import FileMaterial, Material
from modpipe.previews.level.packets import opened, packet
from modpipe.previews.render import LOOK_SIDE, THUMBNAIL_SIDE, Art, fitted
from modpipe.previews.saved_pictures import PIXEL_ART, webp
from modpipe.problems.errors import BadData

_SAVED_QUALITY = 80


def picture_packet(art: Art, frame: int, side: int, cartoon: bool, loader: Loader) -> bytes:
    """No larger than `side`: RGBA colours, then any glow with its mask as alpha, then any holes."""
    material = art.material
    if frame >= material.count:
        raise BadData("there is no such frame")

    def make() -> bytes:
        return _picture_packet(material, frame, min(side, LOOK_SIDE) if cartoon else side, cartoon, loader)

    # A level first loads the small sizes of large art, so those are cached.
    file = material.image_of(frame).file if isinstance(material, FileMaterial) else None
    if file and side <= THUMBNAIL_SIDE and file.pixels > THUMBNAIL_SIDE**2:
        return loader.cache.fetch(digest(("level picture", art.id, frame, side, cartoon)), bytes, make)
    return make()


def _picture_packet(material: Material, frame: int, side: int, cartoon: bool, loader: Loader) -> bytes:
    whole, glow = material.picture(frame, loader), material.glow(frame, loader)
    size = fitted(whole.size, side)
    picture = resize(whole, size, keyed=material.keyed)
    picture = (Look("cartoon").apply(picture) if cartoon else picture).rgba()
    colours, planes = picture.image(), [picture.pixels]
    if holes := key_mask(colours) if material.keyed else None:
        colours = colours.copy()
        colours.paste((0, 0, 0, 0), mask=holes)
        planes = [colours.tobytes()]
    if glow := glow if glow and glow.pixels else None:
        shine = (resize(glow.colours, size).image("RGBA") if glow.colours else colours).copy()
        shine.putalpha(resize(glow.mask, size).image())
        planes.append(shine.tobytes())
    head = {"width": size[0], "height": size[1], "glow": bool(glow), "holes": bool(holes)}
    return packet(head, *planes, holes.tobytes() if holes else b"")


def squeezed(data: bytes) -> bytes:
    """A picture's packet for the saved page. Painted art's colours go in as WebP, each before its alpha."""
    head, body = opened(data)
    if "failure" in head or head["width"] * head["height"] <= PIXEL_ART:
        return data
    size, plane = (head["width"], head["height"]), 4 * head["width"] * head["height"]
    planes = [Picture("RGBA", *size, body[n * plane : (n + 1) * plane]) for n in range(1 + head["glow"])]
    if planes[0].image().getcolors(256):
        return data
    files = [webp(Picture.of(one.image("RGB")), _SAVED_QUALITY) for one in planes]
    parts = (part for file, one in zip(files, planes, strict=True) for part in (file, one.pixels[3::4]))
    return packet(head | {"webp": list(map(len, files))}, *parts, body[len(planes) * plane :])


def colormap_packet(palette: Palette) -> bytes:
    """The entry for each colour of 6 bits a channel, then the rows' colours, and last the palette's own."""
    entries, rows = colormap_tables(palette)
    plain = np.frombuffer(palette.colours, np.uint8).reshape(1, 256, 3)
    # In Quake that is the middle row, and those above it are brighter than the paint.
    error = abs(rows.astype(int) - plain).sum((1, 2))
    plain_row = len(error) - 1 - int(error[::-1].argmin())
    colours = Picture("RGB", 256, len(rows) + 1, np.concatenate([rows, plain]).tobytes()).rgba()
    return packet({"rows": len(rows), "plain_row": max(1, plain_row)}, entries.tobytes(), colours.pixels)
