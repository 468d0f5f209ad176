"""`texture-mappings.txt` as a document: whatever writes one goes through here."""

import os
import re
from collections.abc import Iterable

from modpipe.files.text_lines import TextLines
from modpipe.games.protocol import Game
from modpipe.problems.errors import BadData
from modpipe.project.mappings import BLANKS, FILE_NAME, MISSION, MappingLine, Mappings, parse

Place = tuple[str, str]  # a section, and a folded texture name

_PLAIN_NAME = re.compile(r"(?![;#\[ ]|//)[ -9;<>-~]+(?<! )")


def line_text(name: str, value: str) -> str:
    return f"{name}: {value}"


def comment(text: str) -> str:
    return f"; {text}"


def is_plain_name(name: str) -> bool:
    """Whether a line can name the texture in ASCII, which every engine reads alike."""
    return bool(_PLAIN_NAME.fullmatch(name))


def fits_a_line(name: str, value: str, game: Game) -> bool:
    """Whether a line would be read back as it was meant."""
    text = line_text(name, value)
    lines = parse([f"[{MISSION}]", text], FILE_NAME, game).lines
    return text.splitlines() == [text] and [(line.name, line.value) for line in lines] == [(name, value)]


class MappingDocument:
    """An edit changes its own line and no other byte. Methods raise `BadData`."""

    def __init__(self, data: bytes, game: Game, newline: str = os.linesep) -> None:
        self._text = TextLines(data, newline)
        self._game = game
        self._parsed: Mappings | None = None

    def get(self, place: Place) -> str | None:
        lines = self._lines_at(place)
        return lines[-1].value if lines else None

    def set(self, place: Place, value: str | None) -> None:
        """None removes the line, along with any that it overruled and that would otherwise come back."""
        lines = self._lines_at(place)
        if value is None:
            for line in reversed(lines):
                self._text.remove(line.number - 1)
        elif not fits_a_line(place[1], value, self._game):
            raise BadData(f"`{line_text(place[1], value)}` cannot be written as a line")
        elif lines:
            self._change_value(lines[-1], value)
        else:
            self._add_line(place[0], line_text(place[1], value))
        self._parsed = None

    def add_section(self, section: str, lines: Iterable[str]) -> None:
        """At the end, after a blank line."""
        end = len(self._text.lines)
        while end and not self._text.lines[end - 1].strip(BLANKS):
            end -= 1
        self._text.insert(end, [*([""] if end else []), f"[{section}]", *lines])
        self._parsed = None

    def can_hold(self, text: str) -> bool:
        """Whether the file's encoding has these characters."""
        return self._text.can_hold(text)

    def to_bytes(self) -> bytes:
        return self._text.to_bytes()

    @property
    def _mappings(self) -> Mappings:
        self._parsed = self._parsed or parse(self._text.lines, FILE_NAME, self._game)
        return self._parsed

    def _lines_at(self, place: Place) -> list[MappingLine]:
        return [line for line in self._mappings.lines if (line.section, line.name) == place]

    def _change_value(self, line: MappingLine, value: str) -> None:
        text = self._text.lines[line.number - 1]
        end = len(text.rstrip(BLANKS))
        self._text.lines[line.number - 1] = text[: end - len(line.value)] + value + text[end:]

    def _add_line(self, section: str, text: str) -> None:
        if neighbours := self._mappings.sections.get(section):
            number = max(line.number for line in neighbours.values())
            above = self._text.lines[number - 1]
            self._text.insert(number, [above.removesuffix(above.lstrip(" \t")) + text])
        elif heading := self._mappings.headings.get(section):
            self._text.insert(heading, [text])
        else:
            self.add_section(section, [text])
            if section not in parse([f"[{section}]"], FILE_NAME, self._game).sections:
                raise BadData(f"[{section}] cannot be written as a section")
