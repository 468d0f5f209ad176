"""Packs as mods in the cache, for the commands that read a pack without being asked to import it."""

import os
import re
import shutil
import time
from functools import partial

from msgspec import Struct

from modpipe.files import cache
from modpipe.files.disk import Disk, list_folder, take_stamp
from modpipe.files.writing import temporary_name, writing_to
from modpipe.games import GameId
from modpipe.packs.imports.contents import Contents
from modpipe.packs.imports.importing import Imported, find_installation, import_pack, open_contents, recognise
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
        return {**given, "game_dir": self.game_dir} if self.game_dir else given


def holds_replacements(path: str) -> bool:
    """Whether it is a pack, and not just game data."""
    try:
        contents = Contents(path)
    except BadData:
        return False
    target = recognise(contents, None, partial(find_installation, path, path, None))
    pattern = re.compile(f"{_REPLACEMENTS}|{_ALSO.get(target.name, _TEXTURES)}", re.IGNORECASE)
    return any(map(pattern.search, contents.files))


def cached_mod(pack: str, options: Options) -> CachedMod:
    """The pack is imported again only when it has changed. Raises `ModpipeError`."""
    path, game = os.path.abspath(pack), options.get("game")
    given = existing_folder(typed, "game folder") if (typed := options.get("game_dir")) else None
    stamps = open_contents(path).stamps if os.path.isdir(path) else take_stamp(path)
    game_files = Disk().files(given or os.path.dirname(path), ".wad", ".gob", ".hog")  # it may be new there
    version = cache.digest((stamps, game_files))
    home = cache.cache_folder("imports")
    entry = os.path.join(home, cache.digest((path, given, game)).hex())
    with writing_to(home):
        found = cache.load(os.path.join(entry, _RECORD), CachedMod)
        if not (found and found.version == version and _is_whole(found)):
            _prune(home, entry)
            found = _import(path, entry, version, given, game)
        os.utime(entry)
    return found


def _import(pack: str, entry: str, version: bytes, given: str | None, game: GameId | None) -> CachedMod:
    """Beside its place first, so that two commands can do this at once."""
    inner = os.path.join("mod", os.path.splitext(os.path.basename(pack))[0].strip(". ") or "pack")
    staging = temporary_name(os.path.dirname(entry))
    try:
        imported = import_pack(pack, os.path.join(staging, inner), game=game, game_dir=given)
        game = game or find_target(imported.target).game
        game_dir = given or find_installation(pack, staging, None, game).folder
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
