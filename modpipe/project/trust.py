"""Which places a mod may lead us to. A mod can come from a stranger, and its lines can name any file."""

import os
from collections.abc import Iterable

from modpipe.files.disk import is_inside


def is_network_path(path: str) -> bool:
    return path.replace("\\", "/").startswith("//")


class Trust:
    """Starts with the folders that the user named. The game's are added once it is found."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._named = list(folders)
        self._real = [os.path.realpath(folder) for folder in self._named]

    def add(self, folder: str) -> None:
        self._real.append(os.path.realpath(folder))

    def may_read(self, path: str) -> bool:
        """Whether pixels from there may be packed, served or made into maps. A link counts as its target."""
        real = os.path.realpath(path)
        return any(is_inside(real, folder) for folder in self._real)

    def may_touch(self, path: str) -> bool:
        """Merely opening a network path sends the user's credentials there, so a mod cannot ask for that."""
        normal = os.path.normpath(path.replace("\\", "/"))
        return not is_network_path(path) or any(is_inside(normal, folder) for folder in self._named)
