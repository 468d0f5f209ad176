"""Opening one of the mod's images in the artist's own paint program."""

import os
import shutil
import subprocess
import sys
import threading

from modpipe.edits.edit import inside
from modpipe.files.disk import is_inside
from modpipe.images.info import probe
from modpipe.images.read import EXTENSIONS
from modpipe.problems.errors import ModpipeError, cause

# A Linux desktop knows only a default viewer, so that comes last.
_USUAL = ("open",) if sys.platform == "darwin" else ("krita", "gimp", "aseprite", "pinta", "xdg-open")
_HINT = "Open the file yourself, or name your paint program with `modpipe preview --editor PROGRAM`."


def open_image(mod_folder: str, path: str, editor: str | None) -> None:
    """`editor` comes from the user. A mod may be a stranger's, so nothing in it has a say in what runs."""
    real, name = inside(mod_folder, path), os.path.basename(path)
    # Systems choose a program by a file's ending or by its content, so both must be an image's.
    if not real.lower().endswith(EXTENSIONS) or not probe(real).header:
        raise ModpipeError(
            f"{name} is damaged or no picture, so it is not opened.", "Replace it with one that is."
        )
    try:
        _start(real, editor, os.path.realpath(mod_folder))
    except OSError as error:
        raise ModpipeError(f"{name} could not be opened: {cause(error)}.", _HINT) from None


def _start(path: str, editor: str | None, mod_folder: str) -> None:
    elsewhere = os.path.expanduser("~")  # a program may load plug-ins and libraries from where it starts
    if sys.platform == "win32" and not editor:
        try:
            return os.startfile(path, "edit", cwd=elsewhere)
        except OSError:  # no program is set to edit that kind of file
            return os.startfile(path, cwd=elsewhere)
    if sys.platform == "darwin" and editor and not shutil.which(editor):
        command = ["/usr/bin/open", "-a", editor, path]
    else:
        command = [_program((editor,) if editor else _USUAL, mod_folder), path]
    nowhere = subprocess.DEVNULL
    # In a session of its own, the program and its unsaved work outlive a Ctrl-C.
    process = subprocess.Popen(
        command,
        cwd=elsewhere if os.path.isdir(elsewhere) else os.sep,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return None


def _program(names: tuple[str, ...], mod_folder: str) -> str:
    """Windows looks for programs in the current folder first, which may be the mod's."""
    for found in filter(None, map(shutil.which, names)):
        if not is_inside(os.path.realpath(os.path.dirname(found)), mod_folder):
            return os.path.abspath(found)
    raise FileNotFoundError(f"{names[0] if len(names) == 1 else 'a paint program'} was not found")
