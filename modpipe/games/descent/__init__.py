"""Descent 1 and 2, and D2X-XL. Format modules are imported only once a file of theirs has been seen."""

from modpipe.disk import Disk
from modpipe.games.protocol import Dialect, Game

DIALECT = Dialect(
    id="descent",
    title="Descent",
    key_colour=True,
    named_levels=False,
    own_art_wins=True,
    pack_target="d2x-xl",
)


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    return None


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    return None
