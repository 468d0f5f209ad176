"""Running a layout's jobs on every core, in order and in bounded memory."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec import Struct

from modpipe.files.disk import read_file, stamp_of
from modpipe.files.workers import Progress, out_of_memory, worker_count
from modpipe.images import read
from modpipe.images.picture import Header
from modpipe.materials.plans import BadImage
from modpipe.packs.cache import Cache
from modpipe.packs.jobs import Job, Made, Member
from modpipe.packs.sink import Sink
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, cause
from modpipe.project.mod import Mod
from modpipe.resolution.manifest import FileEntry, Method

MAX_WHOLE = 128 << 20  # a larger file that is not a texture is streamed, and so is not compressed
MAX_IN_FLIGHT = 256 << 20  # the weight of the jobs under way; one heavier job runs alone

_BATCH_WEIGHT = 1 << 20  # handing a small file to a thread costs more than packing it
_MIN_WEIGHT = 1 << 14
_CHUNK = 4 << 20
_CHANGED = "it changed while it was being packed"


class Written(Struct, frozen=True, gc=False):
    member: Member
    entry: FileEntry
    glows: tuple[tuple[Method | None, int], ...] = ()


class _Outcome(Struct, frozen=True):
    written: Sequence[tuple[Written, Callable[[], object]]] = ()
    converted: bool = False
    problem: Diagnostic | None = None


class Stream:
    """After a problem the remaining jobs still run, so that one pack reports every bad file."""

    def __init__(self, mod: Mod, sink: Sink, cache: Cache) -> None:
        self._mod, self._sink, self._cache = mod, sink, cache
        self.written: dict[str, Written] = {}
        self.problems: list[Diagnostic] = []
        self.converted = 0

    def run(self, jobs: Sequence[Job], progress: Progress | None) -> None:
        small = [job for job in jobs if not _is_streamed(job)]
        for done, outcome in enumerate(self._outcomes(small), 1):
            self.converted += outcome.converted
            self.problems += filter(None, [outcome.problem])
            for written, add in outcome.written:
                add()
                self.written[written.member.name] = written
            if progress:
                progress("Packing", done, len(jobs))
        for done, job in enumerate(filter(_is_streamed, jobs), len(small) + 1):
            self._stream(job)
            if progress:
                progress("Packing", done, len(jobs))

    def _outcomes(self, jobs: Sequence[Job]) -> Iterator[_Outcome]:
        workers = worker_count()
        pool = ThreadPoolExecutor(workers)
        waiting: deque[tuple[Future[list[_Outcome]], int]] = deque()
        try:
            for batch, weight in _batches(jobs):
                while waiting and (
                    len(waiting) >= 4 * workers or weight + sum(held for _, held in waiting) > MAX_IN_FLIGHT
                ):
                    yield from waiting.popleft()[0].result()
                waiting.append((pool.submit(self._run_batch, batch), weight))
            while waiting:
                yield from waiting.popleft()[0].result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _run_batch(self, jobs: list[Job]) -> list[_Outcome]:
        try:
            return [self._run(job) for job in jobs]
        except MemoryError:
            raise out_of_memory(max(jobs, key=lambda job: job.weight).members[0].source) from None

    def _run(self, job: Job) -> _Outcome:
        try:
            files = {path: _load(path, header) for path, header in job.inputs.items()}
            if job.conversion:
                contents, converted = self._cache.run(job.conversion, files)
            else:
                contents, converted = [Made(next(iter(files.values()), job.text))], False
        except BadData as error:
            return _Outcome(problem=self._problem(job, error))
        written = []
        for member, made in zip(job.members, contents, strict=True):
            if made:
                sha256 = hashlib.sha256(made.data).hexdigest()
                entry = FileEntry(sha256, len(made.data), member.format, *member.size or ())
                written.append(
                    (Written(member, entry, made.glows), self._sink.prepare(member.name, made.data))
                )
        return _Outcome(written, converted)

    def _stream(self, job: Job) -> None:
        (member,), (path,), digest = job.members, job.inputs, hashlib.sha256()

        def chunks() -> Iterator[bytes]:
            try:
                with open(path, "rb") as file:
                    while (chunk := file.read(_CHUNK)) and file.tell() <= job.weight:
                        digest.update(chunk)
                        yield chunk
                    if stamp_of(os.stat(path)) != self._mod.disk.stamp(path):
                        raise BadData(_CHANGED)
            except OSError as error:
                raise BadData(f"it cannot be read ({cause(error)})") from None

        try:
            self._sink.stream(member.name, job.weight, chunks())
            self.written[member.name] = Written(member, FileEntry(digest.hexdigest(), job.weight))
        except BadData as error:
            self.problems.append(self._problem(job, error))

    def _problem(self, job: Job, error: BadData) -> Diagnostic:
        file = self._mod.shown(error.path) if isinstance(error, BadImage) else job.members[0].source
        message = f"{file.rpartition('/')[2]} cannot be packed: {error}."
        return diagnose("cannot-pack", file, message, "Save the file again, or check its permissions.")


def _is_streamed(job: Job) -> bool:
    return job.weight > MAX_WHOLE and not any(job.inputs.values())


def _batches(jobs: Sequence[Job]) -> Iterator[tuple[list[Job], int]]:
    batch, weight = [], 0
    for job in jobs:
        batch.append(job)
        weight += max(job.weight, _MIN_WEIGHT)
        if weight >= _BATCH_WEIGHT or job is jobs[-1]:
            yield batch, weight
            batch, weight = [], 0


def _load(path: str, header: Header | None) -> bytes:
    try:
        data = read_file(path, read.MAX_FILE)
        if header and read.probe(data, path) != header:
            raise BadData(_CHANGED)
    except BadData as error:
        raise BadImage(path, str(error)) from None
    return data
