"""When an unchanged stamp proves that a file is unchanged."""

import sys

from modpipe.files.disk import Stamp

_CLOCK_TICK = 20_000_000  # nanoseconds within which two writes may get the same time
_COARSE_CLOCK_TICK = 2_000_000_000  # the same, on FAT and some network drives


def stamps_show_edits() -> bool:
    """On Windows no time in a stamp shows an edit that keeps a file's size and date."""
    return sys.platform != "win32"


def is_settled(stamp: Stamp, read_at: int) -> bool:
    """Whether any edit after the file was read must give it another stamp."""
    changed = stamp[2] if stamps_show_edits() else stamp[1]
    return read_at - changed > (_CLOCK_TICK if changed % 10_000_000 else _COARSE_CLOCK_TICK)
