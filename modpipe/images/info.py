"""What is learnt about an image file without decoding it."""

import hashlib

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, Stamp, read_file, read_stamped, take_stamp
from modpipe.images import read
from modpipe.images.picture import Header, Picture
from modpipe.problems.errors import BadData

CHANGING = "it kept changing while it was read"

_SMALL = 1 << 17


class ImageInfo(Struct, frozen=True, gc=False, array_like=True):
    """A sound file has a `header`; a broken one has an `error`."""

    header: Header | None
    error: str = ""
    sha256: str = ""
    stamp: Stamp | None = None


def glance(path: str) -> ImageInfo:
    """Reads as little as tells the size of the image and that it is whole."""
    try:
        blob = Blob.of_file(Disk(), path)
        return ImageInfo(read.probe(blob if blob.size > _SMALL else read_file(path, read.MAX_FILE), path))
    except BadData as error:
        return ImageInfo(None, str(error))


def study(path: str) -> ImageInfo:
    """Also hashes the file."""
    stamp, sha256 = None, ""
    try:
        data, stamp = read_stamped(path, read.MAX_FILE)
        sha256 = hashlib.sha256(data).hexdigest()
        return ImageInfo(read.probe(data, path), "", sha256, stamp)
    except BadData as error:
        return ImageInfo(None, str(error), sha256, stamp or take_stamp(path))


def read_again(path: str, facts: ImageInfo) -> bytes:
    """Only the very bytes that were studied: by now the path may be a link to something else."""
    data = read_file(path, read.MAX_FILE)
    if hashlib.sha256(data).hexdigest() != facts.sha256:
        raise BadData(CHANGING)
    return data


def load_picture(path: str) -> Picture:
    return read.decode(read_file(path, read.MAX_FILE), path)
