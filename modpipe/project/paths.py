"""Folders as users name them on the command line."""

import os

from modpipe.files.disk import is_unicode
from modpipe.problems.errors import ModpipeError
from modpipe.project import mappings
from modpipe.project.settings import StrPath


def existing_folder(path: StrPath, what: str) -> str:
    folder = os.path.abspath(path)
    if not os.path.isdir(folder):
        problem = "is a file, not a folder" if os.path.exists(folder) else "does not exist"
        raise ModpipeError(f"The {what} {os.fspath(path)} {problem}.", "Check the path.")
    if not is_unicode(folder):
        raise ModpipeError(f"The path of the {what} is not valid Unicode.", "Rename the folder.")
    # Windows takes any letter case. Paths are compared and shown, so they need the disk's spelling.
    real = os.path.realpath(folder)
    return real if os.path.normcase(real) == os.path.normcase(folder) else folder


def names_mappings(path: StrPath) -> bool:
    return os.path.basename(path).lower() == mappings.FILE_NAME


def mod_folder(path: StrPath) -> str:
    return existing_folder(folder_meant(path), "mod folder")


def folder_meant(path: StrPath) -> StrPath:
    """A mod may be given by its mapping file, as when that is dragged onto the terminal."""
    return os.path.dirname(path) or "." if names_mappings(path) else path
