"""Quake behind the games' protocol."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from modpipe.files.text import fold, natural_order
from modpipe.games.asset import Asset
from modpipe.games.mounts import GameFile
from modpipe.games.protocol import Animation, Game, Level, Usage, reporting
from modpipe.games.quake import archives
from modpipe.games.quake.animations import FRAME_SECONDS, chain_of, chains, faults
from modpipe.games.quake.bsp import Bsp
from modpipe.games.quake.mounts import COLORMAP_FILE, PALETTE_FILE, QuakeMounts
from modpipe.games.quake.palettes import read_colormap, read_palette
from modpipe.games.quake.pictures import Graphic, MipTexture, is_font
from modpipe.games.quake.traits import TRAITS
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

if TYPE_CHECKING:
    from modpipe.games.mesh import Mesh


_LEVEL = re.compile(r"maps/([^./:][^/:\\]*)\.bsp")  # the name becomes a folder's, so it must not be a path
_NO_PICTURE = re.compile(r"(palette|colormap.*|pop)\.lmp")


class Quake(Game):
    has_stock_maps = False

    def __init__(self, files: QuakeMounts) -> None:
        super().__init__(TRAITS)
        self._files = files
        self.problems = files.problems
        self._maps: dict[str, Bsp] = {}  # by level
        self._graphics: dict[str, Graphic] = {}
        self._wad_palette: GameFile | None = None
        # Each map is examined, and its damage reported, once.
        self._usage = cache(self._find_usage)
        self._own_art = cache(self._find_own_art)

        for path, file in sorted(_with_art(files), key=_reading_order):
            if path.endswith(".bsp"):
                self._add_map(path, file)
            elif path.endswith(".wad"):
                with reporting(self.problems, file.path, file.name):
                    self._add_wad(file)
            else:
                self._add_graphic(Graphic(_stem(file), file.open(), file))
        for graphic in self._graphics.values():  # last, so that every texture's key is its folded name
            self.add(graphic)

    @property
    def installed(self) -> bool:
        return self.has_stock_maps and PALETTE_FILE in self._files

    def usage(self, level: str) -> Usage | None:
        return self._usage(level) if level in self._maps else None

    def custom_level_file(self, level: str) -> str:
        file = self._files[f"maps/{level}.bsp"]
        return "" if file.inherited else file.path

    def mesh(self, level: str) -> "Mesh":
        from modpipe.games.quake.geometry import make_mesh

        if level not in self.levels:
            return super().mesh(level)
        bsp = self._maps.get(level) or Bsp(self._files[f"maps/{level}.bsp"])  # which raises the cause again
        lit = self._files.get(f"maps/{level}.lit")
        # The game's coloured light does not fit a mod's map of the same name.
        fits = lit and (bsp.file.inherited or not lit.inherited)
        return make_mesh(bsp, lit.open().read() if lit and fits else b"")

    def own_map(self, level: str) -> Bsp | None:
        """A level that the mod brings, unless an archive also has a file of entities for it."""
        bsp = self._maps.get(level)
        has_entities = any(re.fullmatch(rf"maps/{re.escape(level)}(@.*)?\.ent", path) for path in self._files)
        return bsp if bsp and not (bsp.file.inherited or has_entities) else None

    def own_art(self, level: str) -> Mapping[str, Asset]:
        return self._own_art(level) if level in self._maps else {}

    def spellings(self, key: str) -> Mapping[str, Sequence[str]]:
        return self._spellings.get(key, {})

    def palettes(self) -> Sequence[Palette]:
        return self._palettes

    def animations(self) -> Sequence[Animation]:
        found = chains(key for key, asset in self.assets.items() if asset.kind == "textures")
        return [Animation(tuple(keys), FRAME_SECONDS) for keys in found.values() if len(keys) > 1]

    def findings(self) -> Sequence[Diagnostic]:
        found = list(self._files.findings)
        for level, bsp in self._maps.items():
            if not bsp.file.inherited and (wrong := faults(map(fold, bsp.names.values()))):
                message = f"QuakeSpasm and Ironwail refuse {level} for its animations: {listed(wrong)}."
                hint = "Number each animation's frames from +0 or +a without a gap, then recompile the level."
                found.append(diagnose("odd-data", bsp.file.path, message, hint))
        return found

    def _add_map(self, path: str, file: GameFile) -> None:
        bsp = None
        with reporting(self.problems, file.path, file.name):
            bsp = Bsp(file)
        if match := _LEVEL.fullmatch(path):
            self.levels[match[1]] = Level(match[1], bsp.title() if bsp else "", _stem(file))
        if not bsp:
            return
        with reporting(self.problems, file.path, f"Textures of {file.name}"):
            bsp.read_slots()
        if match:
            self._maps[match[1]] = bsp
        for slot, name in bsp.names.items():
            if slot not in bsp.external and fold(name) not in self.assets:
                self.add(bsp.texture(slot))

    def _add_wad(self, file: GameFile) -> None:
        for kind, lump in archives.wad_entries(file.open()):
            if kind == archives.PICTURE or is_font(lump.name, lump):
                self._add_graphic(Graphic(lump.name, lump, file))
            elif kind == archives.TEXTURE:
                self._add_texture(MipTexture(lump.name, lump, file))
            elif kind == archives.PALETTE:
                self._wad_palette = self._wad_palette or file.member(lump)

    def _add_texture(self, texture: MipTexture) -> None:
        if texture.name and fold(texture.name) not in self.assets:
            self.add(texture)

    def _add_graphic(self, graphic: Graphic) -> None:
        if graphic.name:
            self._graphics.setdefault(fold(graphic.name), graphic)

    def _find_usage(self, level: str) -> Usage | None:
        bsp, slots = self._maps[level], None
        with reporting(self.problems, bsp.file.path, f"The faces of {bsp.file.name}"):
            slots = bsp.slots_on_faces()
        if slots is None:
            return None
        shown = {fold(bsp.names[slot]) for slot in slots}
        extras: set[str] = set()
        sequences = chains(map(fold, bsp.names.values()))
        for rest, alternate in set(filter(None, map(chain_of, shown))):
            shown.update(sequences[rest, alternate])
            extras.update(sequences.get((rest, not alternate), ()))
        unknown = frozenset(name for name in shown if name not in self.assets)
        return Usage(frozenset(shown - unknown), frozenset((extras - shown) & self.assets.keys()), unknown)

    def _find_own_art(self, level: str) -> Mapping[str, Asset]:
        bsp = self._maps[level]
        first_slots = {fold(name): slot for slot, name in reversed(bsp.names.items())}
        own = {}
        for key, slot in sorted(first_slots.items()):
            if slot not in bsp.external and _look(variant := bsp.texture(slot)) != _look(self.assets[key]):
                variant.key = key
                own[key] = variant
        return own

    @cached_property
    def _spellings(self) -> dict[str, dict[str, list[str]]]:
        found: dict[str, dict[str, list[str]]] = {}
        for level, bsp in self._maps.items():
            for name in dict.fromkeys(bsp.names.values()):
                found.setdefault(fold(name), {}).setdefault(level, []).append(name)
        return found

    @cached_property
    def _palettes(self) -> Sequence[Palette]:
        file = self._files.get(PALETTE_FILE) or self._wad_palette
        colours = file.read(read_palette, self.problems) if file else None
        if not file or not colours:
            return ()
        shades = self._files.read(COLORMAP_FILE, read_colormap)
        return [Palette(file.name.rpartition("/")[2], colours, TRAITS.fullbright, shades or ())]


def _stem(file: GameFile) -> str:
    return file.stem.rpartition("/")[2]


def _with_art(files: QuakeMounts) -> list[tuple[str, GameFile]]:
    return [
        (path, file)
        for path, file in files.items()
        if path.endswith((".bsp", ".wad", ".lmp")) and not _NO_PICTURE.fullmatch(path.rpartition("/")[2])
    ]


def _reading_order(entry: tuple[str, GameFile]) -> tuple[object, ...]:
    """The mod before the game. In each: start, other levels, end, item boxes, then WADs and pictures."""
    path, file = entry
    is_box = path.startswith("maps/b_")
    late = (not _LEVEL.fullmatch(path), is_box, path == "maps/end.bsp", path != "maps/start.bsp")
    return file.inherited, *late, natural_order(path)


def _look(asset: Asset) -> list[object]:
    """What two textures of one name are compared by."""
    try:
        return list(asset.pictures(b""))
    except BadData:  # it is reported where its pixels are needed
        return []
