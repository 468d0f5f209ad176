"""The saved page's pictures, as WebP files that together are no larger than the art that they show."""

import io
import re
from collections.abc import Iterator, Sequence

from modpipe.files.cache import Cache, digest
from modpipe.files.disk import Stamp, take_stamp
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import PREVIEW_FOLDER
from modpipe.files.workers import Progress, each
from modpipe.images.picture import Picture
from modpipe.materials.loader import BadImage
from modpipe.materials.material import FileMaterial
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import FrameInfo
from modpipe.previews.render import THUMBNAIL_SIDE, VIEWS, Art, Renderer, scaled_down
from modpipe.problems.diagnostics import Diagnostic, broken_image
from modpipe.problems.errors import BadData, out_of_memory

FOLDER = f"{PREVIEW_FOLDER}/art"

_OURS = re.compile(rf"[0-9a-f]{{24}}-[0-9]+-(bloom|{'|'.join(VIEWS)})\.(png|webp)")
PIXEL_ART = 128 * 128  # art this small is shown enlarged, where any loss would show
_MAX_SIDE = 16383  # of a WebP file
_LOSSLESS = 100
_LOSSY = (92, 80), (80, 80), (60, 60)  # the quality of the picture and its glow, and that of the rest

Stamps = dict[str, Stamp | None]


class PictureWriter:
    """After `write`, `stamps` has each file, and `problems` the damage that showed only on decoding."""

    def __init__(self, site: OutputFolder, catalog: Catalog, renderer: Renderer, cache: Cache) -> None:
        self.stamps: Stamps = {}
        self.problems: list[Diagnostic] = []
        self.thumbnails: list[str] = []
        self._site = site
        self._arts = catalog.arts
        self._renderer = renderer
        self._written = cache.table("saved pictures", dict[bytes, Stamps])

    def write(self, frames: Sequence[FrameInfo], progress: Progress | None) -> None:
        self._site.subfolder(FOLDER)
        self.thumbnails = [frame.art for frame in frames if "thumb" in _extra_views(frame)]
        missing = [frame for frame in frames if not self._keep(frame)]
        outcomes = each(self._write, missing, progress, "Writing pictures", _weigh)
        for frame, outcome in zip(missing, outcomes, strict=True):
            if isinstance(outcome, Diagnostic):
                self.problems.append(outcome)
            else:
                self._written.put(self._key(frame), outcome)
                self.stamps |= outcome

    def remove_others(self) -> None:
        names = {name.rpartition("/")[2] for name in self.stamps}
        if stuck := self._site.prune(FOLDER, _OURS.fullmatch, names):
            raise stuck[0]  # it may be the game's art, which must not be published

    def _key(self, frame: FrameInfo) -> bytes:
        return digest((ascii(self._site.path), frame.art, frame.frame))

    def _keep(self, frame: FrameInfo) -> bool:
        """Whether an earlier run's files will do. The game's art keeps its id when its pixels change."""
        stamps = self._written.get(self._key(frame))
        if not stamps or not isinstance(self._arts[frame.art].material, FileMaterial):
            return False
        if any(take_stamp(self._site.path_of(name)) != stamp for name, stamp in stamps.items()):
            return False
        self.stamps |= stamps
        return True

    def _write(self, frame: FrameInfo) -> Stamps | Diagnostic:
        try:
            files = self._draw(self._arts[frame.art], frame)
        except BadData as error:
            return broken_image(error.file.shown if isinstance(error, BadImage) else frame.name, error)
        except MemoryError:
            raise out_of_memory(frame.name) from None
        stamps = {}
        for view, data in files.items():
            self._site.write(name := f"{FOLDER}/{frame.art}-{frame.frame}-{view}.webp", data)
            stamps[name] = take_stamp(self._site.path_of(name))
        return stamps

    def _draw(self, art: Art, frame: FrameInfo) -> dict[str, bytes]:
        """The best quality that fits in the size of the frame's own file, or else the smallest."""
        full = self._renderer.picture(art, frame.frame, "full")
        extras = {view: self._renderer.picture(art, frame.frame, view) for view in _extra_views(frame)}
        room, attempts = _bytes_of(art, frame.frame), []
        for quality, lesser in _qualities(full, room):
            files: dict[str, bytes] = {"full": webp(full, quality)}
            for view, picture in extras.items():
                files[view] = webp(picture, quality if view == "glow" else lesser)
            attempts.append((sum(map(len, files.values())), files))
            if room is None or attempts[-1][0] <= room:
                break
        return min(attempts, key=lambda attempt: attempt[0])[1]


def _extra_views(frame: FrameInfo) -> Iterator[str]:
    yield from ("cartoon", *frame.maps)
    if frame.frame == 0 and max(frame.width, frame.height) > THUMBNAIL_SIDE:
        yield "thumb"
    if frame.lit:
        yield from ("glow", "cartoon-glow", "halo")


def _weigh(frame: FrameInfo) -> int:
    return 16 * frame.width * frame.height


def _bytes_of(art: Art, frame: int) -> int | None:
    """A frame's share of the mod. None for the game's art."""
    if not isinstance(material := art.material, FileMaterial):
        return None
    image = material.image_of(frame)
    stamps = (file.info.stamp for file in (image.file, *image.maps.values()))
    return sum(stamp[0] for stamp in stamps if stamp) // (len(material.rects) or 1)


def _qualities(picture: Picture, room: int | None) -> Sequence[tuple[int, int]]:
    """Best first. Art with a palette's worth of colours often packs best with no loss."""
    if room is None or picture.width * picture.height <= PIXEL_ART:
        return (_LOSSLESS, _LOSSLESS), (_LOSSLESS, 92)
    return ((_LOSSLESS, 80), *_LOSSY) if picture.image().getcolors(256) else _LOSSY


def webp(picture: Picture, quality: int) -> bytes:
    image, data = scaled_down(picture, _MAX_SIDE).image("RGBA" if picture.alpha() else "RGB"), io.BytesIO()
    if quality == _LOSSLESS:
        image.save(data, "webp", lossless=True, quality=10, method=1)  # here, quality is the effort
    else:
        # The quickest method packs alpha badly.
        image.save(data, "webp", quality=quality, method=int(image.mode == "RGBA"))
    return data.getvalue()
