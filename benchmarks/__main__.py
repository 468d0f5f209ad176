"""`python -m benchmarks [--threads] [NAME...]` times every feature, or those named, as Markdown tables.

With `--threads`, workers are threads, as on Windows and macOS.
"""

import os
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row, Timing, stop_forking

NAMES = (
    "realistic",
    "build",
    "watch",
    "export",
    "scene",
    "pack",
    "import_pack",
    "looks",
    "glow",
    "upscale",
    "preview",
    "level",
    "windows",
)


def main() -> None:
    if "--threads" in sys.argv:
        sys.argv.remove("--threads")
        stop_forking()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(
            f"\n### {name}\n\n| Job | modpipe | Memory | Beside | Ratio | Goal |\n|---|--:|--:|---|---|---|"
        )
        with tempfile.TemporaryDirectory() as workdir:
            os.environ["MODPIPE_CACHE"] = os.path.join(workdir, "cache")
            try:
                for row in import_module(f"benchmarks.{name}").measure(Path(workdir)):
                    print(f"| {' | '.join(_cells(row))} |", flush=True)
            except Exception:  # the others are still worth having
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}.")


def _cells(row: Row) -> list[str]:
    memory = f"{row.ours.megabytes:.0f} MB" if row.ours.megabytes else ""
    peer = ratio = ""
    if row.peer:
        times = row.peer.seconds / row.ours.seconds
        peer = f"{row.peer_name}: {_duration(row.peer)}"
        ratio = f"{times:.2f}x as fast" if times >= 1 else f"{1 / times:.2f}x as long"
    goal = row.target + {True: "", False: ": **missed**", None: ""}[row.met]
    return [row.job, _duration(row.ours), memory, peer, "; ".join(filter(None, [ratio, row.remark])), goal]


def _duration(timing: Timing) -> str:
    return (
        f"{timing.seconds * 1000:.{int(timing.seconds < 0.01)}f} ms"
        if timing.seconds < 1
        else f"{timing.seconds:.2f} s"
    )


main()
