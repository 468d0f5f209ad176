"""The syntax of `texture-mappings.txt`."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.protocol import Game
from modpipe.images.names import split_frame
from modpipe.problems.diagnostics import Diagnostic, diagnose

FILE_NAME = "texture-mappings.txt"
MAX_BYTES = 32 << 20
MAX_LINE_LENGTH = 4096
MAX_REPORTS = 1000  # for each rule; a file with more is some other kind of file
MISSION = "mission"

_SETTINGS = "settings"
BLANKS = " \t\xa0\ufeff\x1a"  # with what pasting from the web, joining files and DOS editors leave behind
_COMMENTS = (";", "#", "//")
_HEADING = re.compile(r"\[([^\]]*)\]\s*(?:(?:;|#|//).*)?|\[([^:]*)")


class MappingLine(Struct, frozen=True, gc=False):
    number: int
    section: str  # `mission`, or a level's id
    name: str  # folded
    value: str
    text: str


class Mappings(Struct):
    """`lines` holds every texture line in file order, so also those that a later one overrules."""

    lines: list[MappingLine] = []
    sections: dict[str, dict[str, MappingLine]] = {}
    headings: dict[str, int] = {}  # where each section starts
    texture_folder: MappingLine | None = None
    diagnostics: list[Diagnostic] = []


def parse(lines: Iterable[str], file: str, game: Game) -> Mappings:
    parser = _Parser(file, game)
    for number, line in enumerate(lines, 1):
        text = line.strip(BLANKS)
        if text and not text.startswith(_COMMENTS):
            parser.read(number, text)
    return parser.finish()


class _Parser:
    def __init__(self, file: str, game: Game) -> None:
        self.file = file
        self.game = game
        self.result = Mappings()
        self.section: str | None = None
        self.seen_heading = False
        self.above_first: list[int] = []
        self.reports: Counter[str] = Counter()

    def read(self, number: int, text: str) -> None:
        if len(text) > MAX_LINE_LENGTH:
            self.ignore(number, f"it is longer than {MAX_LINE_LENGTH} characters", "Shorten or remove it.")
        elif text[0] == "[" and (heading := _HEADING.fullmatch(text)):
            self.seen_heading = True
            self.section = self.open_section(number, text, heading)
        elif self.section:
            self.assign(number, text, self.section)
        elif not self.seen_heading and ":" in text:
            self.above_first.append(number)

    def finish(self) -> Mappings:
        # Above a section it is probably a title; with no section at all it is surely a mistake.
        rule = "outside-section" if self.seen_heading else "ignored-line"
        message = "This line does nothing: it is above the first section."
        for number in self.above_first:
            self.report(
                rule, number, message, "Put it below [mission], or start it with ; to make it a comment."
            )
        for rule, times in self.reports.items():
            if times > MAX_REPORTS:
                message = f"{times:,} lines have this problem; only the first {MAX_REPORTS:,} are listed."
                hint = "Check that this is the right file."
                self.result.diagnostics.append(diagnose(rule, self.file, message, hint))
        return self.result

    def open_section(self, number: int, text: str, heading: re.Match[str]) -> str | None:
        name = fold((heading[1] or heading[2] or "").partition("]")[0].strip(BLANKS))
        meant = self.meant_section(name)
        if meant == name and heading[1]:
            section = name if name in (MISSION, _SETTINGS) else self.game.level_id(name)
            if section and section != _SETTINGS:
                self.result.headings.setdefault(section, number)
                self.result.sections.setdefault(section, {})
            return section
        message = f"The lines below {text} do nothing: that is no section."
        if meant:
            self.report("unknown-section", number, message, f"Did you mean [{meant}]?")
        else:
            hint = "Sections are [settings], [mission], [levelNN] and [slevelNN]."
            self.report("outside-section", number, message, hint)
        return None

    def meant_section(self, name: str) -> str | None:
        """The name itself if it is a section's, else the one it looks like."""
        if name in (MISSION, _SETTINGS) or name in self.game.levels:
            return name
        if level := re.fullmatch(r"(?:(s)(?:ecret)?[ _-]*)?l(?:[ev]{1,4}l{0,2})[ _-]*([0-9]{1,4})", name):
            return f"{level[1] or ''}level{level[2]}"
        if name.isalpha():
            from difflib import get_close_matches

            if close := get_close_matches(name, (MISSION, _SETTINGS), cutoff=0.8):
                return close[0]
        if self.game.traits.named_levels:
            return name or None
        digits = re.search("[0-9]{1,4}", name)
        return f"level{digits[0]}" if digits else None

    def assign(self, number: int, text: str, section: str) -> None:
        typed, colon, value = text.partition(":")
        name, value = fold(typed.rstrip(BLANKS)), value.lstrip(BLANKS)
        if "=" in name:
            fixed = ": ".join(part.strip() for part in text.split("=", 1))
            self.ignore(number, "it has = in place of a colon", f"Write `{fixed}`.")
        elif not colon:
            self.ignore(number, "it has no colon", "Write `texture: file`, or start a comment with ;")
        elif not name or not value:
            self.ignore(
                number, f"nothing comes {'after' if name else 'before'} the colon", "Write `texture: file`."
            )
        elif section == _SETTINGS:
            self.set(MappingLine(number, section, name, value, text))
        elif name == "texture folder":
            self.ignore(number, "it is a setting", "Move it below [settings].")
        elif "#" in name and split_frame(name)[1] is not None:
            hint = f"Write `{split_frame(name)[0]}: {split_frame(value)[0]}`; one line covers all frames."
            self.ignore(number, "it names a single frame", hint)
        else:
            line, lines = MappingLine(number, section, name, value, text), self.result.sections[section]
            if name in lines:
                self.overrule(lines[name], line)
            lines[name] = line
            self.result.lines.append(line)

    def set(self, line: MappingLine) -> None:
        if line.name != "texture folder":
            hint = "The only setting is `texture folder`. Texture lines go below [mission]."
            self.ignore(line.number, f"there is no setting called {line.name}", hint)
            return
        if self.result.texture_folder:
            self.overrule(self.result.texture_folder, line)
        self.result.texture_folder = line

    def overrule(self, earlier: MappingLine, later: MappingLine) -> None:
        message = f"{later.name} is set twice in [{later.section}]: this line beats line {earlier.number}."
        self.report("duplicate", later.number, message, "Remove one of the two.")

    def ignore(self, number: int, why: str, hint: str) -> None:
        self.report("ignored-line", number, f"This line does nothing: {why}.", hint)

    def report(self, rule: str, number: int, message: str, hint: str) -> None:
        self.reports[rule] += 1
        if self.reports[rule] <= MAX_REPORTS:
            self.result.diagnostics.append(diagnose(rule, self.file, message, hint, number))
