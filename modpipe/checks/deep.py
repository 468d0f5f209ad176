"""What only decoding every image shows: damage, seams and fringes."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from modpipe.checks.originals import about_frame, replacements
from modpipe.files.cache import digest
from modpipe.files.workers import Progress
from modpipe.images import dds, read
from modpipe.materials.library import Library
from modpipe.materials.loader import BadImage, InputFile, Loader, read_checked
from modpipe.materials.material import FileMaterial
from modpipe.materials.repaints import edges
from modpipe.materials.repaints.compare import true_colour
from modpipe.materials.repaints.comparison import Comparison
from modpipe.materials.repaints.holes import Holes
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData


class _Flaw(Struct, frozen=True, array_like=True):
    frame: int
    rule: str
    message: str
    hint: str


def deep_problems(library: Library, progress: Progress | None) -> list[Diagnostic]:
    """The library must have its files' hashes. Also marks those that prove broken in the resolution."""
    resolution, loader = library.resolution, Loader(library.cache)
    jobs = [
        (digest(material.identity(loader)), texture, material)
        for level, texture in replacements(resolution)
        if (material := library.whole_replacement(texture, level))
    ]
    flaws = library.cache.table("flaws", dict[bytes, list[_Flaw]])
    materials = {key: material for key, _, material in jobs}
    flaws.fill(materials, partial(_flaws, library), lambda one: one.weight, progress, "Checking art")
    sound = {
        image.file.path
        for key, _, material in jobs
        for image in material.images
        if flaws.get(key) is not None and image.file.info.header and image.file.info.header.format != "dds"
    }
    rest = [
        library.input(file)
        for path, file in resolution.files.items()
        if file.trusted and resolution.infos[path].header and path not in sound
    ]
    resolution.mark_broken(_broken(library, rest, progress))
    return [
        about_frame(texture, flaw.frame, flaw.rule, flaw.message, flaw.hint)
        for key, texture, _ in jobs
        for flaw in flaws.get(key) or ()
    ]


def _broken(library: Library, files: list[InputFile], progress: Progress | None) -> dict[str, str]:
    """By path, why a file cannot be decoded. Only soundness is remembered, as a failure to read may pass."""
    sound = library.cache.table("sound images", dict[str, bool])
    by_content = {file.info.sha256 + file.path[-4:]: file for file in files}
    sound.fill(
        by_content, lambda file: not _damage(file) or None, lambda file: 8 * file.pixels, progress, "Decoding"
    )
    doubtful = (file for file in files if not sound.get(file.info.sha256 + file.path[-4:]))
    return {file.path: error for file in doubtful if (error := _damage(file))}


def _damage(file: InputFile) -> str | None:
    try:
        data = read_checked(file)
        for _ in dds.mipmaps(data) if data.startswith(dds.MAGIC) else [read.decode(data, file.path)]:
            pass
    except BadData as error:
        return str(error)
    return None


def _flaws(library: Library, material: FileMaterial) -> list[_Flaw] | None:
    """Each kind of flaw once, at the first frame that has it. None if a file cannot be decoded."""
    loader, first = Loader(library.cache), dict[str, _Flaw]()
    try:
        for number in range(material.count):
            for flaw in _flaws_of_frame(material, number, loader):
                first.setdefault(flaw.rule, flaw)
    except BadImage:
        return None
    return list(first.values())


def _flaws_of_frame(material: FileMaterial, number: int, loader: Loader) -> Iterator[_Flaw]:
    picture = material.picture(number, loader)
    comparison = material.comparisons[number] if material.comparisons else Comparison()
    tiling = () if material.sprite else comparison.stock_tiles
    image = true_colour(picture)
    holes = Holes.of(image, material.keyed)
    if sides := edges.seams(image, holes, tiling):
        message = f"FILE shows a seam where it repeats, between its {' and its '.join(sides)} edges."
        hint = "Paint it out in your paint program's tiled mode. `modpipe upscale` keeps tiles seamless."
        yield _Flaw(number, "seam", message, hint)
    if not comparison.stock_is_fringed and (colour := edges.fringe(image, holes)):
        message = f"FILE has a {colour} fringe round its holes."
        hint = "A background was blended into the edge. Erase that, or enlarge with `modpipe upscale`."
        yield _Flaw(number, "fringe", message, hint)
