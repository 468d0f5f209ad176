"""GOB archives: a flat directory of uncompressed files."""

import struct
from collections.abc import Iterator

from modpipe.files.blob import Blob, c_string
from modpipe.problems.errors import BadData

MAX_ENTRIES = 1 << 16
_RECORD = struct.Struct("<II13s")


def gob_entries(gob: Blob) -> Iterator[Blob]:
    """The files in directory order. Raises `BadData` after the last one that can be saved."""
    magic, directory = gob.unpack("<4sI")
    if magic != b"GOB\n":
        raise BadData("it is not a Dark Forces GOB")
    (count,) = gob.unpack("<I", directory)
    whole = min(count, MAX_ENTRIES, (gob.size - directory - 4) // _RECORD.size)
    for offset, size, name in _RECORD.iter_unpack(gob.read(directory + 4, whole * _RECORD.size)):
        yield gob.part(c_string(name), offset, size)
    if whole < count:
        raise BadData(f"its directory lists {count:,} files, but only {whole:,} of them can be read")
