"""The images of a stack of archives, in which later ones replace earlier ones."""

from collections.abc import Sequence

from modpipe.games.doom.archive import Archive
from modpipe.games.doom.assets import LumpImage, Wall, is_picture
from modpipe.games.doom.texturex import TextureTable, read_pnames
from modpipe.games.protocol import Asset, Kind, damage
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData


class Art:
    """Assets by kind and upper-case name, in the order that animations count by."""

    def __init__(self, fullbright: frozenset[int], problems: list[Diagnostic]) -> None:
        self.walls: dict[str, Asset] = {}
        self.images: dict[Kind, dict[str, LumpImage]] = {
            kind: {} for kind in ("flats", "sprites", "graphics", "patches")
        }
        self._fullbright = fullbright
        self._problems = problems
        self._pnames: list[str] = []
        self._patches: dict[str, LumpImage] = {}  # PNAMES may name a lump of any kind

    def assets(self) -> list[Asset]:
        """Walls first, so that they get the plain keys."""
        return [*self.walls.values(), *(image for kind in self.images.values() for image in kind.values())]

    def load(self, archive: Archive) -> None:
        if "PNAMES" in archive.loose:
            try:
                self._pnames = read_pnames(archive.loose["PNAMES"])
            except BadData as error:
                self._pnames = []
                self._problems.append(damage(archive.path, "PNAMES", error))
        self._load_walls(archive)
        lumps = {kind: dict(named) for kind, named in archive.art.items()}
        listed = {*self._pnames, *self.images["patches"]}
        for name, lump in archive.loose.items():
            if is_picture(name, lump):  # patches need no markers
                lumps["patches" if name in listed else "graphics"].setdefault(name, lump)
        for kind, named in lumps.items():
            images = {
                name: LumpImage(name, kind, archive.name, lump, self._fullbright)
                for name, lump in named.items()
            }
            if kind == "textures":
                self.walls.update(images)
            else:
                self.images[kind].update(images)
            self._patches.update(images)
        self._patches.update(self.images["patches"])

    def mark_inherited(self, base: Sequence[Asset]) -> None:
        """A PWAD's TEXTURE1 repeats the IWAD's walls, so a wall is its own only if it looks different."""
        for asset in base:
            asset.inherited = not isinstance(asset, Wall)
        for old in base:
            if isinstance(old, Wall) and isinstance(new := self.walls[old.name], Wall):
                try:
                    patches = [self._patches.get(name) for name, _, _ in new.definition.layers]
                    same = new.definition == old.definition
                    new.inherited = same and all(patch is None or patch.inherited for patch in patches)
                except BadData:
                    new.inherited = new is old

    def _load_walls(self, archive: Archive) -> None:
        """As in GZDoom, a PWAD's tables add to those beneath. Within one archive the first of a name wins."""
        walls: dict[str, Asset] = {}
        for lump in ("TEXTURE1", "TEXTURE2"):
            if lump not in archive.loose:
                continue
            try:
                table = TextureTable(archive.loose[lump], self._pnames)
                for name in table.offsets:
                    walls.setdefault(name, Wall(name, archive.name, table, self._patches, self._fullbright))
                if table.lost:
                    raise BadData(f"the offsets of {table.lost:,} of its textures point past its end")
            except BadData as error:
                self._problems.append(damage(archive.path, lump, error))
        self.walls = {name: wall for name, wall in self.walls.items() if name not in walls} | walls
