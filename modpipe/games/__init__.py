"""The games, behind the one protocol in `protocol.py`."""

from importlib import import_module
from typing import Literal, cast, get_args

from modpipe.files.disk import Disk
from modpipe.games.protocol import Game, GamePackage
from modpipe.problems.diagnostics import diagnose

GameId = Literal["descent", "dark-forces", "doom", "quake"]
GAME_IDS: tuple[GameId, ...] = get_args(GameId)


def game_package(name: str) -> GamePackage:
    return cast(GamePackage, import_module(f"modpipe.games.{name.replace('-', '_')}"))


def find_game(disk: Disk, game_folder: str, mod_folder: str, chosen: GameId | None) -> Game:
    """The game whose data lies in these folders; with none, the chosen game or Descent, without data.

    An installed game beats one of which there is only a stray file.
    """
    names = (chosen,) if chosen else GAME_IDS
    found = [game for name in names if (game := game_package(name).find_data(disk, game_folder, mod_folder))]
    installed = [game for game in found if game.installed]
    if len(installed) > 1:
        first, second = (game.traits for game in installed[:2])
        message = f"Both {first.title} and {second.title} are in the game folder. {first.title} is used."
        hint = f'Choose with --game, or in modpipe.toml, as in game = "{second.id}".'
        installed[0].problems.append(diagnose("odd-data", game_folder, message, hint))
    return (installed or found or [Game(game_package(names[0]).TRAITS)])[0]


def open_source(disk: Disk, path: str, game_folder: str | None, chosen: GameId | None) -> Game | None:
    """Game data to export, or None if no reader knows it."""
    for name in (chosen,) if chosen else (*GAME_IDS, "terrain"):
        if game := game_package(name).open_source(disk, path, game_folder):
            return game
    return None
