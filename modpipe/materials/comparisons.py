"""Each replacement's comparison with the stock: worked out once, and then kept by content."""

from collections.abc import Iterable

from msgspec import Struct

from modpipe.files.cache import Cache, digest
from modpipe.files.workers import Progress, each
from modpipe.images.picture import Rect
from modpipe.materials.loader import BadImage, InputFile, Loader
from modpipe.materials.material import FileMaterial, StockMaterial, recipe_digest
from modpipe.materials.repaints.comparison import Comparison
from modpipe.problems.errors import out_of_memory
from modpipe.project.mod import Mod

_BYTES_A_PIXEL = 24


class FileAndStock(Struct, frozen=True, gc=False):
    """One image file, and for each of its frames the rectangle and the number of the stock's frame."""

    key: bytes
    file: InputFile
    frames: tuple[tuple[Rect | None, int], ...]
    stock: StockMaterial


class Comparisons:
    def __init__(self, mod: Mod, cache: Cache) -> None:
        self._mod = mod
        self._cache = cache
        self._known = cache.table("comparisons", dict[bytes, tuple[Comparison, ...]])

    def pairs(self, material: FileMaterial, stock: StockMaterial) -> list[FileAndStock]:
        """Raises `BadData` if the stock is damaged, and `BadImage` if a file cannot be read."""
        loader, digests, pairs = Loader(self._cache), self.stock_digests(stock), []
        for index, image in enumerate(material.images):
            frames = tuple(
                (rect, (index + row) * len(digests) // material.count)
                for row, rect in enumerate(material.rects or (None,))
            )
            key = digest((loader.sha256(image.file), [(rect, digests[number]) for rect, number in frames]))
            pairs.append(FileAndStock(key, image.file, frames, stock))
        return pairs

    def stock_digests(self, stock: StockMaterial) -> tuple[bytes, ...]:
        """For each frame, a hash of all that decides its pixels and its glow."""
        asset, recipe = stock.asset, recipe_digest(stock.recipe)

        def hashed() -> tuple[bytes, ...]:
            pictures = stock.pictures()
            # A light's frames share one peak, so each depends on all.
            whole = digest((recipe, stock.keyed, pictures))
            return tuple(whole + number.to_bytes(4) for number in range(len(pictures)))

        if self._mod.game.assets.get(asset.key) is not asset:  # a level's own art shares its key
            return hashed()
        return self._mod.memo.get(("stock", asset.key, recipe), tuple[bytes, ...], hashed)

    def work_out(self, pairs: Iterable[FileAndStock], progress: Progress | None = None) -> dict[str, str]:
        """Returns the files that could not be decoded, and why."""
        new = [pair for pair in pairs if self._known.get(pair.key) is None]
        if not new:
            return {}
        results = each(
            self._compare, new, progress, "Comparing with the game", lambda p: _BYTES_A_PIXEL * p.file.pixels
        )
        errors = {}
        for pair, result in zip(new, results, strict=True):
            if isinstance(result, BadImage):
                errors[pair.file.path] = result.reason
            else:
                self._known.put(pair.key, result)
        return errors

    def of(self, pairs: list[FileAndStock]) -> tuple[Comparison, ...]:
        """One for each frame, or none at all if a file cannot be decoded."""
        if self.work_out(pairs):
            return ()
        return tuple(comparison for pair in pairs for comparison in self._known.get(pair.key) or ())

    def _compare(self, pair: FileAndStock) -> tuple[Comparison, ...] | BadImage:
        from modpipe.materials.repaints.compare import compare

        loader, header, stock = Loader(self._cache), pair.file.info.header, pair.stock
        assert header

        def one(rect: Rect | None, number: int) -> Comparison:
            picture, glow = stock.picture(number, loader), stock.glow(number, loader)
            return compare(
                picture,
                glow.mask if glow else None,
                lambda: loader.picture(pair.file).frame(rect),
                keyed=stock.keyed,
                always=header.indexed,  # it may have been requantised
                load_top=lambda: None if rect else loader.top_rows(pair.file),
            )

        try:
            return tuple(one(*frame) for frame in pair.frames)
        except BadImage as error:
            return error
        except MemoryError:
            raise out_of_memory(pair.file.path) from None
