"""The XML file that lists terrains."""

import re
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser
from msgspec import Struct

from modpipe.files.text import read_text
from modpipe.problems.errors import BadData

MAX_XML = 4 << 20

_SWITCHES = ("passable", "harvestable", "destroyable")
_AMOUNTS = ("credits", "hitpoints")


class BadXml(BadData):
    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


class Terrain(Struct, frozen=True):
    """One `<terrain>`, with its values as typed."""

    id: str
    line: int
    values: dict[str, str]

    def tile_side(self, name: str) -> int:
        """`width` or `height`."""
        source = name if name in self.values else "tilesize"
        if source not in self.values:
            raise BadData(f"it has no <{name}>, and the file has no <tilesize>")
        side = _integer(self.values[source])
        if side is None or side <= 0:
            raise BadData(f"its <{source}> is {self.values[source][:40]!r}, not a whole number above 0")
        return side

    def properties(self) -> dict[str, bool | int | str]:
        """The game's rules for it. A value that is not of its type stays text."""
        found: dict[str, bool | int | str] = {}
        for name, text in self.values.items():
            if name in _SWITCHES:
                found[name] = {"true": True, "false": False}.get(text.lower(), text)
            elif name in _AMOUNTS:
                found[name] = text if (amount := _integer(text)) is None else amount
        return found


def read_terrains(data: bytes) -> list[Terrain]:
    root, lines = _parse(data)
    elements = list(root.iter("terrain"))
    within_terrains = {child for element in elements for child in element}
    sizes = [element for element in root.iter("tilesize") if element not in within_terrains]
    shared = _values(sizes[:1])
    return [
        Terrain(element.get("id", "").strip(), lines[element], shared | _values(list(element)))
        for element in elements
    ]


def _values(elements: list[Element]) -> dict[str, str]:
    return {element.tag: (element.text or "").strip() for element in elements}


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else None


def _parse(data: bytes) -> tuple[Element, dict[Element, int]]:
    """The tree, with names in lower case and without name spaces, and each element's line."""
    text = read_text(data)
    document = text.lstrip()  # XML forbids blank lines above its declaration, but people leave them
    skipped = text.count("\n", 0, len(text) - len(document))
    lines: dict[Element, int] = {}

    def make(tag: str, attributes: dict[str, str]) -> Element:
        element = Element(
            tag.rpartition("}")[2].lower(), {key.lower(): attributes[key] for key in attributes}
        )
        lines[element] = skipped + parser.parser.CurrentLineNumber
        return element

    parser = DefusedXMLParser(target=TreeBuilder(make))
    try:
        parser.feed(document)
        return parser.close(), lines
    except ParseError as error:
        reason = f"it is not well-formed XML ({ErrorString(error.code)})"
        raise BadXml(reason, skipped + error.position[0]) from None
    except DefusedXmlException:
        raise BadData("it declares entities, which are not read") from None
