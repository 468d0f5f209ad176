"""Undo and redo."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import mkdtemp

from msgspec import Struct

from modpipe.edits.edit import Edit, Outdated
from modpipe.problems.errors import ModpipeError

MAX_STEPS = 200


class _HistoryEntry(Struct, frozen=True):
    title: str
    edit: Edit
    scratch: str | None


class History:
    """A step keeps its scratch folder, from which a redo copies its images again."""

    def __init__(self) -> None:
        self._done: list[_HistoryEntry] = []
        self._undone: list[_HistoryEntry] = []
        self._scratch: str | None = None

    @property
    def titles(self) -> tuple[str, str]:
        """Of the steps that undo and redo would take next."""
        done, undone = self._done[-1:], self._undone[-1:]
        return done[0].title if done else "", undone[0].title if undone else ""

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """An empty folder. It goes with the step that is done meanwhile, if there is one."""
        self._scratch = mkdtemp(prefix="modpipe-")
        try:
            yield self._scratch
        finally:
            _remove(self._scratch)
            self._scratch = None

    def do(self, title: str, edit: Edit) -> None:
        edit.apply()
        if edit.changes_something:
            self._done.append(_HistoryEntry(title, edit, self._scratch))
            self._scratch = None
            _forget(self._undone, keep=0)
            _forget(self._done, keep=MAX_STEPS)

    def undo(self) -> tuple[str, list[str]]:
        """The step's title, and the paths of its images that stay."""
        with _moving(self._done, self._undone, "undo") as step:
            return step.title, step.edit.revert()

    def redo(self) -> str:
        with _moving(self._undone, self._done, "redo") as step:
            step.edit.apply()
            return step.title

    def close(self) -> None:
        _forget(self._done, keep=0)
        _forget(self._undone, keep=0)


@contextmanager
def _moving(source: list[_HistoryEntry], target: list[_HistoryEntry], verb: str) -> Iterator[_HistoryEntry]:
    """A step that fails can be tried again, unless it is outdated and would only block the others."""
    if not source:
        raise ModpipeError(f"There is nothing to {verb}.")
    try:
        yield source[-1]
    except Outdated:
        _remove(source.pop().scratch)
        raise
    target.append(source.pop())


def _forget(steps: list[_HistoryEntry], keep: int) -> None:
    while len(steps) > keep:
        _remove(steps.pop(0).scratch)


def _remove(scratch: str | None) -> None:
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
