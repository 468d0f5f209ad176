"""Image files as sources: what a mod resolves to, or one dds, png or tga."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from modpipe.exports.subject import Contents, Frames, Stock, Subject, keep_apart
from modpipe.files.disk import Disk, is_inside, read_file
from modpipe.games import find_game
from modpipe.games.protocol import Asset, Kind, Light
from modpipe.images.names import MAP_SUFFIXES, split_frame, texture_name
from modpipe.images.palette import Palette
from modpipe.images.read import EXTENSIONS, MAX_FILE
from modpipe.materials.emissive.methods import Recipe
from modpipe.materials.plans import BadImage, Plan, Planner
from modpipe.problems.diagnostics import Diagnostic, diagnose, tidy
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project.mod import Mod
from modpipe.project.palettes import Palettes
from modpipe.project.settings import Options
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture

_NO_GLOW = Recipe((), frozenset())


class Files(Subject):
    """`original` is the game's image that these files replace."""

    def __init__(
        self, key: str, plan: Plan, numbers: Sequence[int], palette: Palette | None, original: Asset | None
    ) -> None:
        name, kind = (original.name, original.kind) if original else (key, "textures")
        super().__init__(key, name, kind, plan.files[0].shown)
        if original:
            self.frame_seconds = original.frame_seconds * (original.frames or 1) / (len(numbers) or 1)
        self._plan = plan
        self._numbers = numbers
        self._palette = palette

    def numbers(self) -> Sequence[int]:
        return self._numbers

    def frames(self) -> Frames:
        return self._plan.run()

    def blame(self, error: BadData) -> Diagnostic:
        files = filter(None, (*self._plan.files, *self._plan.authored))
        path = error.path if isinstance(error, BadImage) else None
        shown = next((file.shown for file in files if file.path == path), self.origin)
        message = f"{shown.rpartition('/')[2]} cannot be used: {error}."
        return diagnose("broken-image", shown, message, "Save it again as dds, png or tga.", texture=self.key)

    def palette(self) -> Palette | None:
        return self._palette

    def needs_palette(self) -> bool:
        return False

    def light(self) -> Light | None:
        return self._plan.recipe.light

    def raw(self) -> tuple[str, bytes] | None:
        first, *others = self._plan.files
        return None if others else (first.path[-4:].lower(), read_file(first.path, MAX_FILE))


def of_mod(folder: str, out: str, typed_level: str | int | None, options: Options) -> Contents:
    sources = Sources(Mod(folder, options))
    mod, level = sources.mod, sources.level(typed_level)
    resolution = Resolution(sources, [level])
    textures = [one for one in resolution.replacements(level).values() if one.source.via != "game"]
    own_textures = mod.disk.folder(folder, "textures") or os.path.join(folder, "textures")
    _refuse_overlap(out, {pick.shelf.folder for texture in textures for pick in texture.picks}, own_textures)
    subject_of = _subject_maker(resolution, level)
    subjects = list(filter(None, map(subject_of, textures)))
    keep_apart(subjects)
    problems = resolution.problems(textures)
    return Contents(mod.game, mod.encoding, subjects, subjects, lambda found: mod.report(problems, found))


def _subject_maker(resolution: Resolution, level: str) -> Callable[[Texture], Subject | None]:
    planner, palettes = Planner(resolution), resolution.mod.palettes
    seen_in = resolution.mod.game_level(level)

    def subject_of(texture: Texture) -> Subject | None:
        if art := texture.source.art:
            return Stock(texture.key, art, palettes, seen_in)
        files = tuple(pick.file for pick in texture.picks)
        if texture.status == "broken" or not files or not all(file.trusted for file in files):
            return None  # the resolver has said why
        plan = planner.plan(texture, level) or Plan(files, (None,) * len(files), texture.rects, _NO_GLOW)
        numbers = range(len(texture.rects)) or [p.number for p in texture.picks if p.number is not None]
        palette = palettes.of(texture.asset, seen_in) if texture.asset else None
        return Files(
            texture.key, plan, numbers, palette or next(iter(palettes.declared), None), texture.asset
        )

    return subject_of


def of_image(disk: Disk, path: str, out: str, game_folder: str | None, options: Options) -> Contents:
    """A map that lies beside the image counts, as it does in a mod."""
    folder, stem = os.path.split(path[:-4])
    _refuse_overlap(out, [folder])
    game = find_game(disk, game_folder or folder, game_folder or folder, options.get("game"))
    palettes = Palettes(game, disk, options.get("palette"), options.get("fullbright"))
    maps = (disk.file(folder, stem + suffix + ending) for suffix in MAP_SUFFIXES for ending in EXTENSIONS)
    authored = next(map(_image_file, filter(None, maps)), None)
    plan = Plan((_image_file(path),), (authored,), (), Recipe(tuple(palettes.declared), palettes.fullbright))
    base, number = split_frame(stem)
    numbers = () if number is None else (number,)
    subject = Files(texture_name(base), plan, numbers, next(iter(palettes.declared), None), None)
    return Contents(game, options.get("encoding") or "mask", [subject], [subject], tidy)


def _image_file(path: str) -> ImageFile:
    name = os.path.basename(path)
    return ImageFile(path, name, name[:-4], 0, trusted=True)


def _refuse_overlap(out: str, read_from: Iterable[str], tree: str = "") -> None:
    """Exporting there would change the sources or add to them. All the folders in `tree` are read too."""
    sources = {os.path.normcase(os.path.realpath(folder)) for folder in read_from}
    for kind in get_args(Kind):
        real = os.path.realpath(os.path.join(out, kind))
        if os.path.normcase(real) in sources or (tree and is_inside(real, os.path.realpath(tree))):
            raise ModpipeError(
                f"Exporting to {out} would write among the source's own images.",
                "Choose another folder with -o.",
            )
