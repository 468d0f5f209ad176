"""Descent 1 and 2, and D2X-XL. Format modules are imported only once a file of theirs has been seen."""

import os

from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.protocol import Game, GameTraits

TRAITS = GameTraits(
    id="descent",
    title="Descent",
    key_colour=True,
    named_levels=False,
    winning_level_art="POG",
    pack_target="d2x-xl",
    mod_files=r""".*\.(hog|m[sn][n2]|[rs][dl][l2]|pog|dtx|pg1|hxm|ham|vham|lgt|clr|sng|txb|tex|256|pig|s11|s22)
        | .*\.(ogg|mp3|flac|wav|mid|hmp|hmq) | (.*/)?playlist\.txt
        | (models|wallpapers)/.*\.(oof|ase|pof|tga|png|dds)""",
    game_files=r"""(.*/)?( (descent2?|d2demo)\.(hog|pig|ham|s11|s22) | (groupa|water|fire|ice|alien[12])\.pig
        | d2x(-xl)?\.hog | (intro|other|robots|d2x)-[hl]\.mvl )""",
)

MISSION_FILES = (".mn2", ".msn")
LEVEL_FILES = (".sdl", ".rdl", ".sl2", ".rl2")
ART_FILES = (".pog", ".dtx", ".pg1")
_DATA_FILES = (".pig", ".hog")
_SOURCE_FILES = (*_DATA_FILES, *MISSION_FILES, *LEVEL_FILES, *ART_FILES)


def stem(name: str) -> str:
    return fold(os.path.splitext(name)[0])


def data_folders(disk: Disk, game_folder: str) -> list[str]:
    return _with_subfolders(disk, game_folder, "data")


def mission_folders(disk: Disk, mod_folder: str) -> list[str]:
    return _with_subfolders(disk, mod_folder, "missions", "mission", "levels")


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    missions = [*mission_folders(disk, mod_folder), *_with_subfolders(disk, game_folder, "missions")]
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


def _with_subfolders(disk: Disk, folder: str, *names: str) -> list[str]:
    return [folder, *filter(None, (disk.folder(folder, name) for name in names))]


def _hold(disk: Disk, folders: list[str], extensions: tuple[str, ...]) -> bool:
    return any(disk.files(folder, *extensions) for folder in folders)
