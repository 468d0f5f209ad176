"""The records of a map in Doom, Hexen or UDMF format, read one field at a time by UDMF's name for it."""

import re
import struct
from abc import ABC, abstractmethod
from itertools import chain
from typing import Literal

from modpipe.games.doom.archive import Lumps
from modpipe.games.doom.scripts import read_script
from modpipe.games.doom.wad import MAX_MAP_LUMP, lump_name
from modpipe.problems.errors import BadData

MAX_RECORDS = 1 << 20  # of one kind

MapFormat = Literal["Doom", "Hexen", "UDMF"]
RecordKind = Literal["vertex", "linedef", "sidedef", "sector", "thing"]
RecordLayout = tuple[str, str, str]  # the lump, a `struct` code for each field, and the fields' names

_DOOM: dict[RecordKind, RecordLayout] = {
    "vertex": ("VERTEXES", "h h", "x y"),
    "linedef": ("LINEDEFS", "H H H H H H H", "v1 v2 flags special id sidefront sideback"),
    "sidedef": (
        "SIDEDEFS",
        "h h 8s 8s 8s H",
        "offsetx offsety texturetop texturebottom texturemiddle sector",
    ),
    "sector": (
        "SECTORS",
        "h h 8s 8s h H H",
        "heightfloor heightceiling texturefloor textureceiling lightlevel special id",
    ),
    "thing": ("THINGS", "h h h H H", "x y angle type flags"),
}
_HEXEN: dict[RecordKind, RecordLayout] = _DOOM | {
    "linedef": ("LINEDEFS", "H H H B B B 3s H H", "v1 v2 flags special arg0 arg1 more sidefront sideback"),
    "thing": ("THINGS", "H h h h h H H B B 4s", "id x y height angle type flags special arg0 more"),
}
_FLAG_BITS = {"dontpegtop": 8, "dontpegbottom": 16}
_NO_SIDE = 0xFFFF

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING}?)|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_VALUE = rf'{_STRING}|[^;"{{}}]*+'
_FIELD = re.compile(rf"(\w++)\s*+=\s*+({_VALUE})\s*+;", re.DOTALL)
_ANY_FIELD = rf"\w++\s*+=\s*+(?:{_VALUE})\s*+;\s*+"
_DOOM_NAMESPACE = re.compile(r'namespace\s*=\s*"(?:doom|heretic|strife|zdoomtranslated)"')
_BLOCK = re.compile(rf"(\w++)\s*+\{{\s*+((?:{_ANY_FIELD})*+)(\}}?)|{_ANY_FIELD}|(\S)", re.DOTALL)


class Records(ABC):
    """Each list has one entry for each record of its kind. Methods may raise `BadData`."""

    format: MapFormat
    has_hexen_specials: bool  # else its line specials have the numbers of Doom and Boom

    @abstractmethod
    def count(self, kind: RecordKind) -> int: ...

    @abstractmethod
    def numbers(self, kind: RecordKind, field: str, default: float = 0) -> list[float]:
        """A flag is 0 or 1, and a linedef's missing side is -1."""

    @abstractmethod
    def names(self, kind: RecordKind, field: str) -> list[str]:
        """In upper case."""

    @abstractmethod
    def distinct_names(self, kind: RecordKind, *fields: str) -> set[str]:
        """Every name in these fields, once."""


def read_records(lumps: Lumps) -> Records:
    return _Text(read_script(lumps["TEXTMAP"], MAX_MAP_LUMP)) if "TEXTMAP" in lumps else _Binary(lumps)


class _Binary(Records):
    def __init__(self, lumps: Lumps) -> None:
        self.format = "Hexen" if "BEHAVIOR" in lumps else "Doom"
        self.has_hexen_specials = self.format == "Hexen"
        self._layouts = _HEXEN if self.format == "Hexen" else _DOOM
        self._lumps = lumps
        self._data: dict[RecordKind, bytes] = {}

    def count(self, kind: RecordKind) -> int:
        name, codes, _ = self._layouts[kind]
        if name not in self._lumps:
            raise BadData(f"it has no {name} lump")
        count, rest = divmod(self._lumps[name].size, struct.calcsize(f"<{codes}"))
        if rest and kind in ("sidedef", "sector"):
            raise BadData(f"its {name} lump ends in the middle of a record")
        return count

    def numbers(self, kind: RecordKind, field: str, default: float = 0) -> list[float]:
        if field in _FLAG_BITS:
            return [bool(int(flags) & _FLAG_BITS[field]) for flags in self.numbers(kind, "flags")]
        if field not in self._layouts[kind][2].split():
            return [default] * self.count(kind)
        values = struct.iter_unpack(*self._select(kind, field))
        if field in ("sidefront", "sideback"):
            return [-1 if side == _NO_SIDE else side for (side,) in values]
        return [value for (value,) in values]

    def names(self, kind: RecordKind, field: str) -> list[str]:
        values = list(struct.iter_unpack(*self._select(kind, field)))
        names = {value: lump_name(value[0]) for value in set(values)}
        return list(map(names.__getitem__, values))

    def distinct_names(self, kind: RecordKind, *fields: str) -> set[str]:
        return set(map(lump_name, set(chain.from_iterable(struct.iter_unpack(*self._select(kind, *fields))))))

    def _select(self, kind: RecordKind, *wanted: str) -> tuple[str, bytes]:
        """A layout that skips a record's other fields, and the whole records."""
        name, codes, fields = self._layouts[kind]
        pairs = zip(codes.split(), fields.split(), strict=True)
        layout = "<" + "".join(code if one in wanted else f"{struct.calcsize(code)}x" for code, one in pairs)
        if kind not in self._data:
            count = _checked(self.count(kind), kind)
            self._data[kind] = self._lumps[name].read_whole(MAX_MAP_LUMP)[: count * struct.calcsize(layout)]
        return layout, self._data[kind]


class _Text(Records):
    """The blocks are checked at once, but taken apart only when a field of their kind is asked for."""

    def __init__(self, text: str) -> None:
        self.format = "UDMF"
        self._bodies: dict[str, list[str]] = {kind: [] for kind in _DOOM}
        self._fields: dict[RecordKind, list[dict[str, str]]] = {}
        text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text.lower())
        self.has_hexen_specials = not _DOOM_NAMESPACE.search(text)
        for found in _BLOCK.finditer(text):
            kind, body, closed, stray = found.groups()
            if kind and not closed and found.end() == len(text):
                raise BadData("its TEXTMAP ends in the middle of a block")
            if stray or (kind and not closed):
                line = text.count("\n", 0, found.end()) + 1
                raise BadData(f"line {line} of its TEXTMAP is neither `key = value;` nor a block")
            if kind in self._bodies:
                self._bodies[kind].append(body)

    def count(self, kind: RecordKind) -> int:
        return len(self._bodies[kind])

    def numbers(self, kind: RecordKind, field: str, default: float = 0) -> list[float]:
        values = self._values(kind, field)
        numbers = {value: default if value is None else _number(value, kind, field) for value in set(values)}
        return list(map(numbers.__getitem__, values))

    def names(self, kind: RecordKind, field: str) -> list[str]:
        values = self._values(kind, field)
        names = {one: (one or "").strip().strip('"').replace("\\\\", "\\").upper() for one in set(values)}
        return list(map(names.__getitem__, values))

    def distinct_names(self, kind: RecordKind, *fields: str) -> set[str]:
        return {name for field in fields for name in self.names(kind, field)}

    def _values(self, kind: RecordKind, field: str) -> list[str | None]:
        if kind not in self._fields:
            _checked(self.count(kind), kind)
            self._fields[kind] = [dict(_FIELD.findall(body)) for body in self._bodies[kind]]
        return [fields.get(field) for fields in self._fields[kind]]


def _checked(count: int, kind: RecordKind) -> int:
    if count > MAX_RECORDS:
        raise BadData(f"it has {count:,} {kind} records, above the limit of {MAX_RECORDS:,}")
    return count


def _number(value: str, kind: RecordKind, field: str) -> float:
    value = value.strip()
    try:
        if value in ("true", "false"):
            return value == "true"
        number = float(int(value, 16) if "0x" in value else value)
        if abs(number) < 1 << 32:
            return number
    except (ValueError, OverflowError):
        pass
    raise BadData(f"a {kind} in its TEXTMAP has `{field} = {value[:40]};`, which is no usable number")
