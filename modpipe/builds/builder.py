"""One build: resolving, making the maps, checking, and writing the manifest."""

import time
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.builds.maps import EmissiveMaps
from modpipe.builds.up_to_date import UpToDate
from modpipe.checks.report import problems_of
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress
from modpipe.images.info import HashedImages, ImageInfo
from modpipe.materials.library import Library
from modpipe.materials.loader import CHANGED
from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import has_errors
from modpipe.problems.errors import needing_memory
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.paths import mod_folder
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import FileEntry, Manifest, Scope, to_json
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources

_ATTEMPTS = 3


class Built(Struct, frozen=True):
    manifest: Manifest
    library: Library
    written: bool  # False if the manifest on disk was already right
    is_tidy: bool = True  # False if a stale map could not be removed yet

    @property
    def resolution(self) -> Resolution:
        return self.library.resolution

    @property
    def read_everything(self) -> bool:
        """If not, the next try may fare better though nothing changes: Windows lets a program lock a file."""
        resolution = self.resolution
        return resolution.mod.mappings_readable and all(info.sha256 for info in resolution.infos.values())

    @property
    def is_final(self) -> bool:
        """Whether the same files will give this result again. A failure to read one may be temporary."""
        is_read = self.read_everything and not self.resolution.mod.game.is_damaged
        return is_read and not has_errors(self.manifest.diagnostics)


class Builder:
    """Builds one mod as often as asked; with no `out`, in memory only. `disks` has what the last run read."""

    def __init__(
        self, mod: StrPath, out: OutputFolder | None, options: Options, up_to_date: UpToDate | None = None
    ) -> None:
        self.mod_folder = mod_folder(mod)
        self.disks: list[Disk] = []
        self._out = out
        self._options = options
        self._up_to_date = up_to_date
        self._cache = Cache(self.mod_folder)
        self._hashed = HashedImages(self._cache)
        self._mod: Mod | None = None

    def forget(self, paths: Sequence[str]) -> None:
        """These files are known to have changed, whatever their stamps say."""
        self._hashed.forget(paths)
        if self._mod and any(path in self._mod.game_disk.stamps for path in paths):
            self._mod = None

    def run(self, progress: Progress | None = None) -> Built:
        with needing_memory("this build"):
            started = time.time_ns()
            mod = self._open()
            if self._out:
                with self._out.held():
                    built = self._write(self._out, mod, progress, started)
            else:
                library, maps = self._resolve(mod, progress)
                built = Built(_manifest(library, maps), library, written=False)
            self._cache.save()
        return built

    def _write(self, out: OutputFolder, mod: Mod, progress: Progress | None, started: int) -> Built:
        library, maps = self._resolve(mod, progress)
        result = _manifest(library, maps)
        data = to_json(result)
        built = Built(result, library, written=out.read_record() != data)
        if built.written:  # after the maps that it names, and before the removal of those that it replaces
            out.write(out.record, data)
        built = replace(built, is_tidy=maps.remove_stale(out))
        if self._up_to_date and built.is_final and maps.were_all_there():
            self._up_to_date.note(data, [*self.disks, maps.disk], started)
        return built

    def _open(self) -> Mod:
        self.disks = [Disk()]
        previous = self._mod if self._mod and not self._mod.game.is_damaged else None
        self._mod = open_mod(self.mod_folder, self._options, self.disks[0], previous)
        self.disks.append(self._mod.game_disk)
        self._mod.palettes  # noqa: B018 - a bad palette must fail before anything is written
        return self._mod

    def _resolve(
        self, mod: Mod, progress: Progress | None, attempts: int = _ATTEMPTS
    ) -> tuple[Library, EmissiveMaps]:
        resolution = Resolution(
            Sources(mod), inspect=lambda paths: self._hashed.infos(paths, mod.disk, progress)
        )
        library = Library(resolution, self._cache)
        maps = EmissiveMaps(library, self._out, self._hashed, progress)
        # A frame or a painted map that proves broken changes the materials.
        while errors := library.compare_all(progress) or maps.make():
            if CHANGED in errors.values() and attempts > 1:
                self._hashed.forget(errors)
                return self._resolve(self._open(), progress, attempts - 1)
            resolution.mark_broken(errors)
        return library, maps


def _manifest(library: Library, maps: EmissiveMaps) -> Manifest:
    resolution = library.resolution
    mod, mission, glows = resolution.mod, resolution.scopes[MISSION], maps.by_level
    entries = {key: texture.entry(glows[MISSION].get(key)) for key, texture in mission.items()}
    levels = {}
    for level in resolution.levels:
        scope, usage = resolution.scopes[level], resolution.usage(level)
        own = {
            key: (scope.get(key) or mission[key]).stored_entry(glows[level][key])
            for key in sorted(glows[level])
        }
        differing = {key: entry for key, entry in own.items() if entry != entries.get(key)}
        levels[level] = Scope(differing, sorted(usage.used) if usage else None)
    named = {pick.file.shown: pick.file.path for texture in resolution.textures() for pick in texture.picks}
    others = (one.file for t in resolution.textures() for maps in t.other_maps for one in maps.values())
    named.update((file.shown, file.path) for file in others)
    files = {shown: _file_entry(resolution.infos[named[shown]]) for shown in sorted(named)}
    diagnostics = mod.report(problems_of(library), maps.notes)
    return Manifest(1, mod.name, mod.game.traits.id, mod.encoding, files, Scope(entries), levels, diagnostics)


def _file_entry(info: ImageInfo) -> FileEntry:
    size = info.stamp[0] if info.stamp else None
    if header := info.header:
        return FileEntry(info.sha256, size, header.format, header.width, header.height)
    return FileEntry(info.sha256 or None, size)
