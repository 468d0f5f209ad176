"""Which files on disk make up a game, a mod or a source, best first."""

import os

from modpipe.files.disk import Disk
from modpipe.files.ownership import is_pack
from modpipe.games.dark_forces import IMAGES, SIGNS, STOCK_GOBS, ZIPS, stock_gobs
from modpipe.games.dark_forces.files import Files
from modpipe.games.dark_forces.game import DarkForces
from modpipe.problems.diagnostics import diagnose
from modpipe.problems.wording import listed

_CONTEXT = (".lvl", ".lev", ".o", ".pal", ".cmp")  # files that say how images look and where they are used
_NEEDED_GOBS = {"dark.gob", "textures.gob", "sprites.gob"}
_NOT_MODS = (*STOCK_GOBS, "enhanced.gob")
_FOLDERS_AROUND = 3  # a source's own, and two above it for GAME/Mods/NAME


def open_mod(disk: Disk, game_folder: str, mod_folder: str) -> DarkForces | None:
    files = Files(disk)
    if not _mount_mod(files, mod_folder) and not stock_gobs(disk, game_folder):
        return None
    _mount_game(files, game_folder, inherited=True)
    return DarkForces(files)


def open_folder(disk: Disk, folder: str, game_folder: str | None) -> DarkForces | None:
    files = Files(disk)
    if disk.file(folder, "dark.gob"):
        _mount_game(files, folder, inherited=False)
    elif _mount_mod(files, folder):
        _mount_game(files, game_folder or _game_around(disk, folder), inherited=True)
    else:
        return None
    return DarkForces(files)


def open_file(disk: Disk, path: str, game_folder: str | None) -> DarkForces | None:
    files = Files(disk)
    name = path.lower()
    if name.endswith(ZIPS):
        # A PK3 too damaged to look into is more likely Doom's.
        if not files.mount_zip(path) and (not files.problems or name.endswith(".pk3")):
            return None
    elif name.endswith(".gob"):
        files.mount_gob(path)
    else:
        files.mount_loose([path])
    folder = os.path.dirname(path)
    files.mount_loose(disk.files(folder, *_CONTEXT), inherited=True)
    _mount_game(files, game_folder or _game_around(disk, folder), inherited=True)
    return DarkForces(files)


def _mount_mod(files: Files, folder: str) -> bool:
    """Returns whether the folder holds anything of Dark Forces."""
    disk = files.disk
    files.mount_loose(disk.files(folder, *IMAGES, *_CONTEXT))
    archives = disk.files(folder, ".gob")
    if disk.file(folder, "dark.gob"):  # the mod lies in the game's own folder
        archives = [path for path in archives if os.path.basename(path).lower() not in _NOT_MODS]
    for path in archives:
        files.mount_gob(path)
    archives += [
        path for path in disk.files(folder, *ZIPS) if not is_pack(disk, path) and files.mount_zip(path)
    ]
    if len(archives) > 1:
        names = listed([os.path.basename(path) for path in archives])
        message = f"The game loads one archive of a mod, but there are several: {names}."
        hint = "They are read as one, and the first to hold a file wins. Move away those that do not belong."
        files.problems.append(diagnose("odd-data", archives[1], message, hint))
    return bool(archives or disk.files(folder, *SIGNS))


def _mount_game(files: Files, folder: str | None, inherited: bool) -> None:
    if folder is None:
        return
    files.mount_loose(files.disk.files(folder, *IMAGES, *_CONTEXT), inherited)
    whole = [path for path in stock_gobs(files.disk, folder) if files.mount_gob(path, inherited)]
    files.has_stock = _NEEDED_GOBS.issubset(os.path.basename(path).lower() for path in whole)


def _game_around(disk: Disk, folder: str) -> str | None:
    for _ in range(_FOLDERS_AROUND):
        if disk.file(folder, "dark.gob"):
            return folder
        folder = os.path.dirname(folder)
    return None
