"""Quake, with files found as QuakeSpasm and Ironwail find them."""

import os

from modpipe.files.disk import Disk
from modpipe.games.protocol import Game
from modpipe.games.quake.traits import BASE, PLACES, loose_files
from modpipe.games.quake.traits import TRAITS as TRAITS


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    base = disk.folder(game_folder, BASE)
    if not base and (game_folder == mod_folder or holds_data(disk, game_folder)):
        base = disk.folder(game_folder, "..", BASE)
    folders = [one for one in (mod_folder, game_folder, base) if one and holds_data(disk, one)]
    # A mod for any game may keep a palette.lmp beside its mapping file.
    if not any(_holds_more_than_lumps(disk, folder) for folder in folders):
        return None
    from modpipe.games.quake.locate import open_mod

    return open_mod(disk, list(dict.fromkeys(folders)), mod_folder)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    is_folder = os.path.isdir(path)
    if not (
        holds_data(disk, path) or disk.folder(path, BASE) if is_folder else path.lower().endswith(PLACES[""])
    ):
        return None
    from modpipe.games.quake.locate import open_file, open_folder

    return (open_folder if is_folder else open_file)(disk, path, game_folder)


def holds_data(disk: Disk, folder: str) -> bool:
    return any(loose_files(disk, folder).values())


def _holds_more_than_lumps(disk: Disk, folder: str) -> bool:
    files = loose_files(disk, folder)
    return any(place or not path.lower().endswith(".lmp") for place in files for path in files[place])
