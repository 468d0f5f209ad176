"""A progress bar for long work, on a terminal only."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 0.3  # quick work needs no bar, nor the time it takes to import one
_REDRAW_SECONDS = 0.1


class Bar:
    """Pass it as `progress=`. It draws when called, not from a thread, so that workers can be forked."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._next_draw: float | None = None
        self._is_terminal = sys.stderr.isatty()

    def __enter__(self) -> Bar:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if self._next_draw is None:
            self._next_draw = now + _DELAY_SECONDS
        if done == total and self._bar:  # under `watch`, nothing may follow that would clear it
            self._bar.stop()
            self._bar = None
        elif done < total and now >= self._next_draw and self._is_terminal:
            self._next_draw = now + _REDRAW_SECONDS
            bar = self._bar = self._bar or _start()
            bar.update(bar.task_ids[0], description=label, completed=done, total=total, refresh=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._next_draw = None


def _start() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = "{task.description}", BarColumn(), MofNCompleteColumn()
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    bar.add_task("")
    bar.start()
    return bar
