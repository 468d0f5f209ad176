"""When an unchanged stamp proves that a file is unchanged."""

from modpipe.files.disk import COARSE_TIME, Stamp

_CLOCK_TICK = 20_000_000  # nanoseconds within which two writes may get the same time
_COARSE_CLOCK_TICK = 2_000_000_000  # the same, on FAT and some network drives


def is_settled(stamp: Stamp, read_at: int) -> bool:
    """Whether any edit after the file was read must give it another stamp.

    Only a change time shows an edit that keeps the file's size and date.
    """
    return bool(stamp[2]) and has_aged(stamp, read_at)


def has_aged(stamp: Stamp, read_at: int) -> bool:
    """Whether the clock had moved on when the file was read, so that the next save gets another time."""
    changed = stamp[2] or stamp[1]
    return read_at - changed > (_CLOCK_TICK if changed % COARSE_TIME else _COARSE_CLOCK_TICK)
