"""Running a layout's jobs, and handing what they make to a sink in a fixed order."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from modpipe.files.cache import Cache
from modpipe.files.disk import take_stamp
from modpipe.files.workers import Progress, in_order
from modpipe.materials.loader import CHANGED, BadImage, Loader, read_checked, verified
from modpipe.materials.steps import Output, Step, ToPictures
from modpipe.packs.jobs import Job, Member
from modpipe.packs.sink import Sink
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, cause, out_of_memory
from modpipe.project.mod import Mod
from modpipe.resolution.manifest import FileEntry, Method, source_id

MAX_WHOLE = 128 << 20  # a larger file that is not a texture is streamed, and so is not compressed
MAX_IN_FLIGHT = 256 << 20  # the weight of the jobs under way; one heavier job runs alone

_BATCH_WEIGHT = 1 << 20  # handing a small file to a thread costs more than packing it
_MIN_WEIGHT = 1 << 14
_CHUNK = 4 << 20


class Written(Struct, frozen=True, gc=False):
    member: Member
    entry: FileEntry
    glows: tuple[tuple[Method | None, int], ...] = ()
    sources: tuple[str, ...] = ()  # for each frame, the mod's pixels that it was converted from


class _Outcome(Struct, frozen=True):
    written: Sequence[tuple[Written, Callable[[], object]]] = ()
    converted: bool = False
    problems: Sequence[Diagnostic] = ()


class PackWriter:
    """After a problem the remaining jobs still run, so that one pack reports every bad file."""

    def __init__(self, mod: Mod, sink: Sink, cache: Cache) -> None:
        self._mod, self._sink, self._cache = mod, sink, cache
        self.written: dict[str, Written] = {}
        self.problems: list[Diagnostic] = []
        self.converted = 0

    def run(self, jobs: Sequence[Job], progress: Progress | None) -> None:
        small = [job for job in jobs if not _is_streamed(job)]
        for done, outcome in enumerate(in_order(self._run, small, lambda job: job.weight), 1):
            self.converted += outcome.converted
            self.problems += outcome.problems
            for written, add in outcome.written:
                add()
                self.written[written.member.name] = written
            if progress:
                progress("Packing", done, len(jobs))
        for done, job in enumerate(filter(_is_streamed, jobs), len(small) + 1):
            self._stream(job)
            if progress:
                progress("Packing", done, len(jobs))

    def _run(self, job: Job) -> _Outcome:
        sources: tuple[str, ...] = ()
        try:
            if isinstance(content := job.content, Step):
                contents, converted = content.run(loader := Loader(self._cache))
                sources = _sources(content, job.members[0], loader)
            else:
                data = content if isinstance(content, bytes) else verified(content, read_checked(content))
                contents, converted = [Output(data)], False
        except BadData as error:
            return _Outcome(problems=[self._problem(job, error)])
        except MemoryError:
            raise out_of_memory(job.members[0].source) from None
        written, warnings = [], []
        for number, (member, output) in enumerate(zip(job.members, contents, strict=True)):
            if output and output.warning:
                message = f"{member.source.rpartition('/')[2]} {output.warning[0]}."
                warnings.append(diagnose("pack-note", member.source, message, output.warning[1]))
            if output:
                sha256 = hashlib.sha256(output.data).hexdigest()
                entry = FileEntry(sha256, len(output.data), member.format, *member.size or ())
                add = self._sink.prepare(member.name, output.data)
                written.append((Written(member, entry, output.glows, sources[number:]), add))
        return _Outcome(written, converted, warnings)

    def _stream(self, job: Job) -> None:
        (member,), path, digest = job.members, job.inputs[0].path, hashlib.sha256()

        def chunks() -> Iterator[bytes]:
            try:
                with open(path, "rb") as file:
                    while (chunk := file.read(_CHUNK)) and file.tell() <= job.weight:
                        digest.update(chunk)
                        yield chunk
                    if take_stamp(path) != self._mod.disk.stamp(path):
                        raise BadData(CHANGED)
            except OSError as error:
                raise BadData(f"it cannot be read ({cause(error)})") from None

        try:
            self._sink.stream(member.name, job.weight, chunks())
            self.written[member.name] = Written(member, FileEntry(digest.hexdigest(), job.weight))
        except BadData as error:
            self.problems.append(self._problem(job, error))

    def _problem(self, job: Job, error: BadData) -> Diagnostic:
        file = error.file.shown if isinstance(error, BadImage) else job.members[0].source
        message = f"{file.rpartition('/')[2]} cannot be packed: {error}."
        return diagnose("cannot-pack", file, message, "Save the file again, or check its permissions.")


def _is_streamed(job: Job) -> bool:
    return job.weight > MAX_WHOLE and not job.inputs[0].info.header


def _sources(step: Step, member: Member, loader: Loader) -> tuple[str, ...]:
    """Nothing if the user asked for another size or a look, as players then see something else."""
    if not isinstance(step, ToPictures) or step.look:
        return ()
    material = step.material
    frames = [
        (material.image_of(n).file, material.rects[n] if material.rects else None)
        for n in range(material.count)
    ]
    pixels = sum(width * height for width, height in step.sizes)
    if member.format and pixels < sum(rect[2] * rect[3] if rect else file.pixels for file, rect in frames):
        return ()
    return tuple(source_id(loader.sha256(file), rect) for file, rect in frames)
