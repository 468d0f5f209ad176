"""How modpipe knows its own output, so that it replaces nothing else and never reads it back as a source.

Each command that writes leaves a record: a manifest, the preview's page, or a pack's list of files.
"""

import os
import re
from typing import Literal

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk

Command = Literal["build", "export", "preview", "pack"]

MANIFEST = "manifest.json"
PACK_RECORD = ".modpipe-pack.json"
PREVIEW_PAGE = "index.html"
PREVIEW_FOLDER = "modpipe-preview"
RECORDS: dict[Command, str] = {
    "build": MANIFEST,
    "export": MANIFEST,
    "preview": PREVIEW_PAGE,
    "pack": PACK_RECORD,
}
PACK_DATE = (1980, 1, 1, 0, 0, 0)
MAX_RECORD_BYTES = 1 << 30
ARCHIVES = (".zip", ".pk3", ".gobx")

_PREVIEW_MARK = b'<meta name="generator" content="modpipe preview">'
_FIRST_KEYS = re.compile(rb'\s*{\s*"format":\s*1,\s*"(mod|game)"')


def record_writer(name: str, start: bytes) -> Command | None:
    """Goes by the file's start, so that a record is recognised, and mended, even when it is cut short."""
    if name == PREVIEW_PAGE:
        return "preview" if _PREVIEW_MARK in start else None
    if not (keys := _FIRST_KEYS.match(start)):
        return None
    return "pack" if name == PACK_RECORD else "build" if keys[1] == b"mod" else "export"


def writers_of(folder: str) -> set[Command]:
    """The commands that have written straight into a folder."""
    starts = {name: Blob.of_file(Disk(), os.path.join(folder, name)).peek(4096) for name in RECORDS.values()}
    return {writer for name, start in starts.items() if (writer := record_writer(name, start))}


def is_untouched_pack(path: str) -> bool:
    """A program that adds or replaces a member gives it a later date than ours have."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return is_pack(Disk(), path) and all(one.date_time == PACK_DATE for one in archive.infolist())
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


def is_pack(disk: Disk, path: str) -> bool:
    """A pack's record is the zip's last member, so its name stands near the end of the file."""
    end = Blob.of_file(disk, path).peek(-200)
    return bool(re.search(rb"(?s)%s.{0,32}PK[\x05\x06]\x06" % re.escape(PACK_RECORD.encode()), end))
