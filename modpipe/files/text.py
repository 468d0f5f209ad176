"""Text as people save it, and names as they type them."""

import math
import re
import unicodedata
from collections.abc import Sequence

from modpipe.problems.errors import BadData

MAX_LINES = 500_000
_ENCODINGS = ("utf_8", "utf_16", "cp1252")
ANY_CODE_PAGE = (*_ENCODINGS, "latin_1")  # for scripts in which only comments and titles go beyond ASCII


def read_lines(data: bytes) -> list[str]:
    text = read_text(data)
    if text.count("\n") > MAX_LINES:  # before splitting, as short lines take many times their size
        raise BadData(f"it has more than the limit of {MAX_LINES:,} lines")
    return text.split("\n")


def read_text(data: bytes, encodings: Sequence[str] = _ENCODINGS) -> str:
    """Line ends of any kind become line feeds."""
    return decode_text(data, encodings)[0].replace("\r\n", "\n").replace("\r", "\n")


def decode_text(data: bytes, encodings: Sequence[str] = _ENCODINGS) -> tuple[str, str]:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, and which of those it is."""
    from charset_normalizer import from_bytes

    # We take the first encoding that fits, because the library's own guess misreads UTF-8 file names.
    fitting = from_bytes(data, cp_isolation=[*encodings], threshold=math.inf, preemptive_behaviour=False)
    best = min(fitting, key=lambda match: encodings.index(match.encoding), default=None)
    text = str(best)
    if best is None or "\0" in text:
        raise BadData("it is not text in UTF-8, UTF-16 with a byte order mark, or Windows-1252")
    return text, best.encoding


def fold(name: str) -> str:
    """The form in which names are compared: letter case and accent composition do not count."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.lower())


def natural_order(name: str) -> str:
    """A sort key that puts e1m2 before e1m10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), fold(name))
