"""Image files as sources: what a mod resolves to, or one dds, png or tga."""

import os
from collections.abc import Iterable, Sequence
from typing import get_args

from modpipe.exports.items import Contents, Item, keep_apart, stock_item
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, is_inside
from modpipe.games import find_game
from modpipe.games.protocol import Asset, Kind
from modpipe.images.channels import EMISSIVE
from modpipe.images.info import probe
from modpipe.images.names import file_stem, split_frame, texture_name
from modpipe.images.palette import Palette
from modpipe.images.read import EXTENSIONS
from modpipe.materials.emissive.methods import Recipe
from modpipe.materials.library import Library
from modpipe.materials.loader import InputFile
from modpipe.materials.material import FileMaterial, Image
from modpipe.problems.diagnostics import tidy
from modpipe.problems.errors import ModpipeError
from modpipe.project.mod import Mod
from modpipe.project.palettes import Palettes
from modpipe.project.settings import Options
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture


def of_mod(folder: str, out: str, typed_level: str | int | None, options: Options, cache: Cache) -> Contents:
    sources = Sources(Mod(folder, options))
    mod, level = sources.mod, sources.level(typed_level)
    resolution = Resolution(sources, [level])
    textures = [one for one in resolution.replacements(level).values() if not one.is_games]
    own_textures = mod.disk.folder(folder, "textures") or os.path.join(folder, "textures")
    _refuse_overlap(out, {pick.folder.path for texture in textures for pick in texture.picks}, own_textures)
    library = Library(resolution, cache)
    items = [item for texture in textures if (item := _item_of(texture, library, level))]
    keep_apart(items)
    problems = resolution.problems(textures)
    return Contents(mod.game, mod.encoding, items, items, lambda found: mod.report(problems, found))


def _item_of(texture: Texture, library: Library, level: str) -> Item | None:
    mod = library.resolution.mod
    palettes, seen_in = mod.palettes, mod.game_level(level)
    if art := texture.source.art:
        return stock_item(texture.key, art, palettes, seen_in)
    material = library.replacement(texture, level)
    if not material or len(material.images) < len(texture.picks):
        return None  # the resolver has said why
    numbers = range(len(texture.rects)) or [pick.number for pick in texture.picks if pick.number is not None]
    palette = palettes.of(texture.asset, seen_in) if texture.asset else None
    return _item(
        texture.key, material, numbers, palette or next(iter(palettes.declared), None), texture.asset
    )


def of_image(disk: Disk, path: str, out: str, game_folder: str | None, options: Options) -> Contents:
    """A map that lies beside the image counts, as it does in a mod."""
    folder, stem = os.path.split(path[:-4])
    _refuse_overlap(out, [folder])
    game = find_game(disk, game_folder or folder, game_folder or folder, options.get("game"))
    palettes = Palettes(game, disk, options.get("palette"), options.get("fullbright"))
    beside = (disk.file(folder, stem + suffix + end) for suffix in EMISSIVE.suffixes for end in EXTENSIONS)
    painted = next(filter(None, beside), None)
    image = Image(_input(path), {EMISSIVE.name: _input(painted)} if painted else {})
    material = FileMaterial([image], (), Recipe(tuple(palettes.declared), palettes.fullbright))
    base, number = split_frame(stem)
    numbers = () if number is None else (number,)
    item = _item(texture_name(base), material, numbers, next(iter(palettes.declared), None), None)
    return Contents(game, options.get("encoding") or "mask", [item], [item], tidy)


def _input(path: str) -> InputFile:
    name = os.path.basename(path)
    return InputFile(path, name, name[:-4], probe(path))


def _item(
    key: str, material: FileMaterial, numbers: Sequence[int], palette: Palette | None, replaces: Asset | None
) -> Item:
    name, kind = (replaces.name, replaces.kind) if replaces else (key, "textures")
    return Item(
        key=key,
        name=name,
        stem=file_stem(name),
        kind=kind,
        origin=material.files[0].shown,
        material=material,
        numbers=numbers,
        palette=palette,
        replaces=replaces,
    )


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
