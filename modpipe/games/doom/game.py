"""An IWAD and the archives on top of it, as one game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from modpipe.files.blob import Blob
from modpipe.files.text import fold, natural_order
from modpipe.games.doom import TRAITS
from modpipe.games.doom.archive import Archive
from modpipe.games.doom.art import Art
from modpipe.games.doom.playpal import read_palette, with_colormap
from modpipe.games.protocol import Animation, Asset, Game, Level, Usage
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

if TYPE_CHECKING:
    from modpipe.games.doom.animated import Motion
    from modpipe.games.doom.maps import Map

_OPEN_SKY = ("F_SKY1", "F_SKY")  # the second is Hexen's


class Doom(Game):
    """`own` is the mod's or the source's archives, and `base` the IWAD that they need beneath them."""

    def __init__(self, base: Archive | None, own: list[Archive], exporting: bool) -> None:
        super().__init__(TRAITS)
        self._stack = [base, *own] if base else own
        for archive in self._stack:
            self.problems += archive.problems
        self._palette = self._read_palette()
        self._art = Art(self._palette.fullbright if self._palette else frozenset(), self.problems)
        beneath: list[Asset] = []
        for archive in self._stack:
            self._art.load(archive)
            if exporting and archive is base:
                beneath = self._art.assets()
        self._art.mark_inherited(beneath)
        for asset in self._art.assets():
            self.add(asset)

        self._own_maps = {fold(name): archive for archive in own for name in archive.maps}
        maps = [archive.maps for archive in (own if self._own_maps else self._stack)]
        self._lumps = {fold(name): lumps for named in maps for name, lumps in named.items()}
        self._maps: dict[str, Map | None] = {}
        self.levels = {level: Level(level) for level in sorted(self._lumps, key=natural_order)}
        if self._stack[0].is_iwad and "PLAYPAL" in self._stack[0].loose:
            self.title = f"Doom ({self._stack[0].name})"
            # ZDoom's TEXTURES lump defines further names, and is not read.
            self.complete = not self.problems and self._last("TEXTURES")[1] is None

    def find(self, name: str) -> Sequence[Asset]:
        """Many walls share a name with their patch, so a bare name means a patch only as a last resort."""
        found = super().find(name)
        return [asset for asset in found if asset.kind != "patches"] or found

    def numbered_level(self, number: int) -> str | None:
        """MAP07 is level 7 even in a PWAD that starts there. Maps with other names are counted."""
        named = super().numbered_level(number)
        if not self.levels or any(level in TRAITS.numbered_levels for level in self.levels):
            return named
        return list(self.levels)[number - 1] if 1 <= number <= len(self.levels) else None

    def palettes(self) -> Sequence[Palette]:
        return (self._palette,) if self._palette else ()

    def animations(self) -> Sequence[Animation]:
        return list(self._motion.animations.values())

    def usage(self, level: str) -> Usage | None:
        from modpipe.games.doom.maps import sky_of

        if (found := self._map(level)) is None:
            return None
        named = {asset.key for _, asset in self._surfaces(found) if asset}
        if not found.flats.isdisjoint(_OPEN_SKY) and (sky := self._art.walls.get(sky_of(level.upper()))):
            named.add(sky.key)
        faces = {key for switch in self._motion.switches if not named.isdisjoint(switch) for key in switch}
        shown = self._with_frames(named)
        return Usage(shown, self._with_frames(faces) - shown)

    def findings(self) -> Sequence[Diagnostic]:
        from modpipe.games.doom.node_check import check_nodes

        findings = []
        for level in self.levels:
            if level not in self._own_maps or (found := self._map(level)) is None:
                continue
            lumps = self._lumps[level]
            findings += check_nodes(lumps, self._own_maps[level].gl_nodes.get(lumps.name, {}), found)
            unknown = sorted({name for name, asset in self._surfaces(found) if not asset})
            if unknown and self.complete:
                message = f"{lumps.name} names textures that no loaded file has: {listed(unknown)}."
                hint = "Add the WAD that holds them to the mod, or check that the IWAD is the right one."
                findings.append(diagnose("odd-data", lumps.path, message, hint))
        return findings

    def _map(self, level: str) -> Map | None:
        from modpipe.games.doom.maps import read_map

        if level not in self._maps and (lumps := self._lumps.get(level)):
            self._maps[level] = None
            with self._reporting(lumps.path, f"The map {lumps.name}"):
                self._maps[level] = read_map(lumps.lumps)
        return self._maps.get(level)

    def _surfaces(self, found: Map) -> Iterator[tuple[str, Asset | None]]:
        """Each name in a map and what it means. Ports allow flats on walls and the reverse."""
        walls, flats = self._art.walls, self._art.images["flats"]
        for name in found.walls:
            yield name, walls.get(name) or flats.get(name)
        for name in found.flats:
            yield name, flats.get(name) or walls.get(name)

    def _with_frames(self, keys: set[str]) -> frozenset[str]:
        playing = (animation.keys for animation in self.animations() if not keys.isdisjoint(animation.keys))
        return frozenset(keys.union(*playing))

    @cached_property
    def _motion(self) -> Motion:
        from modpipe.games.doom.animated import Motion

        motion = Motion(self._art.walls, self._art.images["flats"])
        for name, read in (("ANIMATED", motion.read_animated), ("SWITCHES", motion.read_switches)):
            path, lump = self._last(name)
            with self._reporting(path, name):
                read(lump)
        for archive in self._stack:
            for script in archive.scripts:
                with self._reporting(archive.path, script.name):
                    motion.read_animdefs(script)
        return motion

    def _read_palette(self) -> Palette | None:
        palette = None
        path, playpal = self._last("PLAYPAL")
        with self._reporting(path, "PLAYPAL"):
            palette = read_palette(playpal) if playpal else None
        path, colormap = self._last("COLORMAP")
        with self._reporting(path, "COLORMAP"):
            if palette and colormap:
                return with_colormap(palette, colormap)
        return palette

    def _last(self, name: str) -> tuple[str, Blob | None]:
        """The lump that wins, and the path of its archive."""
        for archive in reversed(self._stack):
            if name in archive.loose:
                return archive.path, archive.loose[name]
        return "", None

    @contextmanager
    def _reporting(self, path: str, what: str) -> Iterator[None]:
        try:
            yield
        except BadData as error:
            self.report_damage(path, what, error)
