"""`lock`: writes down what modpipe needs from the game, so that a build server can do without it."""

import os
from functools import partial
from itertools import islice
from typing import Any, Unpack, cast

import msgspec
from msgspec import Struct

from modpipe.checks.lock import all_pairs
from modpipe.files.cache import Cache
from modpipe.files.disk import read_file
from modpipe.files.locks import turn_at
from modpipe.files.workers import Progress, each
from modpipe.files.writing import remove_temporaries, write_file, writing_to
from modpipe.games import GameId
from modpipe.games.asset import Asset
from modpipe.games.recording import FromPixels, record_game
from modpipe.materials.library import Library, open_library
from modpipe.materials.loader import Loader
from modpipe.materials.locked import lock_key, parsed, without_pixels
from modpipe.materials.material import StockMaterial, recipe_digest
from modpipe.packs.stack import with_bases
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData, ModpipeError, needing_memory
from modpipe.project import lock_file
from modpipe.project.lock_file import Lock, data_files, hash_file, lock_text
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.coverage import cached_areas
from modpipe.resolution.sources import Sources


class Locked(Struct, frozen=True):
    """`written` is False if the file was already right."""

    file: str
    written: bool
    textures: int
    levels: int
    diagnostics: list[Diagnostic]


def lock(mod: StrPath = ".", *, progress: Progress | None = None, **options: Unpack[Options]) -> Locked:
    """Writes `modpipe.lock` into the mod's folder. It needs the game."""
    opened = with_bases(Mod(mod, options, locking=True))
    game, path = opened.game, os.path.join(opened.folder, lock_file.FILE_NAME)
    would_lose = opened.lock and opened.lock.data.installed  # it knows more than the few files at hand
    if not game.installed and (not game.assets or would_lose):
        raise ModpipeError(
            "The game was not found, so it cannot be locked.", "Say where it is with --game-dir."
        )
    with needing_memory("this lock"):
        library = open_library(Sources(opened), None, Cache(opened.folder), progress)
        pixels = _learn_from_pixels(library, progress)
        compared = _record_comparisons(library, pixels)
        areas = {level: cached_areas(opened, level) for level in game.levels}
        data = record_game(game, opened.shown, pixels, areas)
    read = [one for one in data_files(game, opened.game_disk) if not os.path.isabs(opened.shown(one))]
    text = lock_text(
        Lock(
            format=1,
            mod=opened.name,
            place=opened.shown(opened.folder),
            game=cast(GameId, game.traits.id),
            files={opened.shown(one): hash_file(one) for one in read},
            data=data,
            compared=compared,
        )
    )
    if written := not _holds(path, text):
        with turn_at(opened.folder), writing_to(path, is_chosen=False):
            remove_temporaries(opened.folder)
            write_file(path, text)
    library.cache.save()
    opened.memo.save()
    return Locked(path, written, len(game.assets), len(game.levels), opened.report())


def _holds(path: str, text: bytes) -> bool:
    try:
        return read_file(path, lock_file.MAX_BYTES).replace(b"\r\n", b"\n") == text
    except BadData:
        return False


def _learn_from_pixels(library: Library, progress: Progress | None) -> dict[Asset, FromPixels]:
    mod, stocks = library.resolution.mod, _stocks(library)

    def learn_all() -> list[FromPixels]:
        return each(partial(_learn, library.cache), list(stocks.values()), progress, "Reading the game")

    question = "pixels", [[recipe_digest(stock.recipe) for stock in some] for some in stocks.values()]
    return dict(zip(stocks, mod.memo.get(question, list[FromPixels], learn_all), strict=True))


def _stocks(library: Library) -> dict[Asset, list[StockMaterial]]:
    """Each of the game's pictures, as the mission has it and then each level that shows or replaces it."""
    game = library.resolution.mod.game
    seen_in = {asset: [MISSION] for asset in game.assets.values()}
    for level in game.levels:
        usage, replaced = game.usage(level), library.resolution.scopes[level]
        for key in game.assets.keys() & {*replaced, *(usage.shown if usage else ())}:
            seen_in[game.assets[key]].append(level)
        for asset in game.own_art(level).values():
            seen_in.setdefault(asset, []).append(level)
    return {asset: [library.stock(asset, level) for level in levels] for asset, levels in seen_in.items()}


def _learn(cache: Cache, stocks: list[StockMaterial]) -> FromPixels:
    from modpipe.materials.repaints.compare import compare_with_any

    loader, first = Loader(cache), stocks[0]
    by_palette = {stock.palette.name if stock.palette else "": stock for stock in stocks}
    try:
        looks = {name: [look for _, look in one.appearances(loader)] for name, one in by_palette.items()}
        plain = [
            compare_with_any(frame.picture, frame.glow.mask if frame.glow else None, first.keyed)
            for frame in first.frames(loader)
        ]
    except BadData:
        return {}, []
    return looks, msgspec.to_builtins(plain) if all(plain) else []


def _record_comparisons(library: Library, pixels: dict[Asset, FromPixels]) -> dict[str, list[dict[str, Any]]]:
    """Only those that do not follow from the game's picture alone."""
    recorded = {}
    for texture, level, pairs in all_pairs(library):
        found = iter(library.comparisons(texture, level))
        for pair in pairs:
            frames = tuple(islice(found, len(pair.frames)))
            assumed = without_pixels(pair, parsed(pixels[pair.stock.asset][1]))
            if frames and (
                not assumed or [one.stock_tiles for one in assumed] != [one.stock_tiles for one in frames]
            ):
                recorded[lock_key(pair)] = msgspec.to_builtins(list(frames))
    return dict(sorted(recorded.items()))
