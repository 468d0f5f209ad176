"""Image files as sources: what a mod resolves to, or one dds, png or tga."""

import os
from collections.abc import Sequence

from modpipe.exports.items import Item, SourceContents, keep_apart, stem_for, stock_item
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk
from modpipe.games import find_game
from modpipe.games.asset import Asset
from modpipe.images.channels import EMISSIVE
from modpipe.images.info import probe
from modpipe.images.names import file_stem, split_frame, texture_name
from modpipe.images.palette import Palette
from modpipe.materials.emissive.methods import Recipe
from modpipe.materials.library import Library, open_library
from modpipe.materials.loader import InputFile
from modpipe.materials.material import FileMaterial, ImageAndMaps
from modpipe.materials.unpainted import painted_keys
from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import tidy
from modpipe.problems.errors import ModpipeError
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.palettes import Palettes
from modpipe.project.settings import Options
from modpipe.resolution.image_folders import emissive_map_beside
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture


def of_mod(
    folder: str, typed_level: str | int | None, options: Options, cache: Cache, *, still_stock: bool
) -> SourceContents:
    """The mod's replacements or, with `still_stock`, the game's images for all that it does not replace."""
    sources = Sources(open_mod(folder, options))
    mod, level = sources.mod, sources.level(typed_level)
    if still_stock and mod.is_locked:
        message = "--still-stock needs the game's own pictures, and only the lock is here."
        raise ModpipeError(message, "Say where the game is, with --game-dir.")
    if still_stock:  # it shows none of the mod's pictures, so they need not be compared with the game's
        library = Library(Resolution(sources, [level]), cache)
    else:
        library = open_library(sources, [level], cache, None)
    resolution = library.resolution
    textures = [one for one in resolution.replacements(level).values() if not one.is_games]
    problems = resolution.problems(textures)

    def shown(key: str) -> Item | None:
        texture = resolution.texture(key, level)
        return (texture and _item_of(texture, library, level)) or _original(mod, key, level)

    read_from: list[str] = []
    if still_stock:
        found = [_original(mod, key, level) for key in _still_stock(library, level)]
    else:
        found = [_item_of(texture, library, level) for texture in textures]
        read_from = list({pick.folder.path for texture in textures for pick in texture.picks})
    keep_apart(items := list(filter(None, found)))
    own_textures = mod.disk.folder(folder, "textures") or os.path.join(folder, "textures")
    return SourceContents(
        mod.game,
        mod.encoding,
        items,
        items,
        lambda found: mod.report(problems, found),
        mod.game_level(level),
        shown,
        read_from,
        "" if still_stock else own_textures,
    )


def _still_stock(library: Library, level: str) -> list[str]:
    """What a level shows, or else what any level does, that the mod does not replace."""
    resolution, game = library.resolution, library.resolution.mod.game
    usages = [
        usage for one in (game.levels if level == MISSION else [level]) if (usage := resolution.usage(one))
    ]
    if not usages:
        hint = "Say where the game is, with --game-dir."
        raise ModpipeError("What is still stock cannot be told without the game's levels.", hint)
    used = set[str]().union(*(usage.may_show for usage in usages))
    return sorted(used - painted_keys(library, level, used))


def _original(mod: Mod, key: str, level: str) -> Item | None:
    seen_in = mod.game_level(level)
    if seen_in and (variant := mod.game.own_art(seen_in).get(key)):
        return stock_item(key, variant, mod.palettes, seen_in, seen_in)
    asset = mod.game.assets.get(key)
    return stock_item(key, asset, mod.palettes, seen_in) if asset else None


def _item_of(texture: Texture, library: Library, level: str) -> Item | None:
    mod = library.resolution.mod
    palettes, seen_in = mod.palettes, mod.game_level(level)
    if art := texture.source.art:
        return stock_item(texture.key, art, palettes, seen_in)
    if not (material := library.whole_replacement(texture, level)):
        return None  # the resolver has said why
    numbers = range(len(texture.rects)) or [pick.number for pick in texture.picks if pick.number is not None]
    item = _item(texture.key, material, numbers, palettes.for_shading(texture.asset, seen_in), texture.asset)
    if texture.asset:
        item.stem = stem_for(mod.game, texture.asset)
    return item


def of_image(disk: Disk, path: str, game_folder: str | None, options: Options) -> SourceContents:
    """A map that lies beside the image counts, as it does in a mod."""
    folder, stem = os.path.split(path[:-4])
    game = find_game(disk, game_folder or folder, game_folder or folder, options.get("game"))
    palettes = Palettes(game, disk, options.get("palette"), options.get("fullbright"))
    painted = emissive_map_beside(disk, folder, stem)
    image = ImageAndMaps(_input(path), {EMISSIVE.name: _input(painted)} if painted else {})
    material = FileMaterial([image], (), Recipe.of(palettes))
    base, number = split_frame(stem)
    numbers = () if number is None else (number,)
    item = _item(texture_name(base), material, numbers, palettes.for_shading(None, None), None)
    return SourceContents(game, options.get("encoding") or "mask", [item], [item], tidy, read_from=[folder])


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
