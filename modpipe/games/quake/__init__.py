"""Quake, with files found as QuakeSpasm and Ironwail find them."""

from modpipe.disk import Disk
from modpipe.games.protocol import Dialect, Game

DIALECT = Dialect(
    id="quake", title="Quake", name_length=15, fullbright=frozenset(range(224, 256)), pack_target="quake"
)

ENDINGS = (".pak", ".bsp", ".wad", ".lmp")


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    return None


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    return None
