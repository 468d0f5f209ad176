"""Making a build's emissive maps, or finding them already made."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from modpipe.builds.cache import Cache, Made
from modpipe.files.disk import Disk, list_folder
from modpipe.files.workers import Progress, each, out_of_memory
from modpipe.files.writing import create_file, is_temporary, make_subfolder, write_file
from modpipe.images import png
from modpipe.images.info import read_again
from modpipe.images.names import SUFFIX_OF_ENCODING, built_map_name, is_built_map
from modpipe.materials.plans import BadImage, Plan, Planner
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Emissive
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture

FOLDER = "emissive"


class _Job(Struct, frozen=True):
    plan: Plan
    key: bytes  # a hash of all that decides the result


class Maps:
    """`by_level` has each frame's map, for the mission and for the textures that may differ in a level."""

    def __init__(self, resolution: Resolution, out: str, cache: Cache, progress: Progress | None) -> None:
        self._resolution = resolution
        self._encoding = resolution.mod.encoding
        self._out = out
        self._folder = os.path.join(out, FOLDER)
        self._cache = cache
        self._progress = progress
        self._planner = Planner(resolution)
        palettes = [(palette.colours, sorted(palette.fullbright)) for palette in self._planner.plain.palettes]
        self._settings = _digest((palettes, sorted(self._planner.plain.fullbright), self._encoding))
        self.by_level: dict[str, dict[str, list[Emissive | None]]] = {}
        self.notes: list[Diagnostic] = []
        self.disk = Disk()  # the maps as they were found
        self._names: set[str] = set()
        self._intact: set[str] = set()

    def make(self) -> dict[str, str]:
        """Writes the maps that are not there yet. Returns the files that could not be decoded, and why."""
        self.by_level = {level: {} for level in self._resolution.scopes}
        self.notes, self._names = [], set()
        wanted = [(level, texture, self._job(texture, level)) for level, texture in self._textures()]
        made = self._cached([job for _, _, job in wanted if job])
        todo = {
            (job.key, *job.plan.stems()): job for _, _, job in wanted if job and not self._is_done(job, made)
        }
        errors = {}
        if todo:
            make_subfolder(self._out, FOLDER)
        jobs = list(todo.values())
        for job, outcome in zip(
            jobs, each(self._run, jobs, self._progress, "Making emissive maps"), strict=True
        ):
            if isinstance(outcome, BadImage):
                errors[outcome.path] = outcome.reason
            else:
                made[job.key] = outcome
        self._cache.remember(made)
        for level, texture, its_job in wanted:
            self._record(level, texture, its_job, made.get(its_job.key) if its_job else None)
        return errors

    def were_all_there(self) -> bool:
        """Whether no map had to be written or removed, so that `disk` describes the finished folder."""
        return self._intact == self._names == set(filter(is_built_map, self.disk.listing(self._folder).files))

    def remove_stale(self) -> None:
        """Only files named as we name them, so that nothing of the user's is touched."""
        if os.path.islink(self._folder):
            return
        for name in set(list_folder(self._folder).files) - self._names:
            if is_built_map(name) or is_temporary(name):
                with suppress(OSError):  # open in a viewer on Windows; the next build tries again
                    os.remove(os.path.join(self._folder, name))
        with suppress(OSError):
            os.rmdir(self._folder)

    def _textures(self) -> Iterator[tuple[str, Texture]]:
        """Each replacement, and in a level those of the mission that the game lights differently there."""
        mission, recipe = self._resolution.scopes[MISSION], self._planner.recipe
        for level, scope in self._resolution.scopes.items():
            if level != MISSION or self._planner.may_glow:
                yield from ((level, texture) for texture in scope.values())
            usage = self._resolution.usage(level)
            for key in sorted(mission.keys() & (usage.shown | usage.extras)) if usage else ():
                if key not in scope and recipe(mission[key], level) != recipe(mission[key], MISSION):
                    yield level, mission[key]

    def _job(self, texture: Texture, level: str) -> _Job | None:
        if not (plan := self._planner.plan(texture, level)):
            return None
        facts, recipe = self._resolution.facts, plan.recipe
        files = [facts[file.path].sha256 for file in plan.files]
        authored = [file and (facts[file.path].sha256, file.stem[-4:]) for file in plan.authored]
        return _Job(
            plan,
            _digest((self._settings, files, authored, plan.rects, recipe.rule, recipe.light, recipe.stock)),
        )

    def _cached(self, jobs: list[_Job]) -> dict[bytes, tuple[Made, ...]]:
        """Earlier outcomes. Also notes which maps are on disk with the content that their names promise."""
        names = [name for name in self.disk.listing(self._folder).files if is_built_map(name)]
        prefix = os.path.join(self._folder, "")
        facts = self._cache.facts([prefix + name for name in names], self.disk)
        self._intact = {
            name for name, fact in zip(names, facts, strict=True) if f"-{fact.sha256[:16]}_" in name
        }
        return {job.key: made for job in jobs if (made := self._cache.made(job.key))}

    def _is_done(self, job: _Job, made: dict[bytes, tuple[Made, ...]]) -> bool:
        return job.key in made and all(
            self._name(stem, frame) in self._intact
            for stem, frame in zip(job.plan.stems(), made[job.key], strict=True)
            if frame.pixels
        )

    def _run(self, job: _Job) -> tuple[Made, ...] | BadImage:
        try:
            return tuple(made for part in job.plan.parts() for made in self._write(part))
        except BadImage as error:
            return error
        except MemoryError:
            raise out_of_memory(job.plan.files[0].path) from None

    def _write(self, plan: Plan) -> Iterator[Made]:
        loaded: dict[str, bytes] = {}

        def load(path: str) -> bytes:
            return loaded.get(path) or loaded.setdefault(path, read_again(path, self._resolution.facts[path]))

        if plan.is_painted_art(load):
            yield from (Made() for _ in plan.files)
            return
        for stem, (picture, glow) in zip(plan.stems(), plan.run(load), strict=True):
            if glow and (pixels := glow.pixels):
                data = png.encode(glow.map(picture, self._encoding))
                made = Made(glow.method, pixels, hashlib.sha256(data).hexdigest(), glow.ambiguous)
                if (name := self._name(stem, made)) not in self._intact:
                    path = os.path.join(self._folder, name)
                    if not create_file(path, data):  # one that is cut short will not match its name
                        write_file(path, data)
                yield made
            else:
                yield Made(glow.method, ambiguous=glow.ambiguous) if glow else Made()

    def _name(self, stem: str, made: Made) -> str:
        return built_map_name(stem, made.sha256, SUFFIX_OF_ENCODING[self._encoding])

    def _record(
        self, level: str, texture: Texture, job: _Job | None, frames: tuple[Made, ...] | None
    ) -> None:
        maps: list[Emissive | None] = []
        if job and frames:
            light = job.plan.recipe.light
            for stem, made in zip(job.plan.stems(), frames, strict=True):
                if made.method and made.pixels:
                    self._names.add(name := self._name(stem, made))
                    intensity = round(light.intensity, 4) if light and made.method == "light" else None
                    maps.append(Emissive(f"{FOLDER}/{name}", made.method, made.pixels, intensity))
                else:
                    maps.append(None)
        if maps or level != MISSION:
            self.by_level[level][texture.key] = maps
        if job or self._planner.has_fullbright:
            self.notes += self._notes(level, texture, frames or ())

    def _notes(self, level: str, texture: Texture, frames: tuple[Made, ...]) -> Iterator[Diagnostic]:
        if texture.status != "replaced" or not texture.picks or texture.source.via == "game":
            return
        file, key = texture.picks[0].file, texture.key
        if ambiguous := sorted({colour for made in frames for colour in made.ambiguous}):
            name = os.path.basename(file.path)
            message = f"In {name}, {listed(ambiguous)} does not glow: plain entries have that colour too."
            hint = "To tell the two apart, save the image indexed with the game's palette."
            yield diagnose("ambiguous-colour", file.shown, message, hint, texture=key)
        if not any(made.method for made in frames) and file.trusted:
            rule = self._planner.recipe(texture, level).rule
            if rule != "off" and (rule or self._planner.has_fullbright):
                message = (
                    f"{os.path.basename(file.path)} is not palette art, so nothing tells which pixels glow."
                )
                hint = f"If some should, paint {file.stem}_mtl.png or add an [emissive] rule to modpipe.toml."
                yield diagnose("no-emissive", file.shown, message, hint, texture=key)


def _digest(value: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(value)).digest()[:20]
