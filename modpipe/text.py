"""Text as people save it, and the wording helpers that messages share."""

import math
import re
import unicodedata
from collections.abc import Collection

from modpipe.errors import BadData

MAX_LINES = 500_000
MAX_SUGGESTIONS = 200  # each one scans every name, and nobody reads more
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_lines(data: bytes) -> list[str]:
    text = read_text(data)
    if text.count("\n") > MAX_LINES:  # before splitting, as short lines take many times their size
        raise BadData(f"it has more than the limit of {MAX_LINES:,} lines")
    return text.split("\n")


def read_text(data: bytes) -> str:
    """A file saved as UTF-8, UTF-16 or Windows-1252. Line ends of any kind become line feeds."""
    from charset_normalizer import from_bytes

    # Of those that fit, the first: judging by how wordlike the text looks misreads UTF-8 file names.
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    text = str(best)
    if best is None or "\0" in text:
        raise BadData("it is not text in UTF-8, UTF-16 with a byte order mark, or Windows-1252")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fold(name: str) -> str:
    """The form in which names are compared: letter case and accent composition do not count."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.lower())


def closest(name: str, choices: Collection[str]) -> str | None:
    """The likeliest intended choice. One that differs only in zero padding comes first."""
    from rapidfuzz import fuzz, process

    near = [
        match[0]
        for match in process.extract(name, list(choices), scorer=fuzz.ratio, limit=40, score_cutoff=70)
    ]
    return min(near, key=lambda choice: _unpadded(choice) != _unpadded(name), default=None)


def _unpadded(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", name)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Collection[str], limit: int = 8) -> str:
    """Names for a message: `a, b, c and 12 more`."""
    shown = ", ".join(list(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def natural_order(name: str) -> str:
    """A sort key that puts e1m2 before e1m10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), fold(name))
