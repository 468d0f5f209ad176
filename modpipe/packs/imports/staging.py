"""Filling a folder so that a kill leaves no part of a mod in it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from modpipe.files.disk import list_folder
from modpipe.files.writing import is_temporary, replace, temporary_name

_WRITING, _WHOLE = "writing", "whole"


@contextmanager
def staged(folder: str) -> Iterator[str]:
    """Yields a hidden folder inside `folder`, whose content takes its place once all of it is written."""
    is_new = not os.path.exists(folder)
    for name in filter(is_temporary, list_folder(folder).folders):  # a killed import left it
        shutil.rmtree(os.path.join(folder, name))
    hidden = temporary_name(folder)
    os.makedirs(staging := os.path.join(hidden, _WRITING))
    try:
        yield staging
        if is_new:
            _swap(staging, folder)
        else:  # it may be a repository, or a terminal's current folder, so it has to stay
            replace(staging, whole := os.path.join(hidden, _WHOLE))
            _move_up(whole, folder)
    finally:
        shutil.rmtree(hidden, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                os.rmdir(folder)  # succeeds only if nothing arrived


def finish_killed(folder: str) -> bool:
    """Completes an import that was killed while its files moved up. Returns whether there was one."""
    for name in filter(is_temporary, list_folder(folder).folders):
        if os.path.isdir(whole := os.path.join(folder, name, _WHOLE)):
            _move_up(whole, folder)
            shutil.rmtree(os.path.dirname(whole))
            return True
    return False


def _swap(staging: str, folder: str) -> None:
    """The mod appears in one step."""
    replace(staging, beside := temporary_name(os.path.dirname(folder)))
    try:
        os.rmdir(os.path.dirname(staging))
        os.rmdir(folder)
        replace(beside, folder)
    finally:
        shutil.rmtree(beside, ignore_errors=True)


def _move_up(whole: str, folder: str) -> None:
    with ExitStack() as undo:
        for name in sorted(os.listdir(whole)):
            staged, final = os.path.join(whole, name), os.path.join(folder, name)
            if not os.path.lexists(final):  # or else the user has made it since the kill
                replace(staged, final)
                undo.callback(os.rename, final, staged)
        undo.pop_all()
