"""From a save to the new manifest under `modpipe watch`, and what waiting costs."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Row, Timing, modpipe, under
from benchmarks.inputs import Paint, mapped_mod, palette_painter

IDLE_SECONDS = 10


def measure(workdir: Path) -> Iterator[Row]:
    for files, goal, with_maps in (10, 0.1, True), (2000, 0.2, True), (20_000, 0.5, False):
        mod, out = mapped_mod(workdir / str(files), files), workdir / f"out{files}"
        maps = ["--palette", mod / "palette.lmp", "--fullbright", "224-255"] if with_maps else []
        job = f"watch: save to manifest, {files:,} files{' with maps' if with_maps else ''}"
        yield under(job, watching(mod, out, palette_painter(mod / "textures/art 1.png"), *maps), goal)
    with _watcher(mod, out) as pid:
        yield _idle(pid)


def watching(mod: Path, out: Path, paint: Paint, *options: object) -> Timing:
    with _watcher(mod, out, *options) as pid:
        delay = statistics.median(_save(paint, out / "manifest.json") for _ in range(9))
        return Timing(delay, _peak_megabytes(pid))


@contextmanager
def _watcher(mod: Path, out: Path, *options: object) -> Iterator[int]:
    command, log = modpipe("watch", mod, "-o", out, *options), out.with_suffix(".log")
    # A pipe that nobody reads would fill with warnings, and stop it.
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            _wait_until(lambda: "Watching" in log.read_text(), pause=0.1)
            yield process.pid
        finally:
            process.kill()


def _save(paint: Paint, manifest: Path) -> float:
    time.sleep(0.8)
    before, save = manifest.stat().st_mtime_ns, paint()
    started = time.perf_counter()
    save()
    _wait_until(lambda: manifest.stat().st_mtime_ns != before, pause=0.001)
    return time.perf_counter() - started


def _wait_until(is_done: Callable[[], bool], pause: float) -> None:
    deadline = time.monotonic() + 300
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError("modpipe watch does not answer.")
        time.sleep(pause)


def _idle(pid: int) -> Row:
    def busy_seconds() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    time.sleep(2)
    before = busy_seconds()
    time.sleep(IDLE_SECONDS)
    busy = busy_seconds() - before
    job = f"watch: processor time in {IDLE_SECONDS} idle seconds, 20,000 files"
    return under(job, Timing(busy), IDLE_SECONDS * 0.005)


def _peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
