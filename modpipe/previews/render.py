"""From art to the pictures that the page shows."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.cache import Cache, digest
from modpipe.files.disk import read_file
from modpipe.files.memory import Memory
from modpipe.images import png, read, tga
from modpipe.images.channels import OTHER_CHANNELS
from modpipe.images.palette import Palette
from modpipe.images.picture import ABOVE_ZERO, KEY_COLOUR, Picture
from modpipe.materials.emissive import masks
from modpipe.materials.emissive.methods import Glow
from modpipe.materials.loader import InputFile, Loader
from modpipe.materials.looks.look import Look
from modpipe.materials.material import FileMaterial, Material
from modpipe.materials.other_maps import other_map
from modpipe.problems.errors import BadData

# The page dims `full` or `cartoon`, lays its glow over that, and adds `halo`, the light of the bloom.
# A `draft` stands in for `full` until that is ready. It may be smaller, or lack its holes.
VIEWS = ("thumb", "draft", "full", "glow", "halo", "cartoon", "cartoon-glow", *OTHER_CHANNELS)

THUMBNAIL_SIDE = 256
LOOK_SIDE = 1024  # larger art is scaled down for a look, so that the sliders keep up

_DEFAULT_LOOKS = {"halo": [Look("bloom")], "cartoon": [Look("cartoon")], "cartoon-glow": [Look("cartoon")]}


class Art(Struct, frozen=True):
    """A material as the page names it. The `id` changes whenever the pixels could."""

    id: str
    material: Material


class Renderer:
    """Outlives each build, and keeps what was decoded. Its methods raise `BadData`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._memory = Memory()

    def loader(self) -> Loader:
        return Loader(self._cache, self._memory)

    def draw(
        self, art: Art, frame: int, view: str, *, looks: Sequence[Look] = (), palette: Palette | None = None
    ) -> bytes:
        """`picture` as a PNG file."""
        material = art.material
        if not 0 <= frame < material.count:
            raise BadData("there is no such frame")

        def encoded(level: int = 1) -> bytes:
            return png.encode(self.picture(art, frame, view, looks, palette), level=level)

        if looks or not isinstance(material, FileMaterial):
            return encoded()
        file = material.image_of(frame).file
        if view == "thumb" and file.pixels > THUMBNAIL_SIDE**2:
            return self._cache.fetch(digest(("thumbnail", art.id, frame)), bytes, encoded)
        if view not in ("draft", "full") or not is_large(material, frame):
            return encoded()
        if _is_png(file) and (view == "draft" or not needs_draft(material, frame)):
            return png.stripped(self.loader().data(file))
        return encoded(level=0)  # compressing it would take far longer than sending it

    def picture(
        self, art: Art, frame: int, view: str, looks: Sequence[Look] = (), palette: Palette | None = None
    ) -> Picture:
        """A view that is named after a look gets it, unless `looks` says more."""
        from modpipe.images.resize import resize

        if view == "thumb":
            keyed, whole = art.material.keyed, art.material.picture(frame, self.loader())
            small = resize(whole, fitted(whole.size, THUMBNAIL_SIDE), keyed=keyed)
            return _with_holes(small) if keyed else small
        if view == "draft":
            return scaled_down(art.material.picture(frame, self.loader()), LOOK_SIDE)
        if view in OTHER_CHANNELS:  # a map's alpha is no transparency
            return Picture.of(other_map(art.material, frame, view, self.loader()).image("RGB"))
        looks = looks or _DEFAULT_LOOKS.get(view, ())
        if not looks and view == "full":
            return self._plain(art, frame)
        picture, glow = self._small(art, frame) if looks else self._large(art, frame)
        if view == "halo":
            glow = glow and replace(glow, colours=glow.colours or picture)
            picture = _blackened(picture)
        for look in looks:
            picture = look.apply_to(picture, glow, palette, art.material.sprite)
        if view == "halo":
            return _as_light(picture)
        return _lit_part(picture, glow) if view in ("glow", "cartoon-glow") else picture

    def glows(self, art: Art) -> bool:
        def find() -> bool:
            try:
                return any(frame.glow and frame.glow.pixels for frame in art.material.frames(self.loader()))
            except BadData:
                return False

        return self._memory.get(("any glow", art.id), find, lambda _: 0)

    def _plain(self, art: Art, frame: int) -> Picture:
        picture = art.material.picture(frame, self.loader())
        return _with_holes(picture) if art.material.keyed else picture

    def _large(self, art: Art, frame: int) -> tuple[Picture, Glow | None]:
        return self._plain(art, frame), art.material.glow(frame, self.loader())

    def _small(self, art: Art, frame: int) -> tuple[Picture, Glow | None]:
        def prepare() -> tuple[Picture, Glow | None]:
            picture, glow = self._large(art, frame)
            if glow:
                colours = glow.colours and scaled_down(glow.colours, LOOK_SIDE)
                glow = Glow(glow.method, scaled_down(glow.mask, LOOK_SIDE), colours)
            return scaled_down(picture, LOOK_SIDE, keep_indices=True), glow

        return self._memory.get(("small", art.id, frame), prepare, lambda small: 3 * len(small[0].pixels))


def needs_draft(material: FileMaterial, frame: int) -> bool:
    """Whether its `full` picture is slow to make, because the browser cannot be given the file itself."""
    is_as_saved = _is_png(material.image_of(frame).file) and not material.keyed and not material.is_mended
    return is_large(material, frame) and not is_as_saved


def is_large(material: FileMaterial, frame: int) -> bool:
    return not material.rects and material.image_of(frame).file.pixels > LOOK_SIDE**2


def _is_png(file: InputFile) -> bool:
    return bool(file.info.header and file.info.header.format == "png")


def draft_of_file(path: str) -> bytes:
    """A PNG file of an image that no build has looked at yet."""
    from modpipe.images.resize import resize

    data = read_file(path, read.MAX_FILE)
    header = read.probe(data, path)
    if header.format == "png":
        return png.stripped(data)
    size = fitted(header.size, LOOK_SIDE)
    if header.format == "tga":
        data = tga.thinned(data, header.height // size[1])
    return png.encode(resize(read.decode(data, path), size), level=0)


def fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    """The size, or a smaller one of the same shape that is no longer than `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def scaled_down(picture: Picture, side: int, keep_indices: bool = False) -> Picture:
    from PIL.Image import Resampling

    from modpipe.images.resize import resize

    size = fitted(picture.size, side)
    if picture.mode == "P" and keep_indices:
        return Picture(
            "P", *size, picture.image().resize(size, Resampling.NEAREST).tobytes(), picture.palette
        )
    return resize(picture, size)


def _with_holes(picture: Picture) -> Picture:
    """The key colour as the transparency that it is in the game."""
    from PIL import ImageChops

    key = bytes(KEY_COLOUR)
    if picture.mode == "P":
        entries = (picture.palette[start : start + 4] for start in range(0, 1024, 4))
        palette = b"".join(key + b"\0" if entry[:3] == key else entry for entry in entries)
        return Picture("P", *picture.size, picture.pixels, palette)
    if picture.mode == "L" or key not in picture.pixels:
        return picture
    colours = picture.image("RGB")
    colours.info["transparency"] = KEY_COLOUR
    keyed = colours.convert("RGBA")
    keyed.putalpha(ImageChops.darker(keyed.getchannel("A"), picture.image("RGBA").getchannel("A")))
    return Picture.of(keyed)


def _lit_part(picture: Picture, glow: Glow | None) -> Picture:
    """The glowing pixels in their colours, with the emissive mask as alpha. The rest is black."""
    from PIL import Image

    if not glow:
        raise BadData("nothing in it glows")
    image, mask = Image.new("RGB", picture.size), glow.mask.image()
    image.paste((glow.colours or picture).image("RGB"), mask=mask.point(ABOVE_ZERO))
    image.putalpha(mask)
    return Picture.of(image)


def _blackened(picture: Picture) -> Picture:
    from PIL import Image

    image = Image.new("RGB", picture.size)
    image.putalpha(picture.image("RGBA").getchannel("A"))
    return Picture.of(image)


def _as_light(halo: Picture) -> Picture:
    """As transparent as it can be and still add these colours, so that it does not cover what it falls on."""
    from PIL import Image

    light = halo.image("RGBA").convert("RGBa")
    return Picture.of(
        Image.merge("RGBa", (*light.split()[:3], masks.brightest_channel(light))).convert("RGBA")
    )
