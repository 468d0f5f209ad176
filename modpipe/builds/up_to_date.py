"""A record of all that a build read, so that the next can stop early if none of it has changed."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from modpipe.files import cache
from modpipe.files.disk import Disk, Listing, Stamp
from modpipe.files.links import any_retargeted, followed_links
from modpipe.files.output_folder import STATE_FOLDER, OutputFolder
from modpipe.files.stamps import is_settled
from modpipe.problems.errors import ModpipeError
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import Manifest


class _Record(Struct, array_like=True):
    request: str
    manifest_checksum: int
    listings: dict[str, Listing]
    stamps: dict[str, Stamp | None]
    links: dict[str, str]
    result: bytes


class UpToDate:
    def __init__(self, mod: StrPath, out: OutputFolder, options: Options, path: str = "") -> None:
        self._path = path or out.path_of(f"{STATE_FOLDER}/up-to-date")
        self._out = out
        paths = mod, out.path, options.get("game_dir"), options.get("palette"), *options.get("allow", ())
        places = [path and (os.path.abspath(path), os.path.realpath(path)) for path in paths]
        self._request = ascii((places, sorted(options.items())))

    def unchanged_manifest(self) -> Manifest | None:
        unchanged = self.unchanged()
        return msgspec.json.decode(unchanged[0], type=Manifest) if unchanged else None

    def unchanged(self) -> tuple[bytes, bytes] | None:
        """The output folder's record and the `result` that was noted, if they still hold."""
        record = cache.load(self._path, _Record)
        if not record or record.request != self._request or any_retargeted(record.links):
            return None
        disk = Disk()
        disk.listings, disk.stamps = record.listings, record.stamps
        with suppress(ModpipeError):
            data = self._out.read_record()
            if zlib.crc32(data) == record.manifest_checksum and not disk.changed():
                return data, record.result
        return None

    def note(self, manifest_data: bytes, disks: Sequence[Disk], started: int, result: bytes = b"") -> None:
        """Does nothing unless every later edit is sure to show."""
        record = _Record(self._request, zlib.crc32(manifest_data), {}, {}, followed_links(disks), result)
        for disk in reversed(disks):  # if a folder was listed twice, keep the earlier listing
            record.listings |= disk.listings
            record.stamps |= disk.stamps
        stamps = filter(None, record.stamps.values())
        if all(is_settled(stamp, started) for stamp in stamps):
            with suppress(OSError, UnicodeEncodeError):  # the path of a palette or a link may not be Unicode
                cache.save(self._path, record)
