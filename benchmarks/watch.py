"""From a save to the new manifest under `modpipe watch`, and what waiting costs."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, Timing, modpipe, under
from benchmarks.inputs import mapped_mod, palette_art
from modpipe.images import png

IDLE_SECONDS = 10


def measure(workdir: Path) -> Iterator[Row]:
    for files, goal, with_maps in (10, 0.1, True), (2000, 0.2, True), (20_000, 0.5, False):
        mod, out = mapped_mod(workdir / str(files), files), workdir / f"out{files}"
        maps = ["--palette", mod / "palette.lmp", "--fullbright", "224-255"] if with_maps else []
        with subprocess.Popen(
            modpipe("watch", mod, "-o", out, *maps), stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                next(line for line in process.stdout if "Watching" in line)
                delay = statistics.median(_save(mod, out / "manifest.json", files + n) for n in range(9))
                job = f"watch: save to manifest, {files:,} files{' with maps' if with_maps else ''}"
                yield under(job, Timing(delay, _peak_megabytes(process.pid)), goal)
                if files == 20_000:
                    yield _idle(process.pid)
            finally:
                process.kill()


def _save(mod: Path, manifest: Path, seed: int) -> float:
    time.sleep(0.8)
    before, art = manifest.stat().st_mtime_ns, png.encode(palette_art(64, seed))
    started = time.perf_counter()
    (mod / "textures/art 1.png").write_bytes(art)
    while manifest.stat().st_mtime_ns == before:
        time.sleep(0.001)
    return time.perf_counter() - started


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
