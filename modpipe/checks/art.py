"""What only decoding every image shows: damage, seams and fringes."""

from collections.abc import Iterator

from modpipe.checks.originals import about_frame, replacements
from modpipe.files.disk import read_file
from modpipe.files.workers import Progress, each
from modpipe.images import dds, read
from modpipe.materials.library import Library
from modpipe.materials.loader import BadImage, Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.repaints import edges
from modpipe.materials.repaints.compare import true_colour
from modpipe.materials.repaints.comparison import Comparison
from modpipe.materials.repaints.holes import Holes
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData
from modpipe.resolution.texture import Texture


def deep_problems(library: Library, progress: Progress | None) -> list[Diagnostic]:
    """Also marks the files that prove broken in the resolution."""
    resolution = library.resolution
    jobs = [
        (texture, material)
        for level, texture in replacements(resolution)
        if (material := library.replacement(texture, level)) and len(material.images) == len(texture.picks)
    ]
    found = each(lambda job: _flaws(library, *job), jobs, progress, "Checking art", lambda job: job[1].weight)
    sound = {
        image.file.path
        for (_, material), flaws in zip(jobs, found, strict=True)
        for image in material.images
        if flaws is not None and image.file.info.header and image.file.info.header.format != "dds"
    }
    rest = [
        library.input(file)
        for path, file in resolution.files.items()
        if file.trusted and resolution.infos[path].header and path not in sound
    ]
    errors = each(lambda file: _damage(file.path), rest, progress, "Decoding", lambda file: 8 * file.pixels)
    resolution.mark_broken({file.path: error for file, error in zip(rest, errors, strict=True) if error})
    return [flaw for flaws in found for flaw in flaws or ()]


def _damage(path: str) -> str | None:
    try:
        data = read_file(path, read.MAX_FILE)
        for _ in dds.mipmaps(data) if data.startswith(dds.MAGIC) else [read.decode(data, path)]:
            pass
    except BadData as error:
        return str(error)
    return None


def _flaws(library: Library, texture: Texture, material: FileMaterial) -> list[Diagnostic] | None:
    """Each kind of flaw once, at the first frame that has it. None if a file cannot be decoded."""
    loader, first = Loader(library.cache), dict[str, Diagnostic]()
    try:
        for number in range(material.count):
            for flaw in _flaws_of_frame(texture, material, number, loader):
                first.setdefault(flaw.rule, flaw)
    except BadImage:
        return None
    return list(first.values())


def _flaws_of_frame(
    texture: Texture, material: FileMaterial, number: int, loader: Loader
) -> Iterator[Diagnostic]:
    picture = material.picture(number, loader)
    comparison = material.comparisons[number] if material.comparisons else Comparison()
    tiling = () if material.sprite else comparison.stock_tiles
    image = true_colour(picture)
    holes = Holes.of(image, material.keyed)
    if sides := edges.seams(image, holes, tiling):
        message = f"FILE shows a seam where it repeats, between its {' and its '.join(sides)} edges."
        hint = "Paint it out in your paint program's tiled mode. `modpipe upscale` keeps tiles seamless."
        yield about_frame(texture, number, "seam", message, hint)
    if not comparison.stock_is_fringed and (colour := edges.fringe(image, holes)):
        message = f"FILE has a {colour} fringe round its holes."
        hint = "A background was blended into the edge. Erase that, or enlarge with `modpipe upscale`."
        yield about_frame(texture, number, "fringe", message, hint)
