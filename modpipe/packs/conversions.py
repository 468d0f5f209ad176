"""From source files to a pack's images and emissive maps. Pillow is imported only when one is run."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.images import read
from modpipe.images.picture import Format, Picture, Rect
from modpipe.materials.looks.look import Look
from modpipe.materials.plans import BadImage, Plan
from modpipe.packs.jobs import Made, Size
from modpipe.problems.errors import BadData
from modpipe.project.settings import Encoding


class Frames(Struct, frozen=True):
    """Frames from whole files, or from the `rects` of one, each brought to its size and given the look."""

    paths: tuple[str, ...]
    rects: tuple[Rect, ...]
    sizes: tuple[Size, ...]
    keyed: bool
    look: Look | None
    sprite: bool

    def settings(self) -> object:
        return replace(self, paths=())

    def pictures(self, files: Mapping[str, bytes]) -> list[Picture]:
        from modpipe.images.resize import resize

        pictures: list[Picture] = []
        for path in self.paths:
            try:
                whole = read.decode(files[path], path)
            except BadData as error:
                raise BadImage(path, str(error)) from None
            for rect in self.rects or (None,):
                frame = resize(whole.frame(rect), self.sizes[len(pictures)], keyed=self.keyed)
                pictures.append(self.look.apply(frame, sprite=self.sprite) if self.look else frame)
        return pictures


class ToImage(Struct, frozen=True):
    """One image file; several frames make a film strip."""

    frames: Frames
    format: Format
    bc7: bool

    def settings(self) -> object:
        return "image", self.frames.settings(), self.format, self.bc7

    def run(self, files: Mapping[str, bytes]) -> list[Made | None]:
        from modpipe.images.write import encode

        strip = _stacked(self.frames.pictures(files))
        return [Made(encode(strip, self.format, keyed=self.frames.keyed, bc7=self.bc7))]


class MapFile(Struct, frozen=True):
    """The map for `count` frames from `first`. `kept` is the place in the plan of an authored one to copy."""

    first: int
    count: int
    size: Size
    kept: int | None = None


class ToMaps(Struct, frozen=True):
    """A texture's emissive maps, found in its source pixels. None is made where nothing glows."""

    plan: Plan
    maps: tuple[MapFile, ...]
    encoding: Encoding
    format: Format

    def settings(self) -> object:
        return "maps", plan_settings(self.plan), self.maps, self.encoding, self.format

    def run(self, files: Mapping[str, bytes]) -> list[Made | None]:
        from modpipe.images.resize import resize
        from modpipe.images.write import encode

        if self.plan.is_painted_art(files.__getitem__):
            return [None] * len(self.maps)
        found = self.plan.run(files.__getitem__)
        made: list[Made | None] = []
        for file in self.maps:
            frames = found[file.first : file.first + file.count]
            glows = tuple((glow.method, glow.pixels) if glow else (None, 0) for _, glow in frames)
            if file.kept is not None and (authored := self.plan.authored[file.kept]):
                made.append(Made(files[authored.path], glows))
            elif any(pixels for _, pixels in glows):
                black = Picture("L", *file.size, bytes(file.size[0] * file.size[1]))
                maps = [
                    resize(glow.map(picture, self.encoding), file.size) if glow else black
                    for picture, glow in frames
                ]
                made.append(Made(encode(_stacked(maps), self.format), glows))
            else:
                made.append(None)
        return made


def plan_settings(plan: Plan) -> object:
    kinds = [file and file.stem[-4:].lower() for file in plan.authored]
    return plan.recipe, plan.rects, kinds


def plan_paths(plan: Plan) -> list[str]:
    return [file.path for file in (*plan.files, *plan.authored) if file]


def _stacked(frames: Sequence[Picture]) -> Picture:
    if len(frames) == 1:
        return frames[0]
    if len({(frame.mode, frame.palette) for frame in frames}) > 1:
        frames = [frame.rgba() for frame in frames]
    pixels = b"".join(frame.pixels for frame in frames)
    return replace(frames[0], height=frames[0].height * len(frames), pixels=pixels)
