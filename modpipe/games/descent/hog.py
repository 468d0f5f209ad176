"""HOG archives: a signature, then each entry's name, size and bytes, with no directory."""

from collections.abc import Iterator

from modpipe.files.blob import Blob, c_string
from modpipe.problems.errors import BadData

MAX_ENTRIES = 20_000
_LONG_NAME = 256


def hog_entries(hog: Blob) -> Iterator[Blob]:
    """In archive order. Raises `BadData` where the damage begins, so the entries before it are usable."""
    if hog[:3] not in (b"DHF", b"D2X"):
        raise BadData("it does not start like a HOG")
    position = 3
    for _ in range(MAX_ENTRIES + 1):
        if position == hog.size:
            return
        name, size = hog.unpack("<13si", position)
        position += 17
        if size < 0:  # D2X-XL's mark for a long name
            name, size = hog.read(position, _LONG_NAME), -size
            position += _LONG_NAME
        if position + size > hog.size:
            raise BadData(f"it ends in the middle of {c_string(name)!r}")
        yield hog.part(c_string(name).rpartition("/")[2], position, size)
        position += size
    raise BadData(f"it has more than the limit of {MAX_ENTRIES:,} entries")
