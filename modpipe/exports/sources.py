"""From a path to the images that it holds."""

import os
from functools import partial

from msgspec.structs import replace

from modpipe.exports.items import SourceContents, keep_apart, stock_item
from modpipe.exports.packs import looks_like_a_pack, of_pack
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, is_inside, is_unicode
from modpipe.files.text import fold
from modpipe.games import open_source
from modpipe.games.asset import Asset
from modpipe.games.protocol import Game
from modpipe.images.palette import Palette
from modpipe.images.read import EXTENSIONS
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import listed
from modpipe.project.mappings import FILE_NAME, MISSION
from modpipe.project.palettes import Palettes
from modpipe.project.paths import existing_folder, folder_meant
from modpipe.project.settings import Options, StrPath, check_options

_SOURCES = (
    "Give a game's folder, an archive (HOG, PIG, POG, GOB, WAD, PK3, PAK, BSP or zip), a mod's folder, "
    "a pack, a terrain XML file or one picture."
)


def open_contents(
    source: StrPath,
    level: str | int | None,
    options: Options,
    cache: Cache,
    *,
    scene: bool,
    still_stock: bool,
) -> SourceContents:
    check_options(options)
    disk, path = Disk(), os.path.abspath(folder_meant(source))
    _check_readable(disk, path, os.fspath(source))
    given = options.get("game_dir")
    game_folder = existing_folder(given, "game folder") if given else None
    is_image = os.path.isfile(path) and path.lower().endswith(EXTENSIONS)
    # A folder with both levels and textures counts as game data, except for --scene and --still-stock.
    is_mod = bool(disk.file(path, FILE_NAME) or ((scene or still_stock) and disk.folder(path, "textures")))
    as_pack = partial(of_pack, path, level, options, cache, still_stock=still_stock)
    if not is_mod and looks_like_a_pack(path) and (pack := as_pack()):
        return pack
    if still_stock and not is_mod:
        message = f"{os.fspath(source)} is no mod, so --still-stock has nothing to leave out."
        raise ModpipeError(message, "Give the mod's folder, or leave out --still-stock.")
    if not (is_image or is_mod) and (game := open_source(disk, path, game_folder, options.get("game"))):
        home = path if os.path.isdir(path) else os.path.dirname(path)
        return _of_game(game, disk, (home, game_folder or home), _level_id(level, game), options)
    if not (is_image or is_mod or disk.folder(path, "textures")):
        if pack := as_pack():
            return pack
        whose = f"for {chosen} " if (chosen := options.get("game")) else ""
        raise ModpipeError(f"{os.fspath(source)} holds nothing {whose}that can be exported.", _SOURCES)
    from modpipe.exports import replacements

    if not is_image:
        return replacements.of_mod(path, level, options, cache, still_stock=still_stock)
    if level is not None:
        raise ModpipeError("A picture file has no levels.", "Leave out --level.")
    return replacements.of_image(disk, path, game_folder, options)


def _check_readable(disk: Disk, path: str, typed: str) -> None:
    if not (os.path.isfile(path) or os.path.isdir(path)):
        raise ModpipeError(f"There is no file or folder {typed}.", _SOURCES)
    if not is_unicode(path):
        raise ModpipeError("The path of the source is not valid Unicode.", "Rename it.")
    if not os.access(path, os.R_OK) or disk.listing(path).error:
        raise ModpipeError(f"{typed} cannot be read.", "Check its permissions.")


class _ChosenPalettes(Palettes):
    """`--palette` beats the game's choice, but for an image such as WAIT.BM that has a palette to itself."""

    def __init__(self, game: Game, disk: Disk, options: Options) -> None:
        super().__init__(game, disk, options.get("palette"), options.get("fullbright"))
        self._chosen: dict[tuple[Asset, str | None], Palette | None] = {}

    def of(self, asset: Asset, level: str | None) -> Palette | None:
        if (asset, level) not in self._chosen:  # the choice may take a look at every level
            own = super().of(asset, level)
            if own and self.given and fold(own.name.rpartition(".")[0]) != fold(asset.name):
                own = replace(self.given, shades=self.given.shades or own.shades)
            self._chosen[asset, level] = own
        return self._chosen[asset, level]


def _level_id(typed: str | int | None, game: Game) -> str | None:
    if typed is None:
        return None
    from modpipe.resolution.levels import parse_level

    if not game.levels:
        raise ModpipeError("The source has no levels.", "Leave out --level.")
    level = parse_level(typed, game, game.levels)
    if level != MISSION and level not in game.levels:  # the game may have it, but this source does not
        raise ModpipeError(f"The source has no level {typed}.", f"Its levels are {listed(game.levels, 40)}.")
    return None if level == MISSION else level


def _of_game(
    game: Game, disk: Disk, homes: tuple[str, ...], level: str | None, options: Options
) -> SourceContents:
    palettes = _ChosenPalettes(game, disk, options)
    variants = [
        stock_item(key, asset, palettes, one, one)
        for one in game.levels
        for key, asset in game.own_art(one).items()
    ]
    brought = {variant.asset for variant in variants}  # a mission lists these among its assets too
    common = [
        stock_item(key, asset, palettes, level) for key, asset in game.assets.items() if asset not in brought
    ]
    keep_apart([*common, *variants])
    if level:
        usage, own = game.usage(level), game.own_art(level)
        used = usage.may_show.difference(own) if usage else frozenset()
        usual = [one for one in common if one.key in used]
        usual += [one for one in variants if one.level == level]
    else:
        usual = [one for one in (*common, *variants) if one.asset and not one.asset.inherited]

    def portable(problem: Diagnostic) -> Diagnostic:
        home = next((home for home in homes if is_inside(problem.file, home)), None)
        file = os.path.relpath(problem.file, home) if home else problem.file
        return replace(problem, file=file.replace(os.sep, "/"))

    def report(found: list[Diagnostic]) -> list[Diagnostic]:
        return tidy(map(portable, (*game.problems, *found)))

    items = usual if level else [*common, *variants]
    shown = {one.key: one for one in (*common, *usual)}
    return SourceContents(game, options.get("encoding") or "mask", items, usual, report, level, shown.get)
