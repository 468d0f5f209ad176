"""Bitmaps as assets: the game's own, and those that a POG or DTX puts in their place."""

from collections.abc import Mapping, Sequence

from modpipe.files.text import fold
from modpipe.games.asset import Asset, Kind
from modpipe.games.descent.base_game import BaseGame
from modpipe.games.descent.bitmap import TRUE_COLOUR, UNLIT, Bitmap
from modpipe.games.descent.table import TextureTable
from modpipe.games.mounts import GameFile
from modpipe.images.picture import Picture, check_size
from modpipe.problems.errors import BadData

_KINDS: tuple[Kind, ...] = ("textures", "sprites", "graphics")


class BitmapAsset(Asset):
    """Each part is a frame: a bitmap number of the game, or a bitmap that a level brings."""

    numbers: Sequence[int] = ()  # the game's bitmaps that it is or replaces
    palette_name = ""  # set where a level brings it
    level: str | None = None

    def __init__(
        self, name: str, kind: Kind, origin: str, base: BaseGame, parts: Sequence[int | Bitmap]
    ) -> None:
        super().__init__(name, kind, origin)
        self._base = base
        self._parts = parts

    def _bitmaps(self, stock: Mapping[int, Bitmap]) -> list[Bitmap]:
        try:
            return [stock[part] if isinstance(part, int) else part for part in self._parts]
        except KeyError:
            raise BadData("the PIG of this palette lacks it") from None

    def size(self) -> tuple[int, int]:
        return self._bitmaps(self._base.bitmaps)[0].size()

    def pictures(self, colours: bytes) -> list[Picture]:
        bitmaps = self._bitmaps(self._base.bitmaps_in(colours))
        check_size(max(bitmap.width for bitmap in bitmaps), sum(bitmap.height for bitmap in bitmaps))
        return [bitmap.picture(colours) for bitmap in bitmaps]

    def details(self) -> Mapping[str, object]:
        return {"bitmap_numbers": list(self.numbers)} if self.numbers else {}

    def is_unlit(self) -> bool:
        marked = self._base.table.unlit if self._base.table else frozenset()
        flagged = any(bitmap.flags & UNLIT for bitmap in self._bitmaps(self._base.bitmaps))
        return flagged or not marked.isdisjoint(self.numbers)


def stock_art(base: BaseGame) -> list[BitmapAsset]:
    """In the PIG's order, but walls first and then animations, so that these get the plain keys."""
    table = base.table or TextureTable()
    walls = table.wall_bitmaps()
    sprites = {number for clip in table.sprites for number in clip.bitmaps}
    pace = {c.bitmaps[0]: c.seconds / len(c.bitmaps) for c in reversed(table.clips()) if c.seconds > 0}
    origin = base.pig.name if base.pig else ""
    found = []
    for name, numbers, animated in _groups(base.bitmaps):
        kind: Kind = "sprites" if numbers[0] in sprites else "graphics"
        if not walls.isdisjoint(numbers):
            kind = "textures"
        elif base.table is None:
            kind = _kind_by_shape(base.bitmaps[numbers[0]])
        art = BitmapAsset(name, kind, origin, base, numbers)
        art.numbers = numbers
        if animated:
            art.frames, art.frame_seconds = len(numbers), pace.get(numbers[0], art.frame_seconds)
        found.append(art)
    return sorted(found, key=lambda art: (_KINDS.index(art.kind), not art.frames))


def replaced_art(
    stock: BitmapAsset, origin: GameFile, base: BaseGame, bitmaps: Mapping[int, Bitmap]
) -> BitmapAsset:
    """`stock` with those of its frames that `bitmaps` has by number. A film strip stands for them all."""
    parts: Sequence[int | Bitmap] = [bitmaps.get(number, number) for number in stock.numbers]
    if stock.frames and isinstance(parts[0], Bitmap) and len(strip := parts[0].strip_frames()) > 1:
        parts = strip
    art = _brought(stock.name, stock.kind, origin, base, parts)
    art.key, art.numbers = stock.key, stock.numbers
    if stock.frames:
        art.frames, art.frame_seconds = len(parts), stock.frame_seconds * (stock.frames / len(parts))
    return art


def unmatched_art(origin: GameFile, base: BaseGame, bitmaps: Sequence[Bitmap]) -> list[BitmapAsset]:
    """Bitmaps that replace nothing known, under the names in their own headers."""
    found = []
    for name, indices, animated in _groups(dict(enumerate(bitmaps))):
        art = _brought(name, "textures", origin, base, [bitmaps[index] for index in indices])
        art.frames = len(indices) if animated else 0
        found.append(art)
    return found


def _brought(
    name: str, kind: Kind, origin: GameFile, base: BaseGame, parts: Sequence[int | Bitmap]
) -> BitmapAsset:
    art = BitmapAsset(name, kind, origin.name, base, parts)
    art.origin_path = origin.path
    art.needs_palette = not all(isinstance(part, Bitmap) and part.flags & TRUE_COLOUR for part in parts)
    return art


def _kind_by_shape(bitmap: Bitmap) -> Kind:
    if (bitmap.width, bitmap.height) == (64, 64):
        return "textures"
    return "graphics" if bitmap.frame is None else "sprites"


def _groups(bitmaps: Mapping[int, Bitmap]) -> list[tuple[str, list[int], bool]]:
    """Each image's name, its keys in `bitmaps`, and whether it is an animation.

    Frames that do not count up from 0 stay apart as `name#3`, so that none is given a wrong number.
    """
    groups = []
    animations: dict[str, list[tuple[int, int]]] = {}
    for number, bitmap in bitmaps.items():
        if bitmap.frame is None:
            groups.append((bitmap.name, [number], False))
        else:
            animations.setdefault(fold(bitmap.name), []).append((bitmap.frame, number))
    for frames in animations.values():
        frames.sort()
        numbers = [number for _, number in frames]
        if [frame for frame, _ in frames] == list(range(len(frames))):
            groups.append((bitmaps[numbers[0]].name, numbers, True))
        else:
            groups += [(bitmaps[number].full_name, [number], False) for number in numbers]
    return groups
