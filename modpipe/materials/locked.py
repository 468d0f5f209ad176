"""Comparisons with the game as the lock keeps them."""

from collections.abc import Iterable, Mapping

import msgspec

from modpipe.files.cache import Cache, digest
from modpipe.files.workers import Progress
from modpipe.games.locked import LockedAsset
from modpipe.images import read
from modpipe.materials.comparisons import Comparisons, FileAndStock
from modpipe.materials.material import StockMaterial
from modpipe.materials.repaints.comparison import Comparison
from modpipe.problems.errors import BadData
from modpipe.project.mod import Mod


def parsed(frames: object) -> tuple[Comparison, ...]:
    """A part that was damaged or edited counts as absent."""
    try:
        comparisons = msgspec.convert(frames, tuple[Comparison, ...])
        for mask in (mask for one in comparisons for mask in (one.glow, one.stencil) if mask):
            read.verify(mask, "")
    except (msgspec.ValidationError, BadData):
        return ()
    return comparisons


def lock_key(pair: FileAndStock) -> str:
    """The texture's name, for people who read the lock, and a hash of all that decides the comparison."""
    stock, recipe = pair.stock, pair.stock.recipe
    palettes = [(palette.colours, palette.fullbright) for palette in recipe.palettes]
    inputs = pair.file.info.sha256, pair.frames, stock.asset.origin, palettes, recipe.fullbright, recipe.light
    return f"{stock.asset.key} {digest(inputs).hex()[:16]}"


def without_pixels(pair: FileAndStock, plain: tuple[Comparison, ...]) -> tuple[Comparison, ...] | None:
    """The comparison, if it does not depend on what the replacement looks like."""
    recipe, header = pair.stock.recipe, pair.file.info.header
    assert header
    glows_by_palette = recipe.fullbright or any(palette.fullbright for palette in recipe.palettes)
    try:
        may_be_palette_art = header.indexed or header.width == pair.stock.asset.size()[0]
    except BadData:
        return None
    if len(plain) != pair.stock.count or recipe.light or (glows_by_palette and may_be_palette_art):
        return None
    return tuple(plain[number] for _, number in pair.frames)


class LockedComparisons(Comparisons):
    """Answers from the lock. Where that cannot, the texture has no comparison, and `checks.lock` says so."""

    def __init__(self, mod: Mod, cache: Cache, compared: Mapping[str, object]) -> None:
        super().__init__(mod, cache)
        self._compared = compared

    def stock_digests(self, stock: StockMaterial) -> tuple[bytes, ...]:
        return (b"",) * len(stock.asset.sizes())  # which raises for a damaged one, as the game would

    def work_out(self, pairs: Iterable[FileAndStock], progress: Progress | None = None) -> dict[str, str]:
        return {}

    def of(self, pairs: list[FileAndStock]) -> tuple[Comparison, ...]:
        found = [
            locked_answer(pair, self._compared, asset.record.plain)
            for pair in pairs
            if isinstance(asset := pair.stock.asset, LockedAsset)
        ]
        return tuple(one for frames in found for one in frames or ()) if all(found) else ()


def locked_answer(
    pair: FileAndStock, compared: Mapping[str, object], plain: object
) -> tuple[Comparison, ...] | None:
    stored = parsed(compared.get(lock_key(pair), ()))
    return stored if len(stored) == len(pair.frames) else without_pixels(pair, parsed(plain))
