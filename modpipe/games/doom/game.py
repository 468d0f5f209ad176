"""An IWAD and the archives on top of it, as one game."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from modpipe.files.blob import Blob
from modpipe.files.text import fold, natural_order
from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.archive import Archive, stem_of
from modpipe.games.doom.asset_table import AssetTable
from modpipe.games.doom.folder import FolderArchive
from modpipe.games.doom.playpal import read_palette, with_colormap
from modpipe.games.doom.traits import TRAITS
from modpipe.games.doom.wad import MAX_MAP_LUMP
from modpipe.games.protocol import Animation, Game, Level, Usage, reporting
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

if TYPE_CHECKING:
    from modpipe.games.doom.animated import Motion
    from modpipe.games.doom.maps import Map
    from modpipe.games.doom.skies import Sky
    from modpipe.games.mesh import Mesh

_BUILT_IN = frozenset({"-NOFLAT-", "COLORMAP", "WATERMAP", "TRANMAP"})  # the ports bring these names
_QUOTED_PATH = re.compile(rb'"[^"\n;/]*+/')


class Doom(Game):
    """`own` is the mod's or the source's archives, and `base` the IWAD that they need beneath them."""

    def __init__(self, base: Archive | None, own: list[Archive], exporting: bool) -> None:
        super().__init__(TRAITS)
        self._stack = [base, *own] if base else own
        self._folders = [archive for archive in own if isinstance(archive, FolderArchive)]
        for archive in self._stack:
            self.problems += archive.problems
        self._palette = self._read_palette()
        self._own_maps = {fold(name): archive for archive in own for name in archive.maps}
        maps = [archive.maps for archive in (own if self._own_maps else self._stack)]
        self._lumps = {fold(name): lumps for named in maps for name, lumps in named.items()}
        self._maps: dict[str, Map | None] = {}
        self.levels = {level: Level(level) for level in sorted(self._lumps, key=natural_order)}
        self._has_iwad = self._stack[0].is_iwad and "PLAYPAL" in self._stack[0].loose
        if self._has_iwad:
            self.title = f"Doom ({self._stack[0].name})"

        self._art = AssetTable(self._stack, self._palette, self.problems)
        beneath: list[Asset] = []
        for archive in self._stack:
            self._art.load(archive)
            if exporting and archive is base:
                beneath = self._art.assets()
        self._art.mark_inherited(beneath)
        self._intact = not self.problems
        for path in self._texture_paths():
            self._art.add_path(path)
        for kind, name, path in list(self._new_surfaces()):
            self._art.add_file(kind, name, path)
        self._by_stem: dict[str, list[Asset]] = {}
        for asset in self._art.assets():
            self.add(asset)
            if "/" in asset.name:
                for stem in {fold(stem_of(asset.name)), fold(asset.name.rpartition(".")[0])}:
                    self._by_stem.setdefault(stem, []).append(asset)

    @property
    def installed(self) -> bool:
        return self._has_iwad and not self._stack[0].problems

    @cached_property
    def complete(self) -> bool:  # type: ignore[override]
        """A map that names what no file has may rely on a WAD of textures that is not here."""
        return self._read_all_art and not any(map(self._unknown_names, self._own_maps))

    def find(self, name: str) -> Sequence[Asset]:
        """Many walls share a name with their patch, so a bare name means a patch only as a last resort.

        A texture that goes by its path also answers to its file's name.
        """
        found = [*super().find(name), *self._by_stem.get(name, ())]
        return [asset for asset in found if asset.kind != "patches"] or found

    def data_files(self) -> frozenset[str]:
        return self._data_files

    def numbered_level(self, number: int) -> str | None:
        """MAP07 is level 7 even in a PWAD that starts there. Maps with other names are counted."""
        named = super().numbered_level(number)
        if not self.levels or any(level in TRAITS.numbered_levels for level in self.levels):
            return named
        return list(self.levels)[number - 1] if 1 <= number <= len(self.levels) else None

    def palettes(self) -> Sequence[Palette]:
        return (self._palette,) if self._palette else ()

    def animations(self) -> Sequence[Animation]:
        return [one for one in dict.fromkeys(self._motion.animations.values()) if len(set(one.keys)) > 1]

    def usage(self, level: str) -> Usage | None:
        from modpipe.games.doom.skies import OPEN_SKY

        if (found := self._map(level)) is None:
            return None
        named = {asset.key for _, asset in self._surfaces(found) if asset}
        extras = {key for switch in self._motion.switches if not named.isdisjoint(switch) for key in switch}
        if not found.flats.isdisjoint(OPEN_SKY):
            sky = self._sky(level)
            for name, keys in ((sky.first, named), (sky.second, named if sky.double else extras)):
                if asset := self._art.surface("textures", name):
                    keys.add(asset.key)
        shown = self._motion.with_frames(named)
        unknown = frozenset(map(fold, self._unknown_names(level)))
        return Usage(shown, self._motion.with_frames(extras) - shown, unknown)

    def custom_level_file(self, level: str) -> str:
        archive = self._own_maps.get(level)
        return archive.path if archive and not archive.is_iwad else ""

    def mesh(self, level: str) -> Mesh:
        from modpipe.games.doom.geometry import build_mesh
        from modpipe.games.doom.records import read_records

        if level not in self._lumps:
            return super().mesh(level)
        return build_mesh(read_records(self._lumps[level].lumps), self._shown, self._sky(level).first)

    def findings(self) -> Sequence[Diagnostic]:
        from modpipe.games.doom.node_check import check_nodes

        findings = []
        for level in self.levels:
            if level not in self._own_maps or (found := self._map(level)) is None:
                continue
            lumps = self._lumps[level]
            findings += check_nodes(lumps, self._own_maps[level].gl_nodes.get(lumps.name, {}), found)
            unknown = self._unknown_names(level) if self._read_all_art else []
            # GZDoom makes a new texture of a replacement whose name nothing else has.
            if unknown := [name for name in unknown if not any(f.has_picture(name) for f in self._folders)]:
                message = f"{lumps.name} names textures that no loaded file has: {listed(unknown)}."
                hint = "Add the WAD that holds them to the mod, or check that the IWAD is the right one."
                findings.append(diagnose("odd-data", lumps.path, message, hint))
        return findings

    @property
    def _read_all_art(self) -> bool:
        return self.installed and self._intact and not any(archive.has_unread_art for archive in self._stack)

    @cached_property
    def _data_files(self) -> frozenset[str]:
        """The mod's folder notes each file that is looked up in it, so this looks up all of them."""
        own = {archive.name for archive in self._stack if not archive.is_iwad}
        for asset in (asset for asset in self.assets.values() if asset.origin in own):
            with suppress(BadData):
                for part in asset.parts():
                    self._art.patch(part.name)
        if any(folder.used for folder in self._folders):
            self._skies  # noqa: B018 - their scripts may include further files
        return frozenset(path for folder in self._folders for path in folder.used)

    def _texture_paths(self) -> Iterator[str]:
        """The files that are textures under their whole path, as a short name would not tell them apart."""
        for archive in self._stack:
            yield from archive.namesakes
        for level in self._own_maps if any(archive.find_file for archive in self._stack) else ():
            text = self._lumps[level].lumps.get("TEXTMAP")
            if text and _QUOTED_PATH.search(text.peek(MAX_MAP_LUMP)) and (found := self._map(level)):
                yield from sorted(name for name in found.walls | found.flats if "/" in name)

    def _new_surfaces(self) -> Iterator[tuple[Kind, str, str]]:
        """Walls and flats that only the mod's folder has, and that its maps or their scripts name."""
        for folder in self._folders if self.installed and self._own_maps else ():
            found = [one for one in folder.other_surfaces(self.levels) if not self._art.surface(*one[:2])]
            named = self._names_in_use() if found else set()
            yield from (one for one in found if one[1] in named)

    def _names_in_use(self) -> set[str]:
        from modpipe.games.doom.scripts import Words

        names = {name for one in map(self._map, self._own_maps) if one for name in one.walls | one.flats}
        for folder in self._folders:
            for kind, scripts in folder.scripts.items():
                for script in scripts if kind != "TEXTURES" else ():
                    with suppress(BadData):  # it is reported where it is followed
                        names.update(word.strip('"') for word in Words(script))
        return names

    def _unknown_names(self, level: str) -> list[str]:
        """The names in a map that are meant for textures, and that no file has."""
        from modpipe.games.doom.maps import special_names
        from modpipe.games.doom.records import read_records

        found = self._map(level)
        unknown = {name for name, asset in self._surfaces(found) if not asset} if found else set()
        if unknown:
            unknown -= _BUILT_IN.union(self._motion.canvases, *(one.colormaps for one in self._stack))
        if unknown and self.installed:  # without the game, all names are unknown, and this would be slow
            with suppress(BadData):
                unknown -= special_names(read_records(self._lumps[level].lumps))
        return sorted(unknown)

    def _map(self, level: str) -> Map | None:
        from modpipe.games.doom.maps import read_map

        if level not in self._maps and (lumps := self._lumps.get(level)):
            self._maps[level] = None
            with reporting(self.problems, lumps.path, f"The level {lumps.name}"):
                self._maps[level] = read_map(lumps.lumps)
        return self._maps.get(level)

    def _surfaces(self, found: Map) -> Iterator[tuple[str, Asset | None]]:
        """Each name in a map and what it means."""
        yield from ((name, self._art.surface("textures", name)) for name in found.walls)
        yield from ((name, self._art.surface("flats", name)) for name in found.flats)

    def _shown(self, kind: Kind, name: str) -> Asset | None:
        """What the player sees for a name, which may start an animation that it is no part of."""
        asset = self._art.surface(kind, name)
        animation = self._motion.animations.get(asset.key) if asset else None
        is_stand_in = asset and animation and asset.key not in animation.keys
        return self.assets[animation.keys[0]] if animation and is_stand_in else asset

    def _sky(self, level: str) -> Sky:
        from modpipe.games.doom.skies import Sky, usual_sky

        # Of the games with a fourth episode, only Heretic has no sky for it.
        heretic = self._art.is_heretic or "SKY4" not in self._art.named["textures"]
        return self._skies.get(level.upper()) or Sky(usual_sky(level.upper(), heretic))

    @cached_property
    def _skies(self) -> dict[str, Sky]:
        from modpipe.games.doom.scripts import Includes
        from modpipe.games.doom.skies import map_infos, read_skies

        skies: dict[str, Sky] = {}
        for archive in self._stack:
            for kind, script in map_infos(archive):
                with reporting(self.problems, archive.path, script.name):
                    skies |= read_skies(kind, script, Includes(self._stack))
        return skies

    @cached_property
    def _motion(self) -> Motion:
        from modpipe.games.doom.animated import Motion

        motion = Motion(self._art)
        for name, read in (("ANIMATED", motion.read_animated), ("SWITCHES", motion.read_switches)):
            path, lump = self._last(name)
            with reporting(self.problems, path, name):
                read(lump)
        for archive in self._stack:
            for script in archive.scripts["ANIMDEFS"]:
                with reporting(self.problems, archive.path, script.name):
                    motion.read_animdefs(script)
        return motion

    def _read_palette(self) -> Palette | None:
        palette = None
        path, playpal = self._last("PLAYPAL")
        with reporting(self.problems, path, "PLAYPAL"):
            palette = read_palette(playpal) if playpal else None
        path, colormap = self._last("COLORMAP")
        with reporting(self.problems, path, "COLORMAP"):
            if palette and colormap:
                return with_colormap(palette, colormap)
        return palette

    def _last(self, name: str) -> tuple[str, Blob | None]:
        """The lump that wins, and the path of its archive."""
        for archive in reversed(self._stack):
            if name in archive.loose:
                return archive.path, archive.loose[name]
        return "", None
