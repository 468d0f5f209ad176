"""A mission on top of a base game, as a `Game`."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.games.descent import TRAITS, stem
from modpipe.games.descent.art import BitmapAsset, replaced_art, stock_art, unmatched_art
from modpipe.games.descent.base_game import BaseGame
from modpipe.games.descent.bitmap import Bitmap
from modpipe.games.descent.level import NEWEST_VERSION, Mine, read_level
from modpipe.games.descent.lgt import read_lights
from modpipe.games.descent.mission import Mission
from modpipe.games.descent.pig import read_replacements
from modpipe.games.descent.table import FIX
from modpipe.games.mounts import GameFile
from modpipe.games.protocol import Game, Level, Light, Usage
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

if TYPE_CHECKING:
    from modpipe.games.mesh import Mesh

MIN_LIGHT = 6500  # about 0.1, which leaves out the 0.01 of control panels
# Monitors and switches that have been shot. The games' tables give them full light, though they are dead.
_BREAKING = re.compile(r"(misc|mntr|box)[0-9]+b")
_ART_EXTENSIONS = {1: (".pg1", ".dtx"), 2: (".pog",)}  # the later wins
_ABSENT_LEVEL = "the mission lists it, but it is neither in its HOG nor beside it"


class DescentGame(Game):
    """`source` is the path of the mod's or source's own mission, or empty for levels that are not its own."""

    def __init__(self, base: BaseGame, mission: Mission, source: str = "") -> None:
        super().__init__(TRAITS)
        self.title = base.title
        self.generation = base.generation
        self.complete = bool(base.bitmaps)
        self.problems = base.problems
        self.levels = {id: Level(id, file) for id, file in mission.files_by_id().items()}
        self._base = base
        self._source = source
        self._stock: dict[int, BitmapAsset] = {}
        for art in stock_art(base):
            self.add(art)
            self._stock.update(dict.fromkeys(art.numbers, art))
        # Each file is read, and its damage reported, once.
        self._mine = cache(self._read_mine)
        self._usage = cache(self._read_usage)
        self._lights = cache(self._read_lights)
        self._brought = cache(self._read_brought)

    def usage(self, level: str) -> Usage | None:
        return self._usage(level) if level in self.levels else None

    def custom_level_file(self, level: str) -> str:
        file = self._base.files.get(fold(self.levels[level].title))
        return file.path if file and file.path in self.mission_files else ""

    def mesh(self, level: str) -> "Mesh":
        from modpipe.games.descent.geometry import mine_mesh

        if level not in self.levels:
            return super().mesh(level)
        name = self.levels[level].title
        if fold(name) not in self._base.files:
            raise BadData(_ABSENT_LEVEL)
        mine = read_level(self._base.files[fold(name)].open(), with_sides=True)
        table, usage = self._base.table, self.usage(level)
        if table is None or usage is None:
            raise BadData(f"its textures are unknown without the data of the game that {name} was made for")
        names = {number: _unknown_name(number) for number in mine.textures}
        unlit = set()
        for number, unknown in names.items():
            if unknown not in usage.unknown and (art := self._stock.get(table.bitmap(number))):
                names[number] = art.key
                if art.is_unlit():
                    unlit.add(number)
        return mine_mesh(mine, names, unlit, still=usage.shown - self._keys(table.looping_bitmaps()))

    def own_art(self, level: str) -> Mapping[str, Asset]:
        return self._brought(level)[0] if level in self.levels else {}

    def palettes(self) -> Sequence[Palette]:
        return [palette for name in self._palette_names if (palette := self._base.palette(name))]

    def palette(self, asset: Asset, level: str | None) -> Palette | None:
        if isinstance(asset, BitmapAsset) and asset.palette_name:
            return self._base.palette(asset.palette_name)
        names = self._palette_names
        if len(names) > 1:
            level = level or self._first_user.get(asset.key)
            for candidate in [level] if level in self.levels else self.levels:
                if (name := self._palette_of(self._mine(self.levels[candidate].title))) in names:
                    return self._base.palette(name)
        return self._base.palette(names[0])

    def light(self, asset: Asset, level: str | None) -> Light | None:
        if not isinstance(asset, BitmapAsset) or _BREAKING.fullmatch(asset.name):
            return None
        level = level or asset.level
        lights = self._lights(self.levels[level].title if level in self.levels else "")
        value = max((lights.get(number, 0) for number in asset.numbers), default=0)
        unlit = asset.is_unlit()
        is_monitor = not self._monitors.isdisjoint(asset.numbers)
        return Light(value / FIX, unlit, is_monitor) if unlit or is_monitor or value >= MIN_LIGHT else None

    def findings(self) -> Sequence[Diagnostic]:
        levels = self.levels.values() if self._source else ()
        return [found for level in levels for found in self._oddities(level.title)]

    def feature_own_art(self) -> None:
        """For exporting a mission: the game's art is inherited, and what the levels bring is listed too."""
        for asset in self.assets.values():
            asset.inherited = True
        for level in self.levels:
            replaced, unmatched = self._brought(level)
            for art in (*replaced.values(), *unmatched):
                self.add(art)

    def feature_only(self, file: GameFile, level: GameFile | None) -> None:
        """For exporting one POG or DTX: its images are the only assets. `level` is the one it belongs to."""
        by_number = level is None or self._fits(level.name)
        replaced, unmatched = self._read_art([file], by_number)
        if self._base.trial and level is None and replaced and self._base.generation == 2:
            message = (
                f"The pictures are named after the {self.title}'s bitmaps, whose numbers differ from retail."
            )
            self._warn(
                file, message, "If the POG was made for the retail game, give its folder with --game-dir."
            )
        self.assets.clear()
        self._by_name.clear()
        palette_name = self._palette_of(level.read(read_level, self.problems) if level else None)
        for art in (*replaced.values(), *unmatched):
            art.palette_name = palette_name
            self.add(art)

    @cached_property
    def _monitors(self) -> set[int]:
        return self._base.table.monitors() if self._base.table else set()

    @cached_property
    def _palette_names(self) -> list[str]:
        return self._base.palette_names()

    @cached_property
    def _first_user(self) -> dict[str, str]:
        usages = [(level, usage) for level in reversed(self.levels) if (usage := self.usage(level))]
        extras = {key: level for level, usage in usages for key in usage.extras}
        return extras | {key: level for level, usage in usages for key in usage.shown}

    def _palette_of(self, mine: Mine | None) -> str:
        return fold(mine.palette) if mine and mine.palette else self._base.palette_name

    def _fits(self, name: str) -> bool:
        """Whether a level file numbers its textures as this edition does."""
        return fold(name).endswith((".sdl", ".sl2")) == self._base.trial

    def _warn(self, file: GameFile, message: str, hint: str) -> None:
        self.problems.append(diagnose("odd-data", file.path, message, hint))

    def _read_mine(self, name: str) -> Mine | None:
        if file := self._base.files.get(fold(name)):
            return file.read(read_level, self.problems)
        where = self._source or self._base.files["d2.mn2"].path
        self.report_damage(where, name, BadData(_ABSENT_LEVEL))
        return None

    def _read_usage(self, level: str) -> Usage | None:
        name = self.levels[level].title
        mine, table = self._mine(name), self._base.table
        if mine is None or table is None:
            return None
        file = self._base.files[fold(name)]
        hint = "Use --game-dir to name the folder of the edition that the level was made for."
        if (mine.version == 1) != (self._base.generation == 1):
            self._warn(file, f"{name} is not a level of {self.title}, so its textures are unknown.", hint)
            return None
        textures = mine.textures
        if not self._fits(name):
            textures = frozenset(number for number in textures if number < self._base.shared_numbers)
            if lost := len(mine.textures - textures):
                message = (
                    f"{name} is for another edition than {self.title}: {lost} of its textures are unknown."
                )
                self._warn(file, message, hint)
        shown = self._keys({table.bitmap(number) for number in textures})
        unknown = frozenset(map(_unknown_name, mine.textures - textures))
        return Usage(shown, self._keys(table.extras(textures)) - shown, unknown)

    def _keys(self, bitmaps: Collection[int]) -> frozenset[str]:
        return frozenset(self._stock[number].key for number in bitmaps if number in self._stock)

    def _read_lights(self, level_file: str) -> dict[int, int]:
        """By bitmap number. Two textures can share a bitmap; the brighter counts."""
        slots = self._base.table.slots if self._base.table else []
        values = [slot.light for slot in slots]
        if own := self._base.files.read(f"{stem(level_file)}.lgt", read_lights):
            known = min(len(own), self._base.shared_numbers if self._base.trial else len(own))
            values[:known] = own[:known]
        pairs = sorted(zip(values, (slot.bitmap for slot in slots), strict=False))
        return {bitmap: value for value, bitmap in pairs if value > 0}

    def _read_brought(self, level: str) -> tuple[dict[str, BitmapAsset], list[BitmapAsset]]:
        name = self.levels[level].title
        names = [stem(name) + extension for extension in _ART_EXTENSIONS[self._base.generation]]
        files = [self._base.files[name] for name in names if name in self._base.files]
        replaced, unmatched = self._read_art(files, by_number=self._fits(name))
        for art in (*replaced.values(), *unmatched):
            art.level, art.palette_name = level, self._palette_of(self._mine(name))
        return replaced, unmatched

    def _read_art(
        self, files: list[GameFile], by_number: bool
    ) -> tuple[dict[str, BitmapAsset], list[BitmapAsset]]:
        """What these files replace, by key, and their other images."""
        bitmaps: dict[int, Bitmap] = {}
        origins: dict[BitmapAsset, GameFile] = {}
        unmatched: list[BitmapAsset] = []
        for file in files:
            unknown = []
            for number, bitmap in file.read(read_replacements, self.problems) or ():
                if number is None:
                    number = self._base.numbers.get(fold(bitmap.full_name), 0)
                elif not by_number:
                    number = 0
                if number in self._stock:
                    bitmaps[number], origins[self._stock[number]] = bitmap, file
                else:
                    unknown.append(bitmap)
            unmatched += unmatched_art(file, self._base, unknown)
            if unknown and self.complete:
                names = listed([bitmap.full_name for bitmap in unknown])
                message = f"{file.name} has pictures that match no bitmap of {self.title}: {names}."
                self._warn(file, message, "Use --game-dir to name the folder of the edition it was made for.")
        replaced = (replaced_art(stock, origin, self._base, bitmaps) for stock, origin in origins.items())
        return {art.key: art for art in replaced}, unmatched

    def _oddities(self, name: str) -> list[Diagnostic]:
        mine, table = self._mine(name), self._base.table
        if mine is None:
            return []
        notes = []
        if mine.version > NEWEST_VERSION or not mine.adds_up:
            message = (
                f"{name} (version {mine.version}) has an unknown layout, so its texture list may be wrong."
            )
            notes.append((message, "Save the level again from its editor."))
        lacking = [str(n) for n in sorted(mine.textures) if table and table.bitmap(n) not in self._stock]
        if lacking and self._fits(name):
            message = f"{name} uses texture numbers for which {self.title} has no picture: {listed(lacking)}."
            notes.append((message, "They cannot be replaced or exported with this edition's data."))
        return [diagnose("odd-data", self._base.files[fold(name)].path, *note) for note in notes]


def _unknown_name(texture: int) -> str:
    return f"texture {texture}"
