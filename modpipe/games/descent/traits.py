"""What is known about Descent without its data, and how its files are named."""

import os

from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.protocol import GameTraits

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


def stem(name: str) -> str:
    return fold(os.path.splitext(name)[0])


def data_folders(disk: Disk, game_folder: str) -> list[str]:
    return with_subfolders(disk, game_folder, "data")


def mission_folders(disk: Disk, mod_folder: str) -> list[str]:
    return with_subfolders(disk, mod_folder, "missions", "mission", "levels")


def with_subfolders(disk: Disk, folder: str, *names: str) -> list[str]:
    return [folder, *filter(None, (disk.folder(folder, name) for name in names))]
