"""The texture table as text: `bitmaps.tbl`, or scrambled as `bitmaps.bin`, in early editions of Descent 1."""

import re
from collections.abc import Mapping
from itertools import count, takewhile

from msgspec.structs import replace

from modpipe.files.blob import Blob
from modpipe.files.text import read_lines
from modpipe.games.descent.table import FIX, Clip, Effect, Slot, TextureTable
from modpipe.problems.errors import BadData

MAX_SIZE = 256 << 10  # six times the shareware's
MAX_SLOTS = 10_000
_MODES = ("$textures", "$eclip", "$wclip", "$vclip")
_NUMBER = re.compile(r"[-+]?([0-9]{1,9}\.?[0-9]*|\.[0-9]+)")


def _rotate(byte: int) -> int:
    return (byte << 1 | byte >> 7) & 255


_UNSCRAMBLED = bytes(byte if byte == 10 else _rotate(_rotate(byte) ^ 0xD3) for byte in range(256))


def unscramble(data: bytes) -> bytes:
    return data.translate(_UNSCRAMBLED)


def read_tbl(file: Blob, numbers: Mapping[str, int], shareware: bool) -> TextureTable:
    """`numbers` gives the PIG's bitmap numbers by lower-case name, such as `door01#3`."""
    data = file.read_whole(MAX_SIZE)
    data = unscramble(data) if file.name.lower().endswith(".bin") else data
    builder = _TableParser(numbers)
    carried: list[str] = []
    for number, line in enumerate([*read_lines(data), ""], 1):
        line = line.rstrip(" \t\x1a")
        carried.append(line.removesuffix("\\"))
        if line.endswith("\\"):
            continue
        line = " ".join(carried).partition(";")[0].strip().lower()
        carried.clear()
        try:
            builder.read_line(line.removeprefix("@"), lacking=shareware and line.startswith("@"))
        except BadData as error:
            raise BadData(f"in line {number}, {error}") from None
    builder.end_clip()
    if not builder.slots:
        raise BadData("it lists no textures")
    return TextureTable(
        builder.slots, builder.effects, builder.doors, builder.sprites, frozenset(builder.unlit)
    )


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise BadData(f"{text[:20]!r} is not a number")
    return float(text)


class _TableParser:
    """Hands out texture numbers in reading order. A `$` word's mode and settings last until the next."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self.slots: list[Slot] = []
        self.effects: dict[int, Effect] = {}
        self.doors: list[Clip] = []
        self.sprites: list[Clip] = []
        self.unlit: set[int] = set()
        self._numbers = numbers
        self._slot_named: dict[str, int] = {}
        self._mode = ""
        self._settings: dict[str, str] = {}
        self._frames: list[int] = []
        self._texture = self._destroyed = -1

    def read_line(self, line: str, lacking: bool) -> None:
        for word in line.split():
            if word.startswith("$"):
                self.end_clip()
                self._mode = word
            elif self._mode not in _MODES:
                return
            elif "=" in word:
                key, _, value = word.partition("=")
                self._settings[key] = value
                if key == "lighting" and self.slots:
                    self.slots[-1] = replace(self.slots[-1], light=int(_number(value) * FIX))
            elif not word.startswith("!") and word != "volatile":
                self._read_file_name(word, lacking)

    def end_clip(self) -> None:
        if any(self._frames):
            clip = Clip(tuple(self._frames), self._setting("time", 1))
            if self._setting("vlighting", 0) < 0:
                self.unlit.update(self._frames)
            if self._mode == "$eclip":
                number, alarm, shot = (int(self._setting(k)) for k in ("clip_num", "crit_clip", "dest_eclip"))
                self.effects[number] = Effect(clip, self._texture, alarm, self._destroyed, shot)
            else:
                (self.doors if self._mode == "$wclip" else self.sprites).append(clip)
        self._settings, self._frames = {}, []
        self._texture = self._destroyed = -1

    def _setting(self, key: str, default: float = -1) -> float:
        return _number(self._settings[key]) if key in self._settings else default

    def _read_file_name(self, file: str, lacking: bool) -> None:
        bitmaps = [0] if lacking else self._bitmaps(file)
        if self._mode == "$textures":
            self._add_slot(file, bitmaps[0])
            return
        if self._mode == "$wclip":
            for bitmap in bitmaps:
                self._add_slot(file, bitmap)
        elif self._mode == "$eclip" and not self._frames:
            if not (self._setting("obj_eclip", 0) or self._setting("crit_flag", 0)):
                self._texture = self._add_slot(file, bitmaps[0])
            if destroyed := self._settings.get("dest_bm"):
                if destroyed not in self._slot_named:
                    self._add_slot(destroyed, 0 if lacking else self._bitmaps(destroyed)[0])
                self._destroyed = self._slot_named[destroyed]
        self._frames += bitmaps

    def _bitmaps(self, file: str) -> list[int]:
        """A still or an animation's frames; one 0 if the PIG has neither."""
        name, _, extension = file.partition(".")
        if extension != "abm":
            return [self._numbers.get(name, 0)]
        return list(takewhile(bool, (self._numbers.get(f"{name}#{frame}", 0) for frame in count()))) or [0]

    def _add_slot(self, file: str, bitmap: int) -> int:
        if len(self.slots) == MAX_SLOTS:
            raise BadData(f"it passes the limit of {MAX_SLOTS:,} textures")
        self._slot_named.setdefault(file, len(self.slots))
        self.slots.append(Slot(bitmap))
        return len(self.slots) - 1
