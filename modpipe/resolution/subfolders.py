"""Pictures in the subfolders of `sprites` and the like, which are not all meant as replacements."""

import math
from contextlib import suppress

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games.asset import Asset
from modpipe.images.info import probe
from modpipe.problems.errors import BadData
from modpipe.resolution.image_folders import ImageFile

_BEFORE_PIXELS = 1 << 12  # bytes in which a PNG's anchor is sought


def keeps_own_size(disk: Disk, file: ImageFile, stock: Asset) -> bool:
    """Whether it was made to be drawn pixel for pixel, as a new weapon or a wider status bar is.

    A replacement would be fitted to the stock picture's size and anchor instead.
    """
    if not file.trusted or stock.kind == "flats":
        return False
    start, info = Blob.of_file(disk, file.path).peek(_BEFORE_PIXELS), probe(file.path)
    with suppress(BadData):
        if info.header and not info.has_seal:
            across, down = (new / old for new, old in zip(info.header.size, stock.size(), strict=True))
            if b"\0\0\0\x08grAb" in start or stock.kind == "patches":
                return not (across > 1 and math.isclose(across, down, rel_tol=0.03))
            return stock.kind == "graphics" and min(across, down) <= 1 and (across, down) != (1, 1)
    return False
