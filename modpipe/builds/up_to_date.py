"""A record of all that a build read, so that the next can stop early if none of it has changed."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from modpipe.files import cache as store
from modpipe.files.disk import Disk, Listing, Stamp, read_file
from modpipe.files.links import any_retargeted, followed_links
from modpipe.problems.errors import BadData
from modpipe.project.settings import Options, StrPath
from modpipe.resolution import manifest
from modpipe.resolution.manifest import Manifest


class _Record(Struct, array_like=True):
    request: str
    manifest_checksum: int
    listings: dict[str, Listing]
    stamps: dict[str, Stamp | None]
    links: dict[str, str]


class Receipt:
    def __init__(self, mod: StrPath, out: str, options: Options) -> None:
        self._path = os.path.join(out, store.FOLDER, "receipt")
        self._manifest_path = os.path.join(out, manifest.FILE_NAME)
        paths = mod, out, options.get("game_dir"), options.get("palette"), *options.get("allow", ())
        places = [path and (os.path.abspath(path), os.path.realpath(path)) for path in paths]
        self._request = ascii((places, sorted(options.items())))

    def unchanged_manifest(self) -> Manifest | None:
        record = store.load(self._path, _Record)
        if not record or record.request != self._request or any_retargeted(record.links):
            return None
        disk = Disk()
        disk.listings, disk.stamps = record.listings, record.stamps
        with suppress(BadData):
            data = read_file(self._manifest_path, manifest.MAX_BYTES)
            if zlib.crc32(data) == record.manifest_checksum and not disk.changed():
                return msgspec.json.decode(data, type=Manifest)
        return None

    def withdraw(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(self._path)

    def issue(self, manifest_data: bytes, disks: Sequence[Disk], started: int) -> None:
        """Does nothing unless every later edit is sure to show."""
        record = _Record(self._request, zlib.crc32(manifest_data), {}, {}, followed_links(disks))
        for disk in reversed(disks):  # of two looks at one folder, the earlier is the safer
            record.listings |= disk.listings
            record.stamps |= disk.stamps
        stamps = filter(None, record.stamps.values())
        if store.stamps_show_edits() and all(store.is_settled(stamp, started) for stamp in stamps):
            with suppress(UnicodeEncodeError):  # a palette or a link whose path is not Unicode
                store.save(self._path, record)
