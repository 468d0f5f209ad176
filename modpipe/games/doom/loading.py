"""Which archives make up a game, and in what order."""

from modpipe.disk import Disk
from modpipe.games.doom import DIALECT
from modpipe.games.protocol import Game


def open_mod(disk: Disk, paths: list[str], iwads: list[str]) -> Game | None:
    return Game(DIALECT) if iwads else None


def open_archives(disk: Disk, paths: list[str], iwads: list[str], named: bool) -> Game | None:
    return Game(DIALECT)
