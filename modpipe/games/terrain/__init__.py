"""Terrain tile sheets, as Dune II - The Maker describes them in XML."""

import os

from modpipe.files.disk import Disk
from modpipe.games.protocol import Game, GameTraits

TRAITS = GameTraits(id="terrain", title="Terrain sheets")


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    if not path.lower().endswith(".xml") or os.path.isdir(path):
        return None
    from modpipe.games.terrain.game import Terrains

    return Terrains(TRAITS, disk, path)
