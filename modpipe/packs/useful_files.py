"""Which of a mod's other files the game or a player has use for. No other ships unless it is asked for."""

import os
import re

from modpipe.files.blob import Blob
from modpipe.files.text import fold
from modpipe.project.mod import Mod
from modpipe.project.mod_folder import ModFolder

FOR_PLAYER = "for the player"

_ABOUT = r"read[ _-]?me|licen[cs]es?|copying|copyright|credits|authors|notice|change(s|log)|install|manual"
_DOCUMENT = re.compile(
    rf"""(.*[/ ._-])?({_ABOUT})([ ._-][^/]*)?\.(txt|md|rtf|docx?|odt|html?|pdf|1st|nfo)
       | (.*/)?({_ABOUT}|read\.me)
       | (docs?|licen[cs]es?)/.*\.(txt|md|html?|css|png|jpe?g|gif|svg)""",
    re.VERBOSE,
)


def is_document(relative: str) -> bool:
    """Whether a path from the mod's folder is that of a readme, a licence or the like."""
    return bool(_DOCUMENT.fullmatch(fold(relative)))


class UsefulFiles:
    """`relative` is a path from the mod's folder, with `/`. `needed` are the files that its levels use."""

    def __init__(self, mod: ModFolder) -> None:
        self._mod = mod
        self._traits = mod.game.traits
        self.needed = {*mod.game.mission_files, *mod.game.data_files()}
        self._in_game = isinstance(mod, Mod) and mod.folder == mod.game_folder and mod.game.installed

    def is_games_own(self, path: str, relative: str) -> bool:
        if path == self._mod.game.hires_folder or re.fullmatch(
            self._traits.game_files, fold(relative), re.VERBOSE
        ):
            return True
        mark = self._traits.game_signature
        return (
            bool(mark) and os.path.isfile(path) and Blob.of_file(self._mod.disk, path).peek(len(mark)) == mark
        )

    def use_of(self, path: str, relative: str) -> str | None:
        """Why the file should ship, if it should."""
        if self._is_for_game(path, relative):
            return "for the game"
        is_for_player = not self._in_game and is_document(relative)  # there it is the game's readme
        return FOR_PLAYER if is_for_player or self._describes_something(path, relative) else None

    def _is_for_game(self, path: str, relative: str) -> bool:
        """In the game's own folder, the music and the missions are not the mod's."""
        is_readable = re.fullmatch(self._traits.mod_files, fold(relative), re.VERBOSE)
        return path in self.needed or bool(is_readable and not self._in_game)

    def _describes_something(self, path: str, relative: str) -> bool:
        """By custom, the readme of a mod or a mission is a text file of the same name."""
        folder, name = os.path.split(path)
        stem, extension = os.path.splitext(fold(name))
        return extension == ".txt" and (
            stem == fold(self._mod.name)
            or any(
                self._is_for_game(os.path.join(folder, other), relative.removesuffix(name) + other)
                for other in self._mod.disk.listing(folder).files
                if os.path.splitext(fold(other))[0] == stem
            )
        )
