"""Dark Forces behind the games' protocol."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.games.dark_forces.bm import Bm
from modpipe.games.dark_forces.lev import Lev, read_lev, read_sectors
from modpipe.games.dark_forces.level_list import is_level_name, read_level_list
from modpipe.games.dark_forces.objects import read_model_textures, read_object_files, read_start
from modpipe.games.dark_forces.palettes import read_cmp, read_pal
from modpipe.games.dark_forces.sprites import Fme, Wax
from modpipe.games.dark_forces.traits import TRAITS
from modpipe.games.mounts import GameFile, Mounts
from modpipe.games.protocol import Game, Level, Usage
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

if TYPE_CHECKING:
    from modpipe.games.mesh import Mesh

_LOADING_SCREEN = "wait"  # the one image with a palette of its own
_NO_TEXTURE = "<notexture>"
_BOLTS = ("wrbolt.3do", "wgbolt.3do")  # the models of blaster shots, which the game loads in every level


class DarkForces(Game):
    def __init__(self, files: Mounts, complete: bool) -> None:
        super().__init__(TRAITS)
        self.files = files
        self.problems = files.problems
        self.complete = complete
        # Each file is parsed, and its damage reported, once.
        self.lev = cache(self._lev)
        self._usage = cache(self._find_usage)
        self._model_textures = cache(self._read_model_textures)
        self._level_palette = cache(self._find_level_palette)
        self._palette = cache(self._load_palette)

        self._keys: dict[str, str] = {}  # by folded file name
        for extension, art in ((".bm", Bm), (".fme", Fme), (".wax", Wax)):
            for file in files.ending(extension):
                asset = art(file)
                self.add(asset)
                self._keys[fold(file.name)] = asset.key
        self._listed = self.files.read("jedi.lvl", read_level_list)
        self.levels = {level.id: level for level in self._listed or ()}
        for level in self._unlisted_levels():
            self.levels.setdefault(level, Level(level))

    @property
    def knows_all_levels(self) -> bool:
        return bool(self._listed) or super().knows_all_levels

    def numbered_level(self, number: int) -> str | None:
        if not self._listed:
            return super().numbered_level(number)
        return self._listed[number - 1].id if 1 <= number <= len(self._listed) else None

    def usage(self, level: str) -> Usage | None:
        return self._usage(level)

    def custom_level_file(self, level: str) -> str:
        file = self.files.get(f"{level}.lev")
        return file.path if file and not file.inherited else ""

    def mesh(self, level: str) -> "Mesh":
        from modpipe.games.dark_forces.elevators import move_to_start, read_elevators
        from modpipe.games.dark_forces.geometry import level_mesh, texture_of

        if level not in self.levels:
            return super().mesh(level)
        if not (file := self.files.get(f"{level}.lev")):
            raise BadData(f"{level.upper()}.LEV is neither in the mod nor in the game folder")
        lev, sectors = read_lev(file.open()), read_sectors(file.open())
        move_to_start(sectors, self.files.read(f"{level}.inf", read_elevators) or ())
        keys = enumerate(map(self._texture, lev.textures))
        textures = {number: texture_of(key, self.assets.get(key)) for number, key in keys if key}
        return level_mesh(sectors, textures, self.files.read(f"{level}.o", read_start), lev.parallax)

    def palettes(self) -> Sequence[Palette]:
        found = [palette for palette in map(self._level_palette, self.levels) if palette]
        named = {palette.name for palette in found}
        others = [file.stem for file in self.files.ending(".pal") if file.name not in named]
        return list(dict.fromkeys([*found, *filter(None, map(self._palette_called, others))]))

    def palette(self, asset: Asset, level: str | None) -> Palette | None:
        if asset.kind == "textures" and fold(asset.name) == _LOADING_SCREEN:
            return self._palette_called(_LOADING_SCREEN)
        if level is not None:
            return self._level_palette(level)
        if not self.levels:
            return self._palette_called(asset.name) or self._only_palette
        for candidate in self.levels:
            usage = self._usage(candidate)
            uses_it = usage and (asset.key in usage.shown or asset.key in usage.extras)
            if uses_it and (palette := self._level_palette(candidate)):
                return palette
        return next(filter(None, map(self._level_palette, self.levels)), None)

    def findings(self) -> Sequence[Diagnostic]:
        found = []
        for level in self.levels:
            file = self.files.get(f"{level}.lev")
            lev = self.lev(level) if file and not file.inherited else None
            if file and lev and self.complete and (absent := self._absent_textures(lev)):
                message = f"{file.name} lists textures that do not exist: {listed(absent)}."
                hint = "The game draws DEFAULT.BM for them. Correct the names, or add the files."
                found.append(diagnose("odd-data", file.path, message, hint))
        return found

    def _unlisted_levels(self) -> list[str]:
        """A level list hides the stock levels that it leaves out, but not the mod's own."""
        files = [file for file in self.files.ending(".lev") if not (self._listed and file.inherited)]
        present = {fold(file.stem) for file in files if is_level_name(file.stem)}
        stock = [level for level in TRAITS.numbered_levels if level in present]
        return stock + sorted(present.difference(stock))

    def _lev(self, level: str) -> Lev | None:
        return self.files.read(f"{level}.lev", read_lev) if level in self.levels else None

    def _find_usage(self, level: str) -> Usage | None:
        lev = self.lev(level)
        if not lev:
            return None
        used = frozenset(filter(None, map(self._texture, lev.textures)))
        shown = used.intersection(self.assets)
        objects = [*(self.files.read(f"{level}.o", read_object_files) or ()), *_BOLTS]
        on_models = [name for model in map(fold, objects) for name in self._model_textures(model)]
        return Usage(shown, self._keys_of([*objects, *on_models]) - shown, used - shown)

    def _texture(self, file_name: str) -> str | None:
        """The key of what the game draws for an entry in a level's table. None for an empty slot."""
        name = fold(file_name)
        if name == _NO_TEXTURE:
            return None
        if name not in self._keys and (self.complete or not name.endswith(".bm")):
            name = "default.bm"
        stem = name.removesuffix(".bm")
        return self._keys.get(name) or (f"textures/{stem}" if stem in self.assets else stem)

    def _read_model_textures(self, name: str) -> list[str]:
        return (self.files.read(name, read_model_textures) if name.endswith(".3do") else None) or []

    def _keys_of(self, names: Sequence[str]) -> frozenset[str]:
        return frozenset(self._keys[name] for name in map(fold, names) if name in self._keys)

    def _absent_textures(self, lev: Lev) -> list[str]:
        names = dict.fromkeys(name for name in lev.textures if fold(name) != _NO_TEXTURE)
        return [name or "(unnamed)" for name in names if fold(name) not in self._keys]

    def _find_level_palette(self, level: str) -> Palette | None:
        lev = self.lev(level)
        if not lev:
            return None
        file = self.files.get(fold(lev.palette)) or self._stand_in_palette(level, lev.palette)
        colormap = self.files.get(f"{level}.cmp") or (
            self.files.get("default.cmp") if self.complete else None
        )
        return self._palette(file, colormap) if file else None

    def _stand_in_palette(self, level: str, missing: str) -> GameFile | None:
        """With the whole game, DEFAULT.PAL as in the engine. Without it, the one named like the level."""
        file = self.files.get("default.pal" if self.complete else f"{level}.pal")
        if file:
            message = f"Level {level} names {missing}, which is not there, so {file.name} is used."
            hint = "Correct its PALETTE line." if self.complete else "Give the game's folder with --game-dir."
            self.problems.append(diagnose("odd-data", self.files[f"{level}.lev"].path, message, hint))
        return file

    def _palette_called(self, stem: str) -> Palette | None:
        file = self.files.get(f"{fold(stem)}.pal")
        return self._palette(file, self.files.get(f"{fold(stem)}.cmp")) if file else None

    @cached_property
    def _only_palette(self) -> Palette | None:
        """With no level to say which palette is meant, there must be no choice."""
        choices = [one for one in self.palettes() if fold(one.name) != f"{_LOADING_SCREEN}.pal"]
        return choices[0] if len({one.colours for one in choices}) == 1 else None

    def _load_palette(self, file: GameFile, colormap: GameFile | None) -> Palette | None:
        colours = self.files.read(file.name, read_pal)
        shades = self.files.read(colormap.name, read_cmp) if colormap else None
        return Palette(file.name, colours, TRAITS.fullbright, shades or ()) if colours else None
