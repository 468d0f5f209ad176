"""The images of a stack of archives, in which later ones replace earlier ones."""

from collections.abc import Sequence
from functools import partial

from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.archive import Archive, find_file
from modpipe.games.doom.composite import Composite
from modpipe.games.doom.lump_image import LumpImage, is_picture
from modpipe.games.doom.texturex import Definition, TexturexLump, read_pnames
from modpipe.games.protocol import reporting
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

_KINDS: tuple[Kind, ...] = ("textures", "flats", "sprites", "graphics", "patches")


class AssetTable:
    """Assets by kind and upper-case name. A name with a slash in it is a file's whole path."""

    def __init__(self, stack: list[Archive], palette: Palette | None, problems: list[Diagnostic]) -> None:
        self.named: dict[Kind, dict[str, Asset]] = {kind: {} for kind in _KINDS}
        # Each archive's names in its own order, which is what animations count by.
        self.orders: dict[Kind, list[list[str]]] = {"textures": [], "flats": []}
        self.has_palette = palette is not None
        self.fullbright = palette.fullbright if palette else frozenset()
        self.is_heretic = "MUS_E1M1" in stack[0].loose or stack[0].name.lower().startswith("heretic")
        self._stack = stack
        self._problems = problems
        self._pnames: list[str] = []
        self._patches: dict[str, Asset | None] = {}  # a lump of any kind may be a patch

    def assets(self) -> list[Asset]:
        """Walls first, so that they get the plain keys."""
        return [asset for named in self.named.values() for asset in named.values()]

    def surface(self, kind: Kind, name: str) -> Asset | None:
        """What a name on a wall or a floor means. Failing its own kind, the ports take any picture."""
        for named in (self.named[kind], *self.named.values()):
            if name in named:
                return named[name]
        return None

    def patch(self, name: str) -> Asset | None:
        if name not in self._patches:
            self._patches[name] = self._file(name, "patches")
        return self._patches[name] or self.surface("patches", name)

    def add_path(self, path: str) -> None:
        """Makes a file a texture of its own, as GZDoom does for a map that names it by its path."""
        if path.upper() not in self.named["textures"] and (image := self._file(path, "textures")):
            self.named["textures"][path.upper()] = image

    def add_file(self, kind: Kind, name: str, path: str) -> None:
        """Makes a file a wall or flat under its short name."""
        if image := self._file(path, kind):
            image.name = name
            self.named[kind][name] = image

    def load(self, archive: Archive) -> None:
        if "PNAMES" in archive.loose:
            self._pnames = []
            with reporting(self._problems, archive.path, "PNAMES"):
                self._pnames = read_pnames(archive.loose["PNAMES"])
        new: dict[Kind, dict[str, Asset]] = {kind: {} for kind in _KINDS}
        new["textures"] = self._read_tables(archive)
        lumps = {kind: dict(named) for kind, named in archive.art.items()}
        listed = {*self._pnames, *self.named["patches"]}
        for name, lump in archive.loose.items():
            if is_picture(name, lump):  # patches need no markers
                lumps["patches" if name in listed else "graphics"].setdefault(name, lump)
        for kind, named in lumps.items():
            images = {
                name: LumpImage(name, kind, archive.name, lump, self.fullbright)
                for name, lump in named.items()
            }
            new[kind].update(images)
            self._patches.update(images)
        self._patches.update(self.named["patches"] | new["patches"])
        if archive.scripts["TEXTURES"]:
            self._read_scripts(archive, new)
        for kind, assets in new.items():
            self.named[kind].update(assets)
        for kind, orders in self.orders.items():
            orders.append(list(new[kind]))

    def mark_inherited(self, base: Sequence[Asset]) -> None:
        """A PWAD's TEXTURE1 repeats the IWAD's walls, so a wall is its own only if it looks different."""
        for asset in base:
            asset.inherited = not isinstance(asset, Composite)
        for old in base:
            if isinstance(old, Composite) and isinstance(new := self.named[old.kind][old.name], Composite):
                try:
                    patches = [new.patch(part.name) for part in new.parts()]
                    same = new.definition == old.definition
                    new.inherited = same and all(patch is None or patch.inherited for patch in patches)
                except BadData:
                    new.inherited = new is old

    def _file(self, name: str, kind: Kind) -> LumpImage | None:
        if (found := find_file(self._stack, name)) is None:
            return None
        archive, file = found
        return LumpImage(file.name, kind, archive.name, file, self.fullbright)

    def _read_tables(self, archive: Archive) -> dict[str, Asset]:
        """As in GZDoom, a PWAD's tables add to those beneath. Within one archive the first of a name wins."""
        walls: dict[str, Asset] = {}
        for lump in ("TEXTURE1", "TEXTURE2"):
            if lump not in archive.loose:
                continue
            with reporting(self._problems, archive.path, lump):
                table = TexturexLump(archive.loose[lump], self._pnames, first_is_blank=lump == "TEXTURE1")
                for name in table.offsets:
                    wall = Composite(name, "textures", archive.name, partial(table.definition, name), self)
                    walls.setdefault(name, wall)
                if table.lost:
                    raise BadData(f"the offsets of {table.lost:,} of its textures point past its end")
        return walls

    def _read_scripts(self, archive: Archive, new: dict[Kind, dict[str, Asset]]) -> None:
        from modpipe.games.doom.scripts import Includes
        from modpipe.games.doom.textures_script import read_textures

        def add(kind: Kind, name: str, definition: Definition) -> None:
            texture = Composite(name, kind, archive.name, lambda: definition, self)
            texture.replaced = new[kind].get(name) or self.named[kind].get(name)
            new[kind][name] = texture

        includes = Includes(self._stack)
        for script in archive.scripts["TEXTURES"]:
            with reporting(self._problems, archive.path, f"The rest of {script.name}"):
                for kind, name, definition in read_textures(script, includes):
                    add(kind, name, definition)
