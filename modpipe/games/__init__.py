"""The games, behind the one protocol in `protocol.py`."""

from importlib import import_module
from typing import Literal, cast, get_args

from modpipe.disk import Disk
from modpipe.games.protocol import Game, Reader

GameId = Literal["descent", "dark-forces", "doom", "quake"]
GAME_IDS: tuple[GameId, ...] = get_args(GameId)


def reader(name: str) -> Reader:
    return cast(Reader, import_module(f"modpipe.games.{name.replace('-', '_')}"))


def find_game(disk: Disk, game_folder: str, mod_folder: str, chosen: GameId | None) -> Game:
    """The game whose data lies in these folders; with none, the chosen game or Descent, without data."""
    for name in (chosen,) if chosen else GAME_IDS:
        if game := reader(name).find_data(disk, game_folder, mod_folder):
            return game
    return Game(reader(chosen or "descent").DIALECT)


def open_source(disk: Disk, path: str, game_folder: str | None, chosen: GameId | None) -> Game | None:
    """Game data to export, or None if no reader knows it."""
    for name in (chosen,) if chosen else (*GAME_IDS, "terrain"):
        if game := reader(name).open_source(disk, path, game_folder):
            return game
    return None
