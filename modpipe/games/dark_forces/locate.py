"""Which files on disk make up a game, a mod or a source, best first."""

import os

from modpipe.files.disk import Disk, folders_up
from modpipe.files.ownership import is_pack
from modpipe.games.dark_forces.game import DarkForces
from modpipe.games.dark_forces.gob import gob_entries
from modpipe.games.dark_forces.traits import IMAGES, OWN_ENDINGS, STOCK_GOBS, ZIPS, stock_gobs
from modpipe.games.mounts import GameFile, Mounts
from modpipe.problems.diagnostics import diagnose
from modpipe.problems.wording import listed

# These files say how images look and where they are used.
_CONTEXT = (".lvl", ".lev", ".o", ".inf", ".3do", ".pal", ".cmp")
_NEEDED_GOBS = {"dark.gob", "textures.gob", "sprites.gob"}
_NOT_MODS = (*STOCK_GOBS, "enhanced.gob")
_FOLDERS_AROUND = 3  # a source's own, and two above it for GAME/Mods/NAME


def open_mod(disk: Disk, game_folder: str, mod_folder: str) -> DarkForces | None:
    files = Mounts(disk)
    if not _mount_mod(files, mod_folder) and not stock_gobs(disk, game_folder):
        return None
    own = sorted({file.path for file in files.values()})
    game = _with_game(files, game_folder)
    game.mission_files = [path for path in own if path.lower().endswith((".gob", *ZIPS))]
    return game


def open_folder(disk: Disk, folder: str, game_folder: str | None) -> DarkForces | None:
    files = Mounts(disk)
    if disk.file(folder, "dark.gob"):
        return _with_game(files, folder, inherited=False)
    return _with_game(files, game_folder or _game_around(disk, folder)) if _mount_mod(files, folder) else None


def open_file(disk: Disk, path: str, game_folder: str | None) -> DarkForces | None:
    files = Mounts(disk)
    name = path.lower()
    if name.endswith(ZIPS):
        # A PK3 too damaged to look into is more likely Doom's.
        if not _mount_zip(files, path) and (not files.problems or name.endswith(".pk3")):
            return None
    elif name.endswith(".gob"):
        _mount_gob(files, path)
    else:
        files.mount_loose([path])
    folder = os.path.dirname(path)
    files.mount_loose(disk.files(folder, *_CONTEXT), inherited=True)
    return _with_game(files, game_folder or _game_around(disk, folder))


def _mount_mod(files: Mounts, folder: str) -> bool:
    """Returns whether the folder holds anything of Dark Forces."""
    disk = files.disk
    files.mount_loose(disk.files(folder, *IMAGES, *_CONTEXT))
    archives = disk.files(folder, ".gob")
    if disk.file(folder, "dark.gob"):  # the mod lies in the game's own folder
        archives = [path for path in archives if os.path.basename(path).lower() not in _NOT_MODS]
    for path in archives:
        _mount_gob(files, path)
    archives += [
        path for path in disk.files(folder, *ZIPS) if not is_pack(disk, path) and _mount_zip(files, path)
    ]
    if len(archives) > 1:
        names = listed([os.path.basename(path) for path in archives])
        message = f"The game loads one archive of a mod, but there are several: {names}."
        hint = "They are read as one, and the first to hold a file wins. Move away those that do not belong."
        files.problems.append(diagnose("odd-data", archives[1], message, hint))
    return bool(archives or disk.files(folder, *OWN_ENDINGS))


def _mount_gob(files: Mounts, path: str, inherited: bool = False) -> bool:
    return files.mount_archive(GameFile.on_disk(files.disk, path, inherited), gob_entries)


def _mount_zip(files: Mounts, path: str) -> bool:
    """Mounts the last GOB in it, then its top-level files. Returns whether it is a Dark Forces mod at all."""
    from modpipe.files.zips import zip_members

    archive = GameFile.on_disk(files.disk, path)
    blobs = archive.read(zip_members, files.problems) or ()
    members = [archive.member(blob) for blob in blobs if not blob.name.rpartition("/")[2].startswith("._")]
    gobs = [member for member in members if member.name.lower().endswith(".gob")]
    loose = [member for member in members if "/" not in member.name]
    if not gobs and not any(member.name.lower().endswith(OWN_ENDINGS) for member in loose):
        return False
    if gobs:
        files.mount_archive(gobs[-1], gob_entries)
    files.mount(loose)
    return True


def _with_game(files: Mounts, folder: str | None, inherited: bool = True) -> DarkForces:
    """What is mounted so far, on top of the game in `folder`."""
    if folder is None:
        return DarkForces(files, complete=False)
    files.mount_loose(files.disk.files(folder, *IMAGES, *_CONTEXT), inherited)
    whole = [path for path in stock_gobs(files.disk, folder) if _mount_gob(files, path, inherited)]
    return DarkForces(files, _NEEDED_GOBS.issubset(os.path.basename(path).lower() for path in whole))


def _game_around(disk: Disk, folder: str) -> str | None:
    return next((one for one in folders_up(folder, _FOLDERS_AROUND) if disk.file(one, "dark.gob")), None)
