"""Which palette and fullbright entries hold: the game's, unless the user names others."""

import os

from msgspec.structs import replace

from modpipe.files.disk import Disk
from modpipe.games.asset import Asset
from modpipe.games.protocol import Game
from modpipe.images.palette import Palette, parse_entries, read_colours
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project.settings import StrPath

MAX_BYTES = 64 << 20


class Palettes:
    """`declared` are those that a mod's art may be drawn with. `fullbright` holds where none is declared."""

    def __init__(self, game: Game, disk: Disk, file: StrPath | None, fullbright: str | None) -> None:
        self.game = game
        try:
            self._entries = parse_entries(fullbright) if fullbright else None
        except ValueError as error:
            raise ModpipeError(f"Bad fullbright entries: {error}.", "Write them like 1-31,250.") from None
        self.declared = [self._with_entries(palette) for palette in game.palettes()]
        self.fullbright = self._with_entries(Palette("", b"", game.traits.fullbright)).fullbright
        if self.declared:
            self.fullbright = self.declared[0].fullbright
        self.landmarks = game.traits.landmarks if self._entries is None else ()  # the user knows best
        self.given: Palette | None = None
        if file:
            colours = _read(disk, file)
            shades = next((palette.shades for palette in self.declared if palette.colours == colours), ())
            self.given = Palette(os.path.basename(file), colours, self.fullbright, shades)
            self.declared = [self.given]

    def of(self, asset: Asset, level: str | None) -> Palette | None:
        """The palette that the game draws its own image with, else the one that the user gave."""
        own = self.game.palette(asset, level)
        return self._with_entries(own) if own else self.given

    def for_shading(self, asset: Asset | None, level: str | None) -> Palette | None:
        """The palette whose colormap shades a texture. `asset` is its original, if that is known."""
        return (self.of(asset, level) if asset else None) or next(iter(self.declared), None)

    def _with_entries(self, palette: Palette) -> Palette:
        return palette if self._entries is None else replace(palette, fullbright=self._entries)


def _read(disk: Disk, file: StrPath) -> bytes:
    path = os.path.abspath(file)
    try:
        return read_colours(disk.read(path, MAX_BYTES), path)
    except BadData as error:
        hint = "Give a 768-byte palette, a JASC or GIMP palette, or an indexed png or tga."
        raise ModpipeError(f"The palette {os.fspath(file)} cannot be used: {error}.", hint) from None
