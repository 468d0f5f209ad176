"""From a material to the bytes of files. A step's fields decide its result, so they are its key."""

from functools import partial

from msgspec import Struct

from modpipe.files.cache import digest
from modpipe.images.channels import EMISSIVE, Encoding
from modpipe.images.picture import Format, Picture, Size, film_strip
from modpipe.materials.emissive.methods import GlowSummary, summary_of
from modpipe.materials.loader import Loader, verified
from modpipe.materials.looks.look import Look
from modpipe.materials.material import FileMaterial


class Output(Struct, frozen=True, gc=False, array_like=True):
    """A file's content. An emissive map has, for each frame, its method and how many pixels glow."""

    data: bytes
    glows: tuple[GlowSummary, ...] = ()
    warning: tuple[str, str] | None = None  # what to say of the source after its name, and a hint


class Step(Struct, frozen=True, tag=True):
    material: FileMaterial

    def make(self, loader: Loader) -> list[Output | None]:
        """Each file's content, or None to leave that file out. Raises `BadData`."""
        raise NotImplementedError

    def run(self, loader: Loader) -> tuple[list[Output | None], bool]:
        """As `make`, but through the cache. Also says whether the result had to be worked out."""
        is_new = False

        def make() -> list[Output | None]:
            nonlocal is_new
            is_new, outputs = True, self.make(loader)
            loader.release()  # storing and compressing the outputs need as much memory again
            return outputs

        key = digest(self, lambda material: material.identity(loader))
        return loader.cache.fetch(key, list[Output | None], make), is_new


class ToPictures(Step, frozen=True):
    """The base of steps that bring each frame to its size and give it a look."""

    sizes: tuple[Size, ...]
    look: Look | None

    def picture(self, number: int, loader: Loader) -> Picture:
        return self.finished(self.material.picture(number, loader), number)

    def finished(self, picture: Picture, number: int) -> Picture:
        from modpipe.images.resize import resize

        material = self.material
        picture = resize(picture, self.sizes[number], keyed=material.keyed)
        return self.look.apply(picture, sprite=material.sprite) if self.look else picture


class ToImage(ToPictures, frozen=True):
    """One image file. Several frames make a film strip."""

    format: Format
    bc7: bool

    def make(self, loader: Loader) -> list[Output | None]:
        from modpipe.images.write import encode

        strip = film_strip([self.picture(number, loader) for number in range(len(self.sizes))])
        return [Output(encode(strip, self.format, keyed=self.material.keyed, bc7=self.bc7))]


class ToFrames(ToImage, frozen=True):
    """A file for each frame of a film strip."""

    def make(self, loader: Loader) -> list[Output | None]:
        from modpipe.images.write import encode

        frames = (self.picture(number, loader) for number in range(len(self.sizes)))
        return [Output(encode(one, self.format, keyed=self.material.keyed, bc7=self.bc7)) for one in frames]


class MapFile(Struct, frozen=True):
    """The map for `count` frames from `first`. With `copied`, the painted map is taken as it is."""

    first: int
    count: int
    size: Size
    copied: bool = False
    always: bool = False  # where nothing glows it is black, to hide another pack's map


class ToEmissiveMaps(Step, frozen=True):
    """The glow is found in the source's pixels, and then scaled. No map is made where nothing glows."""

    maps: tuple[MapFile, ...]
    encoding: Encoding
    format: Format

    def make(self, loader: Loader) -> list[Output | None]:
        return [self._make(file, loader) for file in self.maps]

    def _make(self, file: MapFile, loader: Loader) -> Output | None:
        from modpipe.images.resize import resize
        from modpipe.images.write import encode

        material = self.material
        glows = {n: material.glow(n, loader) for n in range(file.first, file.first + file.count)}
        found = tuple(summary_of(glow) for glow in glows.values())
        if file.copied:
            painted = material.image_of(file.first).maps[EMISSIVE.name]
            if (header := painted.info.header) and header.flaw:
                return Output(encode(loader.picture(painted), header.format), found)
            return Output(verified(painted, loader.data(painted)), found)
        if not any(pixels for _, pixels in found):
            return Output(encode(Picture.black((4, 4)), self.format), found) if file.always else None
        maps = [
            resize(glow.map(self.encoding, partial(material.picture, number, loader)), file.size)
            if glow
            else Picture.black(file.size)
            for number, glow in glows.items()
        ]
        return Output(encode(film_strip(maps), self.format), found)
