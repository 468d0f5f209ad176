"""Timing whole commands, and the rows that every benchmark yields."""

import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

_IDLE = "idle"
_WITH_IDLE_THREAD = """
import threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
from modpipe.cli import main
main()
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None  # peak resident memory of the largest process


class Row(NamedTuple):
    """One measurement. `target` is the goal in words, and `met` whether this run reached it."""

    job: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    target: str = ""
    met: bool | None = None
    remark: str = ""


def faster(job: str, ours: Timing, peer_name: str, peer: Timing, times: float, remark: str = "") -> Row:
    """A row whose goal is to be `times` as fast as the peer."""
    met = peer.seconds >= times * ours.seconds
    return Row(job, ours, peer_name, peer, f"{times:g}x as fast", met, remark)


def within(job: str, ours: Timing, peer_name: str, peer: Timing, times: float, remark: str = "") -> Row:
    """A row whose goal is to take at most `times` as long as a baseline."""
    met = ours.seconds <= times * peer.seconds
    return Row(job, ours, peer_name, peer, f"at most {times:g}x as long", met, remark)


def under(job: str, ours: Timing, seconds: float, remark: str = "") -> Row:
    return Row(job, ours, target=f"under {seconds * 1000:g} ms", met=ours.seconds < seconds, remark=remark)


def stop_forking() -> None:
    """modpipe never forks beside another thread, so an idle one leads it the way that it takes on Windows."""
    threading.Thread(target=threading.Event().wait, name=_IDLE, daemon=True).start()


def modpipe(*arguments: object, threads: bool = False) -> list[str]:
    """The installed command."""
    if threads or any(thread.name == _IDLE for thread in threading.enumerate()):
        return [sys.executable, "-c", _WITH_IDLE_THREAD, *map(str, arguments)]
    return [str(Path(sys.executable).with_name("modpipe")), *map(str, arguments)]


def forget(*outputs: Path) -> None:
    """Makes the next run a cold one: modpipe has neither its cache nor these output folders."""
    for folder in os.environ["MODPIPE_CACHE"], *outputs:
        shutil.rmtree(folder, ignore_errors=True)


def timed(
    command: Sequence[object] | Callable[[], object],
    *,
    runs: int = 5,
    before: Callable[[], object] | None = None,
    cwd: Path | None = None,
    statuses: Sequence[int] = (0,),
) -> Timing:
    """The median of several runs of a command or a function. `before` is not timed."""
    timings = []
    for _ in range(runs):
        if before:
            before()
        started = time.perf_counter()
        if callable(command):
            command()
            megabytes = None
        else:
            megabytes = _run([str(part) for part in command], cwd, statuses)
        timings.append(Timing(time.perf_counter() - started, megabytes))
    return Timing(statistics.median(timing.seconds for timing in timings), timings[-1].megabytes)


def _run(command: list[str], cwd: Path | None, statuses: Sequence[int]) -> float:
    # Through GNU time: a child of ours would report this process's memory as its own peak.
    done = subprocess.run(
        ["time", "-f", "%M", *command],
        cwd=cwd,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    if done.returncode not in statuses:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr.decode(errors='replace')}")
    return int(done.stderr.split()[-1]) / 1024
