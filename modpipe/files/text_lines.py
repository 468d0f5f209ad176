"""A text file whose lines can be changed while every other byte stays."""

import os
import re
from collections.abc import Sequence
from itertools import chain

from modpipe.files.text import decode_text
from modpipe.problems.errors import BadData

_MARKS = {b"\xef\xbb\xbf": "utf_8", b"\xff\xfe": "utf_16_le", b"\xfe\xff": "utf_16_be"}


class TextLines:
    """`lines` are those of `read_lines`, so the last is empty if the file ends with a line end.

    New lines end as the file's first line does, or else with `newline`.
    """

    def __init__(self, data: bytes, newline: str = os.linesep) -> None:
        text, encoding = decode_text(data)
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, encoding)
        parts = re.split(r"(\r\n|\r|\n)", text)
        self.lines, self._ends = parts[::2], [*parts[1::2], ""]
        self._newline = self._ends[0] or newline
        if self._encoded(text) != data:
            raise BadData("it mixes encodings")

    def can_hold(self, text: str) -> bool:
        return text.encode(self._encoding, "replace").decode(self._encoding) == text

    def insert(self, index: int, lines: Sequence[str]) -> None:
        ends = [self._newline] * len(lines)
        if index == len(self.lines):  # the file goes on lacking a final line end
            self._ends[-1:] = [*ends, ""]
        else:
            self._ends[index:index] = ends
        self.lines[index:index] = lines

    def remove(self, index: int) -> None:
        if index == len(self.lines) - 1:
            self.lines[index] = ""
        else:
            del self.lines[index], self._ends[index]

    def rewrite(self, lines: Sequence[str]) -> None:
        """Becomes `lines`. Those that stay keep their line ends."""
        from difflib import SequenceMatcher

        for _, start, stop, first, last in reversed(SequenceMatcher(None, self.lines, lines).get_opcodes()):
            shared = min(stop - start, last - first)
            for index in reversed(range(start + shared, stop)):
                self.remove(index)
            self.insert(start + shared, lines[first + shared : last])
            self.lines[start : start + shared] = lines[first : first + shared]

    def to_bytes(self) -> bytes:
        text = "".join(chain.from_iterable(zip(self.lines, self._ends, strict=True)))
        # Some Windows-1252 is sound UTF-8 too, and would then be read as that.
        if not self.can_hold(text) or decode_text(data := self._encoded(text))[0] != text:
            raise BadData("it is saved as Windows-1252, which cannot hold that name")
        return data

    def _encoded(self, text: str) -> bytes:
        return self._mark + text.encode(self._encoding, "replace")
