"""Which files a source offers for a texture, by their names alone."""

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.resolution.image_folders import ImageFile, ImageFolder, same_spelling
from modpipe.resolution.layers import Source


class Pick(Struct, frozen=True, gc=False):
    """The winning file for a still (`number` is None) or for one frame."""

    number: int | None
    file: ImageFile
    folder: ImageFolder
    fitting: list[ImageFile]
    maps: tuple[ImageFile, ...]  # its own, and then those that are `borrowed`
    borrowed: tuple[ImageFile, ...] = ()  # maps of a lower layer's picture that it resembles

    @property
    def namesakes(self) -> list[ImageFile]:
        """The files that fit equally well in the same folder, and lost."""
        return [file for file in self.fitting if file is not self.file] if len(self.fitting) > 1 else []

    def borrowing(self, maps: tuple[ImageFile, ...]) -> "Pick":
        own = self.maps[: len(self.maps) - len(self.borrowed)]
        return replace(self, maps=own + maps, borrowed=maps)

    @property
    def files(self) -> tuple[ImageFile, ...]:
        return self.file, *self.maps


def choose(source: Source, asset: Asset | None) -> tuple[Pick, ...]:
    stem = fold(source.stem)
    if not (bool(asset.frames) if asset else _looks_animated(stem, source.folders)):
        for folder in source.folders:
            if files := folder.images.get(stem):
                return (_pick(None, files, folder, source.stem),)
        return ()
    holders = {
        number: folder for folder in reversed(source.folders) for number in folder.frames.get(stem, ())
    }
    return tuple(
        _pick(number, folder.images[f"{stem}#{number}"], folder, f"{source.stem}#{number}")
        for number, folder in sorted(holders.items())
    )


def _looks_animated(stem: str, folders: tuple[ImageFolder, ...]) -> bool:
    has_frames = False
    for folder in folders:
        if stem in folder.frames:
            if 0 in folder.frames[stem]:
                return True
            has_frames = True
        if stem in folder.images:
            return False
    return has_frames


def _pick(number: int | None, files: list[ImageFile], folder: ImageFolder, typed: str) -> Pick:
    best = files[0]
    if len(files) > 1:
        best = min(files, key=lambda f: (f.rank, not same_spelling(typed, f.stem), not f.path[-3:].islower()))
    return Pick(
        number, best, folder, files, tuple(folder.maps.get(fold(best.stem), ()) if folder.maps else ())
    )
