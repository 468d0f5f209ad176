"""Running a layout's jobs, and handing what they make to a sink in a fixed order."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from modpipe.files.cache import Cache
from modpipe.files.disk import take_stamp
from modpipe.files.workers import Progress, in_order
from modpipe.materials.emissive.methods import GlowSummary
from modpipe.materials.loader import CHANGED, BadImage, Loader, read_checked, verified
from modpipe.materials.steps import Step
from modpipe.packs.jobs import Job, Member
from modpipe.packs.sink import Sink
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, cause, out_of_memory
from modpipe.project.mod import Mod
from modpipe.resolution.manifest import FileEntry

MAX_WHOLE = 128 << 20  # a larger file that is not a texture is streamed, and so is not compressed
_WORTH_A_THREAD = 1 << 16  # threads that copy lighter files only wait for each other
_CHUNK = 4 << 20


class Written(Struct, frozen=True, gc=False):
    member: Member
    entry: FileEntry
    glows: tuple[GlowSummary, ...] = ()
    is_copy: bool = False


class _Prepared(Struct, frozen=True):
    written: Sequence[tuple[Written, Callable[[], object]]] = ()
    hashes: Mapping[str, str] = {}
    converted: bool = False
    problems: Sequence[Diagnostic] = ()


class PackWriter:
    """After a problem the remaining jobs still run, so that one pack reports every bad file."""

    def __init__(self, mod: Mod, sink: Sink, cache: Cache) -> None:
        self._mod, self._sink, self._cache = mod, sink, cache
        self.written: dict[str, Written] = {}
        self.problems: list[Diagnostic] = []
        self.hashes: dict[str, str] = {}  # by path, of the files that were read
        self.converted = 0

    def run(self, jobs: Sequence[Job], progress: Progress | None) -> None:
        small = [job for job in jobs if not _is_streamed(job)]
        is_light = all(job.weight < _WORTH_A_THREAD and not isinstance(job.content, Step) for job in small)
        outcomes = map(self._run, small) if is_light else in_order(self._run, small, lambda job: job.weight)
        # A loop variable would keep each outcome's bytes while the next is made.
        steps = chain(map(self._add, outcomes), map(self._stream, filter(_is_streamed, jobs)))
        for done, _ in enumerate(steps, 1):
            if progress:
                progress("Packing", done, len(jobs))

    def _add(self, outcome: _Prepared) -> None:
        self.converted += outcome.converted
        self.problems += outcome.problems
        self.hashes.update(outcome.hashes)
        for written, add in outcome.written:
            add()
            self.written[written.member.name] = written

    def _run(self, job: Job) -> _Prepared:
        try:
            if isinstance(content := job.content, Step):
                return self._convert(job, content)
            if isinstance(content, bytes):
                return _Prepared([self._prepare(job.members[0], content)])
            data = verified(content, read_checked(content))
            sha256 = content.info.sha256 or hashlib.sha256(data).hexdigest()
            return _Prepared([self._prepare(job.members[0], data, copy_of=sha256)], {content.path: sha256})
        except BadData as error:
            return _Prepared(problems=[self._problem(job, error)])
        except MemoryError:
            raise out_of_memory(job.members[0].source) from None

    def _convert(self, job: Job, step: Step) -> _Prepared:
        outputs, converted = step.run(loader := Loader(self._cache))
        written, warnings = [], []
        for member, output in zip(job.members, outputs, strict=True):
            if output and output.warning:
                message = f"{member.source.rpartition('/')[2]} {output.warning[0]}."
                warnings.append(diagnose("pack-note", member.source, message, output.warning[1]))
            if output:
                written.append(self._prepare(member, output.data, output.glows))
        return _Prepared(
            written, {file.path: loader.sha256(file) for file in job.inputs}, converted, warnings
        )

    def _prepare(
        self, member: Member, data: bytes, glows: tuple[GlowSummary, ...] = (), copy_of: str = ""
    ) -> tuple[Written, Callable[[], object]]:
        """`copy_of` is the hash of the file that the member is a copy of."""
        sha256 = copy_of or hashlib.sha256(data).hexdigest()
        entry = FileEntry(sha256, len(data), member.format, *member.size or ())
        return Written(member, entry, glows, bool(copy_of)), self._sink.prepare(member.name, data)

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
            self.hashes[path] = digest.hexdigest()
        except BadData as error:
            self.problems.append(self._problem(job, error))

    def _problem(self, job: Job, error: BadData) -> Diagnostic:
        file = error.file.shown if isinstance(error, BadImage) else job.members[0].source
        message = f"{file.rpartition('/')[2]} cannot be packed: {error}."
        return diagnose("cannot-pack", file, message, "Save the file again, or check its permissions.")


def _is_streamed(job: Job) -> bool:
    return job.weight > MAX_WHOLE and not job.inputs[0].info.header
