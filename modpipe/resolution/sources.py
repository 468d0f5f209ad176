"""Precedence: everything that could supply a texture in a level, best first."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.protocol import Asset
from modpipe.images.names import MAP_SUFFIXES, texture_name
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.project.mappings import MISSION, Line
from modpipe.project.mod import Mod
from modpipe.resolution.image_folders import Place, Shelf, Shelves, is_absolute
from modpipe.resolution.levels import parse_level
from modpipe.resolution.manifest import Via


class Source(Struct, frozen=True, gc=False):
    """A line, a same-named file, or the game's own `art`. Files are sought as `stem` on `shelves`."""

    via: Via
    stem: str = ""
    shelves: tuple[Shelf, ...] = ()
    line: Line | None = None
    place: Place | None = None  # for a value with a path or `%`
    art: Asset | None = None


class Sources:
    """`level` is a level's id, or `mission`. A key is a texture's name as it stands in a resolution."""

    def __init__(self, mod: Mod) -> None:
        self.mod = mod
        self.game = mod.game
        self.shelves = Shelves(mod)
        self.diagnostics: list[Diagnostic] = []
        self.folders = self._texture_folders()
        self._search_paths = {
            level: tuple(
                self.folders[scope] for scope in dict.fromkeys((level, MISSION)) if scope in self.folders
            )
            for level in (MISSION, *self.folders)
        }
        self._check_texture_folder()
        self.lines = {section: self._by_key(lines) for section, lines in mod.mappings.sections.items()}
        self._named = {self._names(line) for line in mod.mappings.lines}
        self.same_named = {level: self._same_named(shelf) for level, shelf in self.folders.items()}
        self._hires = self.shelves.at(self.game.hires_folder) if self.game.hires_folder else None
        self._in_hires = self._same_named(self._hires, guess=False) if self._hires else {}
        own_levels = {*self.lines, *(level for level, shelf in self.folders.items() if shelf.images)}
        self.levels = [*self.game.levels, *sorted(own_levels - {MISSION, *self.game.levels})]

    def level(self, typed: str | int | None) -> str:
        """The id of a level that the user asks for."""
        return MISSION if typed is None else parse_level(typed, self.game, self.levels)

    def keys_of(self, name: str) -> Sequence[str]:
        """The textures that a folded name means."""
        assets = self.game.find(name)
        return [asset.key for asset in assets if bool(asset.frames) == bool(assets[0].frames)] or [name]

    def affected(self, level: str) -> list[str]:
        """The textures that are replaced mission-wide, or those that could differ from that in a level."""
        keys = {*self.lines.get(level, ()), *self.same_named.get(level, ())}
        if level == MISSION:
            return sorted({*keys, *self._in_hires})
        if self.game.traits.own_art_wins and level in self.game.levels:
            keys.update(self.game.own_art(level))
        if level in self.folders:
            keys.update(
                key for stem in self.folders[level].names() for key in self._keys_by_value.get(stem, ())
            )
        return sorted(keys)

    def ranked(self, key: str, level: str) -> Iterator[Source]:
        own_art = self.game.own_art(level).get(key) if level in self.game.levels else None
        if own_art and self.game.traits.own_art_wins:
            yield Source("pog", art=own_art)
            own_art = None
        if level != MISSION and (line := self.lines.get(level, _NO_LINES).get(key)):
            yield self.of_line(line, level)
        if line := self.lines.get(MISSION, _NO_LINES).get(key):
            yield self.of_line(line, level)
        if level != MISSION and (stem := self.same_named.get(level, _NO_STEMS).get(key)):
            yield Source("level-file", stem, self._search_paths[level])
        if stem := self.same_named.get(MISSION, _NO_STEMS).get(key):
            yield Source("file", stem, self._search_paths[MISSION])
        if self._hires and (stem := self._in_hires.get(key)):
            yield Source("game", stem, (self._hires,))
        if art := own_art or self.game.assets.get(key):
            yield Source("game", art=art)

    def of_line(self, line: Line, level: str) -> Source:
        via: Via = "mission" if line.section == MISSION else "level"
        value = line.value
        if _is_plain(value):
            return Source(via, value, self._search_paths.get(level, self._search_paths[MISSION]), line)
        if value[0] == "%":
            setting = self.mod.mappings.texture_folder
            if not setting:
                return Source(via, value[1:], (), line)
            value = setting.value.rstrip("/\\") + "/" + value[1:]
        cut = max(value.rfind("/"), value.rfind("\\")) + 1
        place = self.shelves.place(value[:cut])
        return Source(via, value[cut:], (place.shelf,) if place.shelf else (), line, place)

    def lines_for(self, key: str) -> list[Line]:
        """Every line about a texture, in any section and whether or not it is overruled."""
        return self._lines_by_key.get(key, [])

    def is_named_by_path(self, shelf: Shelf) -> bool:
        """Whether some line's path or `%` leads to this folder."""
        return any(isinstance(named, tuple) and named[0] is shelf for named in self._named)

    @cached_property
    def _lines_by_key(self) -> dict[str, list[Line]]:
        lines: dict[str, list[Line]] = {}
        for line in self.mod.mappings.lines:
            for key in self.keys_of(line.name):
                lines.setdefault(key, []).append(line)
        return lines

    @cached_property
    def _keys_by_value(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key, line in self.lines.get(MISSION, _NO_LINES).items():
            keys.setdefault(fold(line.value), []).append(key)
        return keys

    def _texture_folders(self) -> dict[str, Shelf]:
        disk = self.mod.disk
        textures = disk.folder(self.mod.folder, "textures")
        if not textures:
            return {}
        found = {MISSION: textures}
        for name in map(fold, disk.listing(textures).folders):
            if name != MISSION and self.game.level_id(name) == name and not name.startswith("."):
                found[name] = disk.folder(textures, name) or textures
        for folder in found.values():
            name = os.path.basename(folder)
            if name != name.lower():
                message = f"The folder {name} has capitals, so the game may miss it on Linux."
                hint = f"Rename it to {name.lower()}."
                self.diagnostics.append(diagnose("case-mismatch", self.mod.shown(folder), message, hint))
        return {level: self.shelves.at(folder) for level, folder in found.items()}

    def _check_texture_folder(self) -> None:
        if line := self.mod.mappings.texture_folder:
            place = self.shelves.place(line.value.rstrip("/\\") + "/")
            self.diagnostics += path_problems(self.mod, line, place)
            if not place.shelf and not place.forbidden:
                message = f"The texture folder {line.value} does not exist."
                hint = "Paths start at the game folder, as in mods/common/art. See --game-dir."
                self.diagnostics.append(
                    diagnose("missing-folder", self.mod.mappings_file, message, hint, line.number)
                )

    def _by_key(self, lines: dict[str, Line]) -> dict[str, Line]:
        if not self.game.assets:
            return lines
        specific_last = sorted(lines, key=lambda name: "/" in name)
        return {key: lines[name] for name in specific_last for key in self.keys_of(name)}

    def _names(self, line: Line) -> str | tuple[Shelf | None, str]:
        """The stem that a plain value names in every texture folder, or the one file that a path names."""
        if _is_plain(line.value):
            return fold(line.value)
        source = self.of_line(line, MISSION)
        return source.place.shelf if source.place else None, fold(source.stem)

    def _same_named(self, shelf: Shelf, guess: bool = True) -> dict[str, str]:
        """By key, the stems on a shelf that replace a texture through their name alone."""
        guess = guess and not self.game.complete and self.mod.mappings_readable
        stems = {}
        for stem in shelf.names():
            if stem in self._named and not self.game.assets:
                continue
            name = fold(texture_name(stem))
            if self.game.find(name):
                stems.update(dict.fromkeys(self.keys_of(name), stem))
            elif guess and self._could_be_texture(name, stem, shelf):
                stems[name] = stem
        return stems

    def _could_be_texture(self, name: str, stem: str, shelf: Shelf) -> bool:
        spellings = [stem, *(f"{stem}#{number}" for number in shelf.frames.get(stem, ()))]
        return (
            0 < len(name) <= self.game.traits.name_length
            and " " not in name
            and not stem.startswith(".")
            and not stem.endswith(MAP_SUFFIXES)
            and not any(spelling in self._named or (shelf, spelling) in self._named for spelling in spellings)
        )


_NO_LINES: dict[str, Line] = {}
_NO_STEMS: dict[str, str] = {}


def _is_plain(value: str) -> bool:
    return value[0] != "%" and "/" not in value and "\\" not in value


def path_problems(mod: Mod, line: Line, place: Place) -> list[Diagnostic]:
    """What is wrong with the way a line spells its folder."""
    problems = []
    if is_absolute(line.value):
        message = f"{line.value} is an absolute path, which will not exist on a player's machine."
        problems.append(
            ("absolute-path", message, "Start the path at the game folder, as in mods/common/art.")
        )
    if place.forbidden:
        message = f"{place.typed} is a network path, so it was not opened."
        problems.append(("untrusted-path", message, f'If you trust it, add --allow "{place.typed[:-1]}".'))
    if place.shelf and not place.exact:
        message = f"{place.typed[:-1]} is {place.shelf.shown} on disk, so the game may miss it on Linux."
        problems.append(("case-mismatch", message, "Use the same letter case in both."))
    return [diagnose(rule, mod.mappings_file, message, hint, line.number) for rule, message, hint in problems]
