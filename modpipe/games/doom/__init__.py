"""Doom and its kin: WAD and PK3."""

import os

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.ownership import is_pack
from modpipe.games.doom.traits import ARCHIVE_ENDINGS, map_files, may_be_doom
from modpipe.games.doom.traits import TRAITS as TRAITS
from modpipe.games.protocol import Game


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    own, iwads = _archives(disk, mod_folder), _iwads(disk, game_folder)
    if not own and not iwads and not map_files(disk, mod_folder):
        return None
    from modpipe.games.doom.locate import open_mod

    return open_mod(disk, mod_folder, own, iwads)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    folder, name = os.path.split(path)
    if name not in disk.listing(folder).folders and disk.file(folder, name):
        own = [path] if may_be_doom(disk, path) else []
    else:
        folder, own = path, _archives(disk, path)
    if not own:
        return None
    from modpipe.games.doom.locate import open_archives

    iwads = (_iwads(disk, game_folder) if game_folder else []) or _iwads(disk, folder)
    return open_archives(disk, own, iwads, named=own == [path])


def _archives(disk: Disk, folder: str) -> list[str]:
    return [
        path
        for path in disk.files(folder, *ARCHIVE_ENDINGS)
        if may_be_doom(disk, path) and not is_pack(disk, path)
    ]


def _iwads(disk: Disk, folder: str) -> list[str]:
    return [
        path for path in disk.files(folder, *ARCHIVE_ENDINGS) if Blob.of_file(disk, path).peek(4) == b"IWAD"
    ]
