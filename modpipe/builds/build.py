"""`build`: the main job."""

import os
import time
from collections.abc import Sequence
from typing import Unpack

from msgspec import Struct

from modpipe.builds.cache import Cache
from modpipe.builds.maps import Maps
from modpipe.builds.up_to_date import Receipt
from modpipe.checks.check import problems_of
from modpipe.files import cache as store
from modpipe.files.disk import Disk
from modpipe.files.workers import Progress, out_of_memory
from modpipe.files.writing import locked, make_subfolder, remove_temporary, write_file, writing_to
from modpipe.images.info import CHANGING, ImageInfo
from modpipe.problems.diagnostics import has_errors
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.settings import Options, StrPath
from modpipe.resolution import manifest
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.manifest import FileEntry, Manifest, Scope
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources

_ATTEMPTS = 3


class Built(Struct, frozen=True):
    manifest: Manifest
    resolution: Resolution
    written: bool  # False if the manifest on disk was already right

    @property
    def read_everything(self) -> bool:
        """If not, the next try may fare better though nothing changes: Windows lets a program lock a file."""
        resolution = self.resolution
        return resolution.mod.mappings_readable and all(facts.sha256 for facts in resolution.facts.values())


def build(
    mod: StrPath, out: StrPath, *, progress: Progress | None = None, **options: Unpack[Options]
) -> Manifest:
    """Resolves every level, and writes emissive maps and `manifest.json` into `out`."""
    builder = Builder(mod, out, options)
    return builder.receipt.unchanged_manifest() or builder.run(progress, with_receipt=True).manifest


class Builder:
    """Builds one mod into one folder, as often as asked. `disks` records what the last run looked at."""

    def __init__(self, mod: StrPath, out: StrPath, options: Options) -> None:
        self.mod_folder = mod
        self.out = os.path.abspath(out)
        self.disks: list[Disk] = []
        self.receipt = Receipt(mod, self.out, options)
        self._options = options
        self._mod: Mod | None = None
        self._cache: Cache | None = None

    def forget(self, paths: Sequence[str]) -> None:
        """These files are known to have changed, whatever their stamps say."""
        if self._cache:
            self._cache.forget(paths)
        if self._mod and any(path in self._mod.game_disk.stamps for path in paths):
            self._mod = None

    def run(self, progress: Progress | None = None, *, with_receipt: bool = False) -> Built:
        try:
            return self._run(progress, with_receipt)
        except MemoryError:
            raise out_of_memory("this build") from None

    def _run(self, progress: Progress | None, with_receipt: bool) -> Built:
        started = time.time_ns()
        mod = self._open()
        with writing_to(self.out):
            manifest.read_own(self.out, "build")
            os.makedirs(self.out, exist_ok=True)
            state = make_subfolder(self.out, store.FOLDER)
            with locked(state):
                self.receipt.withdraw()
                cache = self._cache = self._cache or Cache(state)
                resolution, maps = self._resolve(mod, cache, progress)
                result = _manifest(resolution, maps)
                data = manifest.to_json(result)
                written = manifest.read_own(self.out, "build") != data
                if written:  # after the maps that it names, and before the removal of those that it replaces
                    write_file(os.path.join(self.out, manifest.FILE_NAME), data)
                maps.remove_stale()
                cache.save()
                remove_temporary(self.out, state)
                built = Built(result, resolution, written)
                # A failure to read may pass, and the settings may have silenced it.
                is_final = not has_errors(result.diagnostics) and built.read_everything and _is_sound(mod)
                if with_receipt and is_final and maps.were_all_there():
                    self.receipt.issue(data, [*self.disks, maps.disk], started)
        return built

    def _open(self) -> Mod:
        self.disks = [Disk()]
        previous = self._mod if self._mod and _is_sound(self._mod) else None
        self._mod = Mod(self.mod_folder, self._options, self.disks[0], previous)
        self.disks.append(self._mod.game_disk)
        self._mod.palettes  # noqa: B018 - a bad palette must fail before anything is written
        return self._mod

    def _resolve(
        self, mod: Mod, cache: Cache, progress: Progress | None, attempts: int = _ATTEMPTS
    ) -> tuple[Resolution, Maps]:
        def inspect(files: Sequence[ImageFile]) -> list[ImageInfo]:
            return cache.facts([file.path for file in files], mod.disk, progress)

        resolution = Resolution(Sources(mod), inspect=inspect)
        maps = Maps(resolution, self.out, cache, progress)
        while errors := maps.make():  # a frame that proves broken, or a broken authored map, changes the plan
            if CHANGING in errors.values() and attempts > 1:
                cache.forget(errors)
                return self._resolve(self._open(), cache, progress, attempts - 1)
            resolution.mark_broken(errors)
        return resolution, maps


def _is_sound(mod: Mod) -> bool:
    """A game keeps reporting damage once met, even if that was a passing failure or is needed no more."""
    return not any(problem.rule == "damaged-data" for problem in mod.game.problems)


def _manifest(resolution: Resolution, maps: Maps) -> Manifest:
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
        levels[level] = Scope(differing, sorted(usage.shown) if usage else None)
    named = {pick.file.shown: pick.file.path for texture in resolution.textures() for pick in texture.picks}
    files = {shown: _file_entry(resolution.facts[named[shown]]) for shown in sorted(named)}
    diagnostics = mod.report(problems_of(resolution), maps.notes)
    return Manifest(1, mod.name, mod.game.traits.id, mod.encoding, files, Scope(entries), levels, diagnostics)


def _file_entry(facts: ImageInfo) -> FileEntry:
    size = facts.stamp[0] if facts.stamp else None
    if header := facts.header:
        return FileEntry(facts.sha256, size, header.format, header.width, header.height)
    return FileEntry(facts.sha256 or None, size)
