"""Which files a source offers for a texture, by their names alone."""

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.protocol import Asset
from modpipe.resolution.image_folders import ImageFile, Shelf, same_spelling
from modpipe.resolution.sources import Source


class Pick(Struct, frozen=True, gc=False):
    """The winning file for a still (`number` is None) or for one frame."""

    number: int | None
    file: ImageFile
    shelf: Shelf
    fitting: list[ImageFile]

    @property
    def namesakes(self) -> list[ImageFile]:
        """The files that fit equally well in the same folder, and lost."""
        return [file for file in self.fitting if file is not self.file] if len(self.fitting) > 1 else []

    @property
    def authored_maps(self) -> list[ImageFile]:
        return self.shelf.maps.get(fold(self.file.stem), []) if self.shelf.maps else []


def choose(source: Source, asset: Asset | None) -> tuple[Pick, ...]:
    stem = fold(source.stem)
    if not (bool(asset.frames) if asset else _looks_animated(stem, source.shelves)):
        for shelf in source.shelves:
            if files := shelf.images.get(stem):
                return (_pick(None, files, shelf, source.stem),)
        return ()
    holders = {number: shelf for shelf in reversed(source.shelves) for number in shelf.frames.get(stem, ())}
    return tuple(
        _pick(number, shelf.images[f"{stem}#{number}"], shelf, f"{source.stem}#{number}")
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


def _pick(number: int | None, files: list[ImageFile], shelf: Shelf, typed: str) -> Pick:
    if len(files) == 1:
        return Pick(number, files[0], shelf, files)
    best = min(files, key=lambda f: (f.rank, not same_spelling(typed, f.stem), not f.path[-3:].islower()))
    return Pick(number, best, shelf, files)
