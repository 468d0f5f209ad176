"""Packs as mods in the cache, for the commands that read a pack without being asked to import it."""

import os
import re
import shutil
import time
from functools import partial
from typing import cast

from msgspec import Struct

from modpipe.files import cache
from modpipe.files.disk import Disk, list_folder, take_stamp
from modpipe.files.writing import temporary_name, writing_to
from modpipe.games import GameId
from modpipe.games.protocol import Game
from modpipe.packs.contents import PackContents
from modpipe.packs.import_plan import Installation
from modpipe.packs.imports.importing import (
    Imported,
    Search,
    find_installation,
    open_contents,
    recognise,
    unpack,
)
from modpipe.packs.targets import find_target
from modpipe.problems.errors import BadData
from modpipe.project.paths import existing_folder
from modpipe.project.settings import Options

_RECORD = "record"
_REPLACEMENTS = r"(^|/)(hires(-by-name)?/|hirestex\.|texture-mappings\.txt$)"
_TEXTURES = r"(^|/)textures/.+\.(tga|png|jpe?g|dds)$"
_ALSO = {"gzdoom": _REPLACEMENTS, "tfe": r"\.(raw|fxx|wxx)$"}  # in a PK3 for Doom, `textures/` is game data


class CachedMod(Struct, frozen=True):
    """`game_dir` is the game that was given or that the pack lies in. The mod itself lies in none."""

    folder: str
    game_dir: str | None
    imported: Imported
    version: bytes  # of the pack that it was made from

    def options(self, given: Options) -> Options:
        """For opening the mod."""
        return {**given, "game_dir": self.game_dir} if self.game_dir and not given.get("game_dir") else given


def holds_replacements(path: str) -> bool:
    """Whether it is a pack, and not just game data."""
    try:
        contents = PackContents(path)
    except BadData:
        return False
    target = recognise(contents, None, partial(find_installation, path, path, None))
    pattern = re.compile(f"{_REPLACEMENTS}|{_ALSO.get(target.name, _TEXTURES)}", re.IGNORECASE)
    return any(map(pattern.search, contents.files))


def cached_mod(pack: str, options: Options) -> CachedMod:
    """The pack is imported again only when it has changed. Raises `ModpipeError`."""
    path = os.path.abspath(pack)
    given = existing_folder(typed, "game folder") if (typed := options.get("game_dir")) else None
    game_files = Disk().files(given or os.path.dirname(path), ".wad", ".gob", ".hog")  # it may be new there
    search = partial(find_installation, path, path, given)
    return _cached(path, Disk(), options.get("game"), search, (given, game_files))


def cached_base(pack: str, disk: Disk, game: Game, is_sure: bool) -> CachedMod:
    """As `cached_mod`, with a game that is open. Unless `is_sure`, that game is only the default."""
    chosen, about_game = cast(GameId, game.traits.id), cache.digest(list(game.assets))
    return _cached(pack, disk, chosen if is_sure else None, lambda _: Installation(game, None), about_game)


def _cached(path: str, disk: Disk, game: GameId | None, search: Search, about_game: object) -> CachedMod:
    version = cache.digest(_stamps_below(path, disk) if os.path.isdir(path) else disk.stamp(path))
    home = cache.cache_folder("imports")
    entry = os.path.join(home, cache.digest((path, game, about_game)).hex())
    with writing_to(home, is_chosen=False):
        found = cache.load(os.path.join(entry, _RECORD), CachedMod)
        if not (found and found.version == version and _is_whole(found)):
            _prune(home, entry)
            found = _import(path, entry, version, game, search)
        os.utime(entry)
    return found


def _stamps_below(folder: str, disk: Disk) -> object:
    own = open_contents(folder).disk
    disk.listings |= own.listings
    disk.stamps |= own.stamps
    return own.stamps


def _import(pack: str, entry: str, version: bytes, game: GameId | None, search: Search) -> CachedMod:
    """It is unpacked under a temporary name, so that two commands can do this at once."""
    inner = os.path.join("mod", os.path.splitext(os.path.basename(pack))[0].strip(". ") or "pack")
    staging = temporary_name(os.path.dirname(entry))
    try:
        imported = unpack(pack, os.path.join(staging, inner), game, search)
        game_dir = search(game or find_target(imported.target).game).folder
        found = CachedMod(os.path.join(entry, inner), game_dir, imported, version)
        cache.save(os.path.join(staging, _RECORD), found)
        try:
            os.rename(staging, entry)
        except OSError:
            if not os.path.isdir(entry):  # or else the other command was quicker
                raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return found


def _is_whole(found: CachedMod) -> bool:
    """A cleaning program may have removed some of its files."""
    folders = {file.file.rpartition("/")[0] for file in found.imported.files}
    present = {
        f"{one}/{name}" for one in folders for name in list_folder(os.path.join(found.folder, one)).files
    }
    return all(file.file in present for file in found.imported.files if "/" in file.file)


def _prune(home: str, outdated: str) -> None:
    for name in list_folder(home).folders:
        stamp = take_stamp(folder := os.path.join(home, name))
        if folder == outdated or (stamp and time.time() - stamp[1] / 1e9 > cache.KEEP_SECONDS):
            shutil.rmtree(folder, ignore_errors=True)
