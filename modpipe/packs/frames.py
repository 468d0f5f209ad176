"""Adding a texture's image files and emissive maps to a layout, each as a copy or as a conversion."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.images.channels import EMISSIVE, SUFFIX_OF_ENCODING, split_suffix
from modpipe.images.picture import Format, Header, Size
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import MapFile, Step, ToEmissiveMaps, ToFrames, ToImage
from modpipe.packs.jobs import Member
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.options import Engine
from modpipe.packs.other_maps import add_other_maps
from modpipe.resolution.texture import Texture

# Gets a plain conversion and the material. Returns the step that the engine needs, or None if a copy will do.
Adapt = Callable[[ToImage, FileMaterial], Step | None]


class Style(Struct, frozen=True, kw_only=True):
    """How one texture is written."""

    format: Format | None = None  # in place of the pack's
    strip: bool = False  # all frames share one file
    map_stem: str | None = None  # where its emissive map goes, if not beside it
    other_maps_stem: str | None = None
    adapt: Adapt | None = None


_PLAIN = Style()


def place(layout: Layout, texture: Texture, level: str, stem: str, style: Style = _PLAIN) -> bool:
    """Adds its images as `stem` or `stem#N`, and their maps. Returns whether that was still to do."""
    if is_new := layout.claim(texture, level, stem + "#0" * texture.animated):
        layout.placements[level, texture.key] = add_frames(layout, texture, level, stem, style)
    return is_new


def add_frames(layout: Layout, texture: Texture, level: str, stem: str, style: Style) -> list[Placement]:
    """As `place`, but also for a second copy of a texture."""
    return _Frames(layout, texture, level, stem, style).add()


class _Frames:
    def __init__(self, layout: Layout, texture: Texture, level: str, stem: str, style: Style) -> None:
        self._layout, self._options = layout, layout.options
        self._texture, self._level, self._stem, self._style = texture, level, stem, style
        self._material, self._sizes = layout.material(texture, level), layout.sizes(texture)
        self._maps: dict[Member, MapFile] = {}

    def add(self) -> list[Placement]:
        layout, texture, material, style = self._layout, self._texture, self._material, self._style
        total = len(self._sizes)
        count = total if style.strip else 1  # of frames in one file
        cut = self._cut_strip() if len(texture.rects) > count else []
        placements: list[Placement] = []
        for first in range(0, total, count):
            part = material if count == total or texture.rects else material.part(first, 1)
            number, sizes = f"#{first}" * texture.animated, self._sizes[first : first + count]
            file = cut[first] if cut else self._add_image(part, self._stem + number, sizes)
            its_map = self._add_map(part, number, first, count, file)
            width, height = sizes[0]
            rects = [(0, row * height, width, height) for row in range(count)] if count > 1 else [None]
            placements += [Placement(file, rect, its_map) for rect in rects]
        if self._maps:
            format = self._options.map_format(style.format)
            step = ToEmissiveMaps(material, tuple(self._maps.values()), layout.map_encoding, format)
            layout.add(tuple(self._maps), step)
        if layout.target.map_paths and (texture.other_maps or layout.bases.channels(texture)):
            # No engine that reads other maps has numbered frames.
            others = add_other_maps(layout, texture, style.other_maps_stem or self._stem, style.format)
            return [replace(placements[0], other_maps=others)]
        return placements

    def _add_image(self, part: FileMaterial, stem: str, sizes: Sequence[Size]) -> str:
        file, options, adapt = part.images[0].file, self._options, self._style.adapt
        header = file.info.header
        assert header
        format = self._style.format or options.format or header.format
        size = sizes[0][0], sizes[0][1] * len(sizes)
        fits = (header.format, header.size) == (format, size) and len(part.images) == 1
        is_copy = fits and not (part.is_mended or options.look) and _is_readable(header, options.target)
        step: Step | None = None
        if adapt or not is_copy:
            plain = ToImage(part.without_maps(), tuple(sizes), options.look, format, options.bc7)
            step = (adapt and adapt(plain, part)) or (None if is_copy else plain)
        why = f"replaces {self._texture.key}" + (", converted" if step else "")
        member = Member(f"{self._layout.root}{stem}.{format}", file.shown, why, format, size)
        self._layout.add((member,), step or file)
        return member.name

    def _cut_strip(self) -> list[str]:
        """One step makes all the frames, so that the strip is decoded only once."""
        file, options = self._material.images[0].file, self._options
        assert file.info.header
        format, why = options.format or file.info.header.format, f"replaces {self._texture.key}, converted"
        members = tuple(
            Member(f"{self._layout.root}{self._stem}#{number}.{format}", file.shown, why, format, size)
            for number, size in enumerate(self._sizes)
        )
        step = ToFrames(self._material.without_maps(), tuple(self._sizes), options.look, format, options.bc7)
        self._layout.add(members, step)
        return [member.name for member in members]

    def _add_map(self, part: FileMaterial, number: str, first: int, count: int, image: str) -> str | None:
        """Returns the name of the emissive map, or that of the `image` if the glow needs no file."""
        layout, texture, options, engine = self._layout, self._texture, self._options, self._options.target
        painted = next(filter(None, (one.maps.get(EMISSIVE.name) for one in part.images)), None)
        is_unlit = texture.key.startswith(layout.mod.game.traits.unlit)
        if is_unlit or (painted and layout.bases.lend(texture, painted.path)):
            return image
        # A black map hides a base's, and keeps the stock's glow off if the pack is imported.
        even_black = bool(engine.map_encoding and (painted or layout.bases.replace(texture.key, self._level)))
        if not even_black and not (part.recipe and (painted or options.emissive)):
            return None
        width, height = self._sizes[first]
        suffix, size = SUFFIX_OF_ENCODING[layout.map_encoding], (width, height * count)
        format, is_copy = options.map_format(self._style.format), False
        is_whole = len(part.images) == 1 and len(texture.rects) <= count and not layout.shrinks(texture)
        if painted and (header := painted.info.header) and is_whole and not options.emissive:
            suffix, size = split_suffix(painted.stem)[1], header.size
            format, is_copy = header.format, True
        stem = (self._style.map_stem or self._stem) + number + ("" if engine.maps_apart else suffix)
        source, why = (painted or part.images[0].file).shown, f"emissive map of {texture.key}"
        member = Member(f"{layout.root}{stem}.{format}", source, why, format, size)
        self._maps[member] = MapFile(first, count, (width, height), is_copy, even_black)
        return member.name


def _is_readable(header: Header, engine: Engine) -> bool:
    """Whether the engine is sure to read such a file as we do."""
    if header.format == "dds" and (header.width % 4 or header.height % 4):
        return False  # Direct3D takes only whole blocks
    return not (header.flaw or (header.format == "tga" and engine.plain_tga))
