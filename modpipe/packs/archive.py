"""A pack as a zip, whose bytes depend on nothing but its members."""

import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import deflate

from modpipe.files.ownership import PACK_DATE
from modpipe.files.writing import replace
from modpipe.packs.sink import Sink, remove_staged, staging_path
from modpipe.resolution.manifest import FileEntry

_LEVEL = 1
_BUFFER = 1 << 20
_COMPRESSED = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ogg", ".opus", ".mp3", ".flac", ".mp4", ".webm"),
    *(".zip", ".pk3", ".gobx", ".7z", ".pk7", ".rar", ".gz", ".xz"),
)
_UNIX, _PLAIN_FILE = 3, 0o100644


class ZipSink(Sink):
    def __init__(self, out: str) -> None:
        self._out = out
        os.makedirs(os.path.dirname(out), exist_ok=True)
        self._staged = staging_path(out, os.path.dirname(out))
        self._file = open(self._staged, "xb", _BUFFER)  # noqa: SIM115 - it lives until `close`
        self._zip = zipfile.ZipFile(self._file, "w")

    def prepare(self, name: str, data: bytes) -> Callable[[], object]:
        info = member_info(name, len(data))
        body: bytes | bytearray = data
        if not name.lower().endswith(_COMPRESSED):
            packed = deflate.deflate_compress(data, _LEVEL)
            if 0 < len(packed) < len(data):
                info.compress_type, body = zipfile.ZIP_DEFLATED, packed
        info.compress_size, info.CRC = len(body), deflate.crc32(data)

        def add() -> None:
            # zipfile has no call for data that is already compressed, but it still makes every record.
            info.header_offset = self._zip.start_dir
            self._zip.start_dir += self._file.write(info.FileHeader()) + self._file.write(body)
            self._zip.filelist.append(info)

        return add

    def stream(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        with self._zip.open(member_info(name, size), "w") as member:  # stored, as libdeflate cannot stream
            for chunk in chunks:
                member.write(chunk)

    def commit(self, files: Mapping[str, FileEntry]) -> int:
        self._zip.close()
        size = self._file.tell()
        self._file.close()
        replace(self._staged, self._out)
        return size

    def close(self) -> None:
        for opened in self._zip, self._file:
            with suppress(OSError):
                opened.close()
        remove_staged(self._staged)


def member_info(name: str, size: int) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name, PACK_DATE)
    info.create_system, info.external_attr, info.file_size = _UNIX, _PLAIN_FILE << 16, size
    return info
