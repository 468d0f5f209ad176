"""`watch`: the same build, on every change."""

import os
import threading
from collections.abc import Callable, Generator
from typing import Unpack

from msgspec import Struct

from modpipe.builds.builder import Builder, Built
from modpipe.builds.changes import Change, compare
from modpipe.builds.file_watcher import FileWatcher
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress
from modpipe.problems.errors import ModpipeError
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import Manifest

# No event tells that a full disk has room again, or that a program has let go of a file.
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.25, 30.0


class Update(Struct, frozen=True):
    """A finished build and how it differs from the one before, or the `error` that stopped it."""

    built: Built | None
    changes: list[Change] = []
    error: ModpipeError | None = None

    @property
    def manifest(self) -> Manifest | None:
        return self.built.manifest if self.built else None


def watch(
    mod: StrPath,
    out: StrPath,
    *,
    poll: bool = False,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Generator[Update, None, None]:
    """Yields the first build, then each one that differs, until `stop` is set or the generator is closed."""
    yield from follow(Builder(mod, OutputFolder(os.fspath(out), "build"), options), poll, stop, progress)


def follow(
    builder: Builder,
    poll: bool,
    stop: threading.Event | None,
    progress: Progress | None,
    on_save: Callable[[list[str]], None] | None = None,
) -> Generator[Update, None, None]:
    """`on_save` hears of the files that are known to have changed, before they are built."""
    watcher, stop = FileWatcher(builder.mod_folder, poll), stop or threading.Event()
    last: Built | None = None
    failure, pause = "", _FIRST_RETRY_SECONDS
    try:
        while not stop.is_set():
            update = None
            try:
                built = builder.run(progress)
                same_game = last and last.resolution.mod.game is built.resolution.mod.game
                if failure or not last or not same_game or built.written or built.manifest != last.manifest:
                    update = Update(built, compare(last.manifest, built.manifest) if last else [])
                last, failure = built, ""
            except ModpipeError as error:
                update = Update(None, error=error) if error.message != failure else None
                failure = error.message
            watcher.follow(builder.disks)
            if update:
                yield update
            is_news = update and (update.error or update.changes)
            pause = _FIRST_RETRY_SECONDS if is_news else min(2 * pause, _LAST_RETRY_SECONDS)
            finished = not failure and last and last.read_everything and last.is_tidy
            saved = list(watcher.wait(stop, None if finished else pause))
            if on_save:
                on_save(saved)
            builder.forget(saved)
    finally:
        watcher.close()
