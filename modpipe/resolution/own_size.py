"""Pictures in `sprites` and the like that are named like the game's, but are no replacements."""

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games.asset import Asset
from modpipe.images import read
from modpipe.images.picture import same_shape
from modpipe.images.seal import has_seal
from modpipe.problems.errors import BadData
from modpipe.resolution.image_folders import ImageFile

_BEFORE_PIXELS = 1 << 12  # bytes in which a PNG's anchor is sought


def keeps_own_size(disk: Disk, file: ImageFile, stock: Asset, in_subfolder: bool) -> bool:
    """Whether it was made to be drawn pixel for pixel, as a new weapon or a wider status bar is.

    A replacement would be fitted to the stock picture's size and anchor instead. A doubtful one counts as a
    replacement where `export` puts it, but not in a subfolder, which is how mods for the engine are kept.
    """
    if not file.trusted or stock.kind == "flats" or (stock.kind == "patches" and not in_subfolder):
        return False
    blob = Blob.of_file(disk, file.path, _BEFORE_PIXELS)
    is_anchored = b"\0\0\0\x08grAb" in blob.peek(_BEFORE_PIXELS)
    try:
        if (stock.kind == "sprites" and not is_anchored) or has_seal(blob):
            return False
        (width, height), (old_width, old_height) = read.probe(blob, file.path).size, stock.size()
    except BadData:
        return False
    across, down = width / old_width, height / old_height
    if same_shape((width, height), (old_width, old_height)):
        return in_subfolder and across <= 1 and (is_anchored or stock.kind == "patches")
    return in_subfolder or (min(across, down) < 2 if is_anchored else down == 1)
