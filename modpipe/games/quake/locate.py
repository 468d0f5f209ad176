"""Which files on disk make up a game, a mod or a source, best first."""

import os
from collections.abc import Iterator

from modpipe.files.disk import Disk, folders_up
from modpipe.games.quake.game import Quake
from modpipe.games.quake.mounts import COLORMAP_FILE, PALETTE_FILE, QuakeMounts
from modpipe.games.quake.traits import BASE

_FOLDERS_AROUND = 4  # a source's own, and three above it for GAME/mods/NAME/maps


def open_mod(disk: Disk, folders: list[str], mod_folder: str) -> Quake | None:
    files = QuakeMounts(disk)
    for folder in folders:
        files.mount_folder(folder, inherited=folder != mod_folder or _is_base(folder))
    if not _holds_anything(files):
        return None
    game = Quake(files)
    game.has_stock_maps = any(file.inherited and path.endswith(".bsp") for path, file in files.items())
    game.complete = game.installed and not game.problems
    return game


def open_folder(disk: Disk, folder: str, game_folder: str | None) -> Quake | None:
    files = QuakeMounts(disk)
    own = _with_base(disk, folder)
    for one in own:
        files.mount_folder(one, inherited=False)
    if not _holds_anything(files):
        return None
    if not any(map(_is_base, own)):
        beneath = _with_base(disk, game_folder) if game_folder else [disk.folder(folder, "..", BASE)]
        for other in beneath:
            if other and other not in own:
                files.mount_folder(other, inherited=True)
    _borrow_palette(files, folder, None)
    return Quake(files)


def open_file(disk: Disk, path: str, game_folder: str | None) -> Quake | None:
    files = QuakeMounts(disk)
    files.mount_file(path, inherited=False)
    if path.lower().endswith((".wad", ".pk3")) and not files:
        return None
    stem, extension = os.path.splitext(os.path.basename(path))
    if extension.lower() == ".bsp" and (lit := disk.file(os.path.dirname(path), f"{stem}.lit")):
        files.mount_file(lit, inherited=False)
    _borrow_palette(files, os.path.dirname(path), game_folder)
    return Quake(files)


def _holds_anything(files: QuakeMounts) -> bool:
    """A damaged PK3 alone is no sign of Quake."""
    return bool(files) or any(not problem.file.lower().endswith(".pk3") for problem in files.problems)


def _borrow_palette(files: QuakeMounts, folder: str, game_folder: str | None) -> None:
    """Takes the palette and the colormap, and nothing else, from the first folder that has each."""
    wanted = (PALETTE_FILE, COLORMAP_FILE)
    for candidate in _folders_around(files.disk, folder, game_folder):
        if all(path in files for path in wanted):
            return
        around = QuakeMounts(files.disk)
        around.mount_folder(candidate, inherited=True)
        for path in wanted:
            if file := around.get(path):
                files.setdefault(path, file)


def _folders_around(disk: Disk, folder: str, game_folder: str | None) -> Iterator[str]:
    for one in filter(None, (game_folder, *folders_up(folder, _FOLDERS_AROUND))):
        yield from _with_base(disk, one)


def _with_base(disk: Disk, folder: str) -> list[str]:
    base = disk.folder(folder, BASE)
    return [folder, base] if base else [folder]


def _is_base(folder: str) -> bool:
    return os.path.basename(folder).lower() == BASE
