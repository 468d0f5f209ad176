"""Star Wars: Dark Forces, with files found as The Force Engine finds them."""

import os

from modpipe.files.disk import Disk
from modpipe.games.dark_forces.traits import OWN_ENDINGS, ZIPS, stock_gobs
from modpipe.games.dark_forces.traits import TRAITS as TRAITS
from modpipe.games.protocol import Game


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    if not stock_gobs(disk, game_folder) and not disk.files(mod_folder, *OWN_ENDINGS, *ZIPS):
        return None
    from modpipe.games.dark_forces.locate import open_mod

    return open_mod(disk, game_folder, mod_folder)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    is_folder = os.path.isdir(path)
    if not (
        disk.files(path, *OWN_ENDINGS, *ZIPS) if is_folder else path.lower().endswith(OWN_ENDINGS + ZIPS)
    ):
        return None
    from modpipe.games.dark_forces.locate import open_file, open_folder

    return (open_folder if is_folder else open_file)(disk, path, game_folder)
