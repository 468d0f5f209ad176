"""What can be exported, whether it is a game's own image or a replacement."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.asset import Asset, Kind
from modpipe.games.protocol import Game, damage
from modpipe.images.channels import Encoding
from modpipe.images.names import file_stem
from modpipe.images.palette import Palette
from modpipe.materials.loader import BadImage
from modpipe.materials.material import Material, StockMaterial
from modpipe.problems.diagnostics import Diagnostic, broken_image
from modpipe.problems.errors import BadData
from modpipe.project.palettes import Palettes


class Item(Struct, kw_only=True, eq=False):
    """A still or an animation. `level` is set if it is that level's own version of the texture `key`."""

    key: str
    name: str
    stem: str
    kind: Kind
    origin: str
    material: Material
    numbers: Sequence[int]  # of its frames; none for a still
    palette: Palette | None  # whose colormap shades it
    asset: Asset | None = None  # set if it is the game's own image
    replaces: Asset | None = None
    level: str | None = None

    @property
    def folder(self) -> str:
        return f"{self.kind}/{file_stem(self.level)}" if self.level else self.kind

    @property
    def needs_palette(self) -> bool:
        return bool(self.asset and self.asset.needs_palette)

    @property
    def frame_seconds(self) -> float:
        if original := self.replaces:  # a replacement takes as long to play as the original
            return original.frame_seconds * (original.frames or 1) / (len(self.numbers) or 1)
        return (self.asset or Asset).frame_seconds

    def details(self) -> Mapping[str, object]:
        return self.asset.details() if self.asset else {}

    def blame(self, error: BadData) -> Diagnostic:
        if not isinstance(error, BadImage):
            return damage(self.origin, self.name, error)
        return broken_image(error.file.shown, error, self.key)


def stem_for(game: Game, asset: Asset) -> str:
    """A texture that is named by its path gets the shortest name under which a file replaces it alone."""
    if "/" not in asset.name:
        return file_stem(asset.name)
    path = posixpath.splitext(asset.name)[0]
    shorter = posixpath.basename(path), path
    return file_stem(next((name for name in shorter if list(game.find(fold(name))) == [asset]), asset.name))


def stock_item(
    key: str, asset: Asset, palettes: Palettes, seen_in: str | None, level: str | None = None
) -> Item:
    """A game's own image, as it looks in the level `seen_in`."""
    material = StockMaterial(palettes, asset, seen_in)
    return Item(
        key=key,
        name=asset.name,
        stem=stem_for(palettes.game, asset),
        kind=asset.kind,
        origin=asset.origin,
        material=material,
        numbers=range(asset.frames),
        palette=material.palette,
        asset=asset,
        level=level,
    )


class SourceContents(Struct, frozen=True):
    """A source's images. Without names, `usual` are exported; a name may ask for any of `items`.

    `report` turns diagnostics into those to show: with the source's own, and with portable paths.
    `shown` finds the image that `level`, if one was chosen, shows for a texture's key.
    """

    game: Game
    encoding: Encoding
    items: Sequence[Item]
    usual: Sequence[Item]
    report: Callable[[list[Diagnostic]], list[Diagnostic]]
    level: str | None = None
    shown: Callable[[str], Item | None] = lambda key: None
    read_from: Sequence[str] = ()  # the folders that hold its image files
    tree: str = ""  # a folder in which any new image would become part of the source


def keep_apart(items: Iterable[Item]) -> None:
    """Adds `~2` and so on to those whose files Windows would take for one. `file_stem` never gives a `~`."""
    seen: dict[tuple[str, str], list[Item]] = {}
    for item in items:
        earlier = seen.setdefault((item.folder, fold(item.stem.upper())), [])
        if earlier and (rivals := sum(bool(one.numbers) == bool(item.numbers) for one in earlier)):
            item.stem += f"~{rivals + 1}"
        earlier.append(item)
