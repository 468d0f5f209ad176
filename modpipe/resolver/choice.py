"""Which files a source offers for a texture, by their names alone."""

from msgspec import Struct

from modpipe.games.protocol import Asset
from modpipe.resolver.shelves import ImageFile, Shelf, same_spelling
from modpipe.resolver.sources import Source
from modpipe.text import fold


class Pick(Struct, frozen=True, gc=False):
    """The winning file for a still (`number` is None) or for one frame."""

    number: int | None
    file: ImageFile
    shelf: Shelf

    @property
    def namesakes(self) -> list[ImageFile]:
        """The files that fit equally well in the same folder, and lost."""
        return [file for file in self.shelf.images[fold(self.file.stem)] if file is not self.file]

    @property
    def authored_maps(self) -> list[ImageFile]:
        return self.shelf.maps.get(fold(self.file.stem), []) if self.shelf.maps else []


def choose(source: Source, asset: Asset | None) -> tuple[Pick, ...]:
    stem = fold(source.stem)
    if not (bool(asset.frames) if asset else _looks_animated(stem, source.shelves)):
        for shelf in source.shelves:
            if files := shelf.images.get(stem):
                return (Pick(None, files[0] if len(files) == 1 else _best(files, source.stem), shelf),)
        return ()
    holders = {number: shelf for shelf in reversed(source.shelves) for number in shelf.frames.get(stem, ())}
    return tuple(
        Pick(number, _best(shelf.images[f"{stem}#{number}"], f"{source.stem}#{number}"), shelf)
        for number, shelf in sorted(holders.items())
    )


def _looks_animated(stem: str, shelves: tuple[Shelf, ...]) -> bool:
    has_frames = False
    for shelf in shelves:
        if stem in shelf.frames:
            if 0 in shelf.frames[stem]:
                return True
            has_frames = True
        if stem in shelf.images:
            return False
    return has_frames


def _best(files: list[ImageFile], typed: str) -> ImageFile:
    return min(
        files, key=lambda file: (file.rank, not same_spelling(typed, file.stem), not file.path[-3:].islower())
    )
