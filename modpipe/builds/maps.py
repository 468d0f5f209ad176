"""Making a build's emissive maps, or finding them already made."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from modpipe.files.cache import digest
from modpipe.files.disk import Disk
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress, each
from modpipe.files.writing import create_file, write_file
from modpipe.images import png
from modpipe.images.channels import SUFFIX_OF_ENCODING
from modpipe.images.info import HashedImages
from modpipe.images.names import built_map_name, is_built_map
from modpipe.materials.library import Library
from modpipe.materials.loader import BadImage, Loader
from modpipe.materials.material import FileMaterial
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import out_of_memory
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Emissive, Method
from modpipe.resolution.texture import Texture

FOLDER = "emissive"


class _FoundGlow(Struct, frozen=True, gc=False, array_like=True):
    """Of one frame: no `method` applied, or nothing glows, or `sha256` is its map's."""

    method: Method | None = None
    pixels: int = 0
    sha256: str = ""
    ambiguous: tuple[str, ...] = ()


class _MapJob(Struct, frozen=True):
    material: FileMaterial
    key: bytes  # a hash of all that decides the result
    stems: tuple[str, ...]  # of each frame's file


class EmissiveMaps:
    """`by_level` has each frame's map, for the mission and for the textures that may differ in a level.

    With no `out`, the maps are named but not written.
    """

    def __init__(
        self, library: Library, out: OutputFolder | None, hashed: HashedImages, progress: Progress | None
    ) -> None:
        self._library = library
        self._resolution = library.resolution
        self._encoding = library.resolution.mod.encoding
        self._out = out
        self._folder = out.path_of(FOLDER) if out else ""
        self._progress = progress
        self._outcomes = library.cache.table("emissive maps", dict[bytes, tuple[_FoundGlow, ...]])
        self.by_level: dict[str, dict[str, list[Emissive | None]]] = {}
        self.notes: list[Diagnostic] = []
        self.disk = Disk()  # the maps as they were found
        self._names: set[str] = set()
        self._present = list(filter(is_built_map, self.disk.listing(self._folder).files)) if out else []
        infos = hashed.infos([self._folder + os.sep + name for name in self._present], self.disk)
        self._intact = {
            name for name, info in zip(self._present, infos, strict=True) if f"-{info.sha256[:16]}_" in name
        }

    def make(self) -> dict[str, str]:
        """Writes the maps that are not there yet. Returns the files that could not be decoded, and why."""
        self.by_level = {level: {} for level in self._resolution.scopes}
        self.notes, self._names = [], set()
        loader = Loader(self._library.cache)
        wanted = [(level, texture, self._job(texture, level, loader)) for level, texture in self._textures()]
        jobs = list(
            {(job.key, job.stems): job for _, _, job in wanted if job and not self._is_done(job)}.values()
        )
        if jobs and self._out:
            self._out.subfolder(FOLDER)
        errors = {}
        results = each(
            self._run, jobs, self._progress, "Making emissive maps", lambda job: job.material.weight
        )
        for job, result in zip(jobs, results, strict=True):
            if isinstance(result, BadImage):
                errors[result.file.path] = result.reason
            else:
                self._outcomes.put(job.key, result)
        for level, texture, its_job in wanted:
            self._record(level, texture, its_job)
        return errors

    def were_all_there(self) -> bool:
        """Whether no map had to be written or removed, so that `disk` describes the finished folder."""
        return self._intact == self._names == set(self._present)

    def remove_stale(self, out: OutputFolder) -> bool:
        """False if one stays, as it does while a viewer holds it open on Windows."""
        failures = out.prune(FOLDER, is_built_map, self._names)
        with suppress(OSError):
            os.rmdir(self._folder)
        return not failures

    def _textures(self) -> Iterator[tuple[str, Texture]]:
        """Each replacement, and in a level those of the mission that the game lights differently there."""
        mission, recipe = self._resolution.scopes[MISSION], self._library.recipe
        for level, scope in self._resolution.scopes.items():
            yield from ((level, texture) for texture in scope.values())
            usage = self._resolution.usage(level)
            for key in sorted(mission.keys() & usage.may_show) if usage else ():
                if key not in scope and recipe(mission[key], level) != recipe(mission[key], MISSION):
                    yield level, mission[key]

    def _job(self, texture: Texture, level: str, loader: Loader) -> _MapJob | None:
        if not (material := self._library.glowing(texture, level)):
            return None
        stems = tuple(material.image_of(number).file.stem for number in range(material.count))
        return _MapJob(material, digest((material.identity(loader), self._encoding)), stems)

    def _is_done(self, job: _MapJob) -> bool:
        if not (outcomes := self._outcomes.get(job.key)):
            return False
        names = (self._name(stem, one) for stem, one in zip(job.stems, outcomes, strict=True) if one.pixels)
        return not self._out or self._intact.issuperset(names)

    def _run(self, job: _MapJob) -> tuple[_FoundGlow, ...] | BadImage:
        loader = Loader(self._library.cache)
        try:
            return tuple(self._write(job, number, loader) for number in range(job.material.count))
        except BadImage as error:
            return error
        except MemoryError:
            raise out_of_memory(job.material.files[0].path) from None

    def _write(self, job: _MapJob, number: int, loader: Loader) -> _FoundGlow:
        if not (glow := job.material.glow(number, loader)):
            return _FoundGlow()
        if not (pixels := glow.pixels):
            return _FoundGlow(glow.method, ambiguous=glow.ambiguous)
        data = png.encode(glow.map(self._encoding, lambda: job.material.picture(number, loader)))
        outcome = _FoundGlow(glow.method, pixels, hashlib.sha256(data).hexdigest(), glow.ambiguous)
        if self._out and (name := self._name(job.stems[number], outcome)) not in self._intact:
            path = self._folder + os.sep + name
            if not create_file(path, data):  # a map that a kill cuts short will not match its name
                write_file(path, data)
        return outcome

    def _name(self, stem: str, outcome: _FoundGlow) -> str:
        return built_map_name(stem, outcome.sha256, SUFFIX_OF_ENCODING[self._encoding])

    def _record(self, level: str, texture: Texture, job: _MapJob | None) -> None:
        maps: list[Emissive | None] = []
        outcomes = (self._outcomes.get(job.key) if job else None) or ()
        for stem, outcome in zip(job.stems, outcomes, strict=False) if job else ():
            if job and outcome.method and outcome.pixels:
                self._names.add(name := self._name(stem, outcome))
                intensity = job.material.intensity(outcome.method)
                maps.append(Emissive(f"{FOLDER}/{name}", outcome.method, outcome.pixels, intensity))
            else:
                maps.append(None)
        if maps or level != MISSION:
            self.by_level[level][texture.key] = maps
        if job or self._library.has_fullbright:
            self.notes += self._notes(level, texture, outcomes)

    def _notes(self, level: str, texture: Texture, outcomes: tuple[_FoundGlow, ...]) -> Iterator[Diagnostic]:
        if not texture.is_replaced or not texture.picks:
            return
        file, key = texture.picks[0].file, texture.key
        name = os.path.basename(file.path)
        if ambiguous := sorted({colour for outcome in outcomes for colour in outcome.ambiguous}):
            message = f"In {name}, {listed(ambiguous)} does not glow: plain entries have that colour too."
            hint = "To tell the two apart, save the picture indexed with the game's palette."
            yield diagnose("ambiguous-colour", file.shown, message, hint, texture=key)
        if not any(outcome.method for outcome in outcomes) and file.trusted:
            rule = self._library.recipe(texture, level).rule
            if rule != "off" and (rule or self._library.has_fullbright):
                message = f"{name} is not palette art, so nothing tells which pixels glow."
                hint = f"If some should, paint {file.stem}_mtl.png or add a glow rule to modpipe.toml."
                yield diagnose("no-emissive", file.shown, message, hint, texture=key)
