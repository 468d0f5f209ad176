"""One mod's lines and files, by the textures that they are for."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, get_args

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.asset import Asset, Kind
from modpipe.games.protocol import Game
from modpipe.images.channels import UNAMBIGUOUS_SUFFIXES
from modpipe.images.names import texture_name
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.project.mappings import MISSION, MappingLine
from modpipe.project.mod import Mod
from modpipe.project.mod_folder import ModFolder
from modpipe.resolution.image_folders import ImageFolder, ImageFolders, TypedFolder, path_problems
from modpipe.resolution.own_size import keeps_own_size


class KindFolder(Struct, frozen=True):
    """A folder such as `flats`, as `export` writes them. `stems` has its same-named files by key."""

    kind: str
    search_path: tuple[ImageFolder, ...]
    stems: dict[str, str]


class ModIndex:
    """`texture_folders`, `kind_folders`, `lines` and `same_named` go by level, or `mission`."""

    def __init__(self, mod: ModFolder, folders: ImageFolders, stacked: bool) -> None:
        self.mod = mod
        self.owner: Literal["mod", "base"] = "mod" if isinstance(mod, Mod) else "base"
        self.layer_name = mod.name if stacked else None  # as the JSON has it
        self._game = mod.game
        self._folders = folders
        self.diagnostics: list[Diagnostic] = []
        self.texture_folders = found = self._find_texture_folders()
        self._search_paths = {
            level: tuple(found[scope] for scope in dict.fromkeys((level, MISSION)) if scope in found)
            for level in (MISSION, *found)
        }
        self._check_texture_folder_setting()
        self.lines = {section: self._by_key(lines) for section, lines in mod.mappings.sections.items()}
        self._named = {self._file_named_by(line) for line in mod.mappings.lines}
        self.same_named = {level: self._same_named(folder) for level, folder in found.items()}
        self.kind_folders: dict[str, list[KindFolder]] = {}
        for kind in get_args(Kind)[1:]:
            self._add_kind_folders(kind)
        self.levels = {
            *self.lines,
            *self.kind_folders,
            *(level for level, folder in found.items() if folder.images),
        }

    def search_path(self, level: str) -> tuple[ImageFolder, ...]:
        return self._search_paths.get(level, self._search_paths[MISSION])

    def affected(self, level: str) -> set[str]:
        """The keys that it replaces mission-wide, or those for which a level could differ from that."""
        keys = {*self.lines.get(level, ()), *self.same_named.get(level, ())}
        keys.update(*(folder.stems for folder in self.kind_folders.get(level, ())))
        if level != MISSION and (folder := self.texture_folders.get(level)):
            keys.update(key for stem in folder.names() for key in self._keys_by_value.get(stem, ()))
        return keys

    def follow(
        self, line: MappingLine, level: str
    ) -> tuple[str, tuple[ImageFolder, ...], TypedFolder | None]:
        """The stem that a line asks for, the folders to look in, and the folder that it names, if any."""
        value = line.value
        if _is_plain(value):
            return value, self.search_path(level), None
        if value[0] == "%":
            setting = self.mod.mappings.texture_folder
            if not setting:
                return value[1:], (), None
            value = setting.value.rstrip("/\\") + "/" + value[1:]
        cut = max(value.rfind("/"), value.rfind("\\")) + 1
        typed = self._folders.typed(value[:cut])
        return value[cut:], (typed.found,) if typed.found else (), typed

    def lines_for(self, key: str) -> list[MappingLine]:
        """Every line about a texture, in any section and whether or not it is overruled."""
        return self._lines_by_key.get(key, [])

    def is_named_by_path(self, folder: ImageFolder) -> bool:
        """Whether some line's path or `%` leads to this folder."""
        return any(isinstance(named, tuple) and named[0] is folder for named in self._named)

    @cached_property
    def _lines_by_key(self) -> dict[str, list[MappingLine]]:
        lines: dict[str, list[MappingLine]] = {}
        for line in self.mod.mappings.lines:
            for key in keys_of(self._game, line.name):
                lines.setdefault(key, []).append(line)
        return lines

    @cached_property
    def _keys_by_value(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key, line in self.lines.get(MISSION, {}).items():
            keys.setdefault(fold(line.value), []).append(key)
        return keys

    def _find_texture_folders(self) -> dict[str, ImageFolder]:
        disk = self.mod.disk
        textures = disk.folder(self.mod.folder, "textures")
        if not textures:
            return {}
        paths = {MISSION: textures}
        for name in map(fold, disk.listing(textures).folders):
            if name != MISSION and self._game.level_id(name) == name and not name.startswith("."):
                paths[name] = disk.folder(textures, name) or textures
        for level, path in paths.items():
            name = os.path.basename(path)
            if name != name.lower() and (level == MISSION or not self._game.traits.keeps_case):
                message = f"The folder {name} has capitals, so the game may miss it on Linux."
                hint = f"Rename it to {name.lower()}."
                self.diagnostics.append(diagnose("case-mismatch", self.mod.shown(path), message, hint))
        return {level: self._folders.at(path) for level, path in paths.items()}

    def _add_kind_folders(self, kind: Kind) -> None:
        disk = self.mod.disk
        if not (path := disk.folder(self.mod.folder, kind)):
            return
        top = self._folders.at(path)
        levels = (name for name in disk.listing(path).folders if fold(name) in self._game.levels)
        folders = [top, *(self._folders.at(os.path.join(path, name)) for name in levels)]
        if self._game.traits.reads_kind_folders:
            folders += [folder for folder in self._folders.below(path) if folder not in folders]
        for folder in folders:
            name = fold(os.path.relpath(folder.path, path))
            level = name if name in self._game.levels else MISSION
            if stems := self._of_kind(kind, folder, in_subfolder=folder is not top and level == MISSION):
                search_path = (folder,) if level == MISSION else (folder, top)
                self.kind_folders.setdefault(level, []).append(KindFolder(kind, search_path, stems))

    def _of_kind(self, kind: Kind, folder: ImageFolder, in_subfolder: bool) -> dict[str, str]:
        """With the game at hand, a name that it lacks is a new picture, which ships as it is."""
        game, disk, stems = self._game, self.mod.disk, {}
        may_keep_size = game.traits.reads_kind_folders
        for stem in folder.names():
            name = fold(texture_name(stem))
            if assets := game.find(f"{kind}/{name}"):
                if not (
                    may_keep_size and keeps_own_size(disk, folder.first_file(stem), assets[0], in_subfolder)
                ):
                    stems.update({asset.key: stem for asset in _fitting(assets, folder, stem)})
            elif not (game.installed or in_subfolder) and self._could_be_texture(name, stem, folder):
                stems[f"{kind}/{name}" if name in self.same_named.get(MISSION, ()) else name] = stem
        return stems

    def _check_texture_folder_setting(self) -> None:
        if line := self.mod.mappings.texture_folder:
            typed = self._folders.typed(line.value.rstrip("/\\") + "/")
            self.diagnostics += path_problems(self.mod, line, typed)
            if not typed.found and not typed.forbidden:
                message = f"The texture folder {line.value} does not exist."
                hint = "Paths start at the game folder, as in mods/common/art. See --game-dir."
                self.diagnostics.append(
                    diagnose("missing-folder", self.mod.mappings_file, message, hint, line.number)
                )

    def _by_key(self, lines: dict[str, MappingLine]) -> dict[str, MappingLine]:
        if not self._game.assets:
            return lines
        specific_last = sorted(lines, key=lambda name: "/" in name)
        return {key: lines[name] for name in specific_last for key in keys_of(self._game, name)}

    def _file_named_by(self, line: MappingLine) -> str | tuple[ImageFolder | None, str]:
        """The stem that a plain value names in every texture folder, or the one file that a path names."""
        if _is_plain(line.value):
            return fold(line.value)
        stem, _, typed = self.follow(line, MISSION)
        return typed.found if typed else None, fold(stem)

    def _same_named(self, folder: ImageFolder) -> dict[str, str]:
        def may_be_texture(name: str, stem: str) -> bool:
            if game.spellings(name):
                return True
            return self._could_be_texture(name, stem, folder) and (
                game.traits.open_names or not game.complete
            )

        game = self._game
        return same_named(game, folder, may_be_texture if self.mod.mappings_readable else None)

    def _could_be_texture(self, name: str, stem: str, folder: ImageFolder) -> bool:
        if " " in name or not 0 < len(name) <= self._game.traits.name_length or stem in self._named:
            return False
        spellings = [stem, *(f"{stem}#{number}" for number in folder.frames.get(stem, ()))]
        return (
            not stem.startswith(".")
            and not stem.endswith(UNAMBIGUOUS_SUFFIXES)
            and not any(one in self._named or (folder, one) in self._named for one in spellings)
        )


def keys_of(game: Game, name: str) -> Sequence[str]:
    """The textures that a folded name means."""
    if "/" in name and name in game.assets:
        return [name]
    assets = game.find(name)
    return [asset.key for asset in assets if bool(asset.frames) == bool(assets[0].frames)] or [name]


def same_named(
    game: Game, folder: ImageFolder, could_be_texture: Callable[[str, str], bool] | None = None
) -> dict[str, str]:
    """By key, the stems in a folder that replace a texture through their name alone."""
    stems = {}
    for stem in folder.names():
        name = fold(texture_name(stem))
        if game.assets and (assets := game.find(name)):
            for asset in _fitting(assets, folder, stem):
                stems[asset.key] = stem
        elif could_be_texture and could_be_texture(name, stem):
            stems[name] = stem
    return stems


def _fitting(assets: Sequence[Asset], folder: ImageFolder, stem: str) -> Sequence[Asset]:
    """A still and an animation may share a name. Then the files' names tell which of them is meant."""
    return [one for one in assets if stem in (folder.frames if one.frames else folder.images)] or assets


def _is_plain(value: str) -> bool:
    return value[0] != "%" and "/" not in value and "\\" not in value
