"""Pixels as BM, FME and WAX files all keep them: in columns, each from the bottom up."""

from collections.abc import Iterable, Sequence

from modpipe.files.blob import unpack
from modpipe.images.picture import check_size
from modpipe.problems.errors import BadData

MAX_FILE_PIXELS = 1 << 24  # over all frames; frames and columns can share data, so file size is no bound

_ZEROS = [bytes(length) for length in range(128)]


def check_sizes(sizes: Iterable[tuple[int, int]]) -> None:
    total = 0
    for width, height in sizes:
        check_size(width, height)
        total += width * height
    if total > MAX_FILE_PIXELS:
        raise BadData(f"it holds {total:,} pixels, above the limit of {MAX_FILE_PIXELS:,}")


def plain_rows(data: bytes, start: int, width: int, height: int) -> bytes:
    """Uncompressed columns as rows from the top."""
    end = start + width * height
    if end > len(data):
        raise BadData("its pixels are cut short")
    return b"".join([data[first:end:height] for first in range(start + height - 1, start - 1, -1)])


def packed_rows(data: bytes, base: int, table: int, size: tuple[int, int], colour_runs: bool) -> bytes:
    """Run-length columns as rows. `table` is where their offsets lie, which count from `base`."""
    width, height = size
    starts: Sequence[int] = unpack(f"<{width}I", data, table)
    longest = 4 * height + 16  # twice what one run a pixel takes; only endless empty runs need more
    columns = bytearray()
    full = 0
    try:
        for start in starts:
            runs = data[base + start : base + start + longest]
            at = 0
            full += height
            while len(columns) < full:
                control = runs[at]
                at += 1
                if control < 128:
                    columns += runs[at : at + control]
                    at += control
                elif colour_runs:
                    columns += runs[at : at + 1] * (control - 128)
                    at += 1
                else:
                    columns += _ZEROS[control - 128]
            if len(columns) > full or at > len(runs):
                raise BadData(f"a run passes the end of column {full // height - 1}")
    except IndexError:
        raise BadData(f"column {full // height - 1} is cut short") from None
    return plain_rows(bytes(columns), 0, width, height)
