"""What BM, FME and WAX assets have in common."""

import os

from modpipe.games.asset import Asset, Kind
from modpipe.games.mounts import GameFile


class FileAsset(Asset):
    """An image file of the game, named without its extension."""

    def __init__(self, file: GameFile, kind: Kind) -> None:
        super().__init__(file.stem, kind, os.path.basename(file.path))
        self.blob = file.open()
        self.inherited = file.inherited

    def raw(self) -> tuple[str, bytes]:
        return self.blob.name.rpartition(".")[2], self.blob.read()
