"""Descent 1 and 2, and D2X-XL. Format modules are imported only once a file of theirs has been seen."""

import os

from modpipe.files.disk import Disk
from modpipe.games.descent.traits import (
    ART_FILES,
    LEVEL_FILES,
    MISSION_FILES,
    data_folders,
    mission_folders,
    with_subfolders,
)
from modpipe.games.descent.traits import TRAITS as TRAITS
from modpipe.games.protocol import Game

_DATA_FILES = (".pig", ".hog")
_SOURCE_FILES = (*_DATA_FILES, *MISSION_FILES, *LEVEL_FILES, *ART_FILES)


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    missions = [*mission_folders(disk, mod_folder), *with_subfolders(disk, game_folder, "missions")]
    if not (
        _hold(disk, data_folders(disk, game_folder), _DATA_FILES) or _hold(disk, missions, MISSION_FILES)
    ):
        return None
    from modpipe.games.descent.locate import game_for_mod

    return game_for_mod(disk, game_folder, mod_folder)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    is_folder = os.path.isdir(path)
    if is_folder:
        plausible = _hold(disk, [*data_folders(disk, path), *mission_folders(disk, path)], _SOURCE_FILES)
    else:
        plausible = path.lower().endswith((*_SOURCE_FILES, ".zip")) and os.path.isfile(path)
    if not plausible:
        return None
    from modpipe.games.descent.locate import SourceOpener

    source = SourceOpener(disk, path, game_folder)
    if is_folder:
        return source.open_folder()
    return source.open_zip() if path.lower().endswith(".zip") else source.open_file()


def _hold(disk: Disk, folders: list[str], extensions: tuple[str, ...]) -> bool:
    return any(disk.files(folder, *extensions) for folder in folders)
