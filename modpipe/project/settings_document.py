"""`modpipe.toml` as a document, in which an emissive rule can be changed while all else stays."""

import tomllib
from typing import Any

import msgspec
import tomlkit

from modpipe.files.text_lines import TextLines
from modpipe.problems.errors import BadData
from modpipe.project.settings import GlowRule

_TABLE = "emissive"


class SettingsDocument:
    """A rule goes by its name as the file spells it. Methods raise `BadData`."""

    def __init__(self, data: bytes) -> None:
        self._text = TextLines(data)

    def get(self, name: str) -> GlowRule | None:
        try:
            rules = msgspec.convert(self._values().get(_TABLE, {}), dict[str, GlowRule])
        except ValueError as error:
            raise BadData(f"it has a bad glow rule ({error})") from None
        return rules.get(name)

    def set(self, name: str, rule: GlowRule | None) -> None:
        """None removes the rule."""
        if self.get(name) == rule:
            return
        wanted, source = self._values(), self._source()
        value = msgspec.to_builtins(rule)
        if isinstance(value, dict):
            value = {key: part for key, part in value.items() if part is not None}
        # tomlkit would join a new line to a last one that has no line end.
        document = tomlkit.parse(source + "\n" if self._text.lines[-1] else source)
        _put(document, name, value)
        edited = document.as_string()
        self._text.rewrite((edited.removesuffix("\n") if self._text.lines[-1] else edited).split("\n"))
        wanted[_TABLE] = {k: v for k, v in {**wanted.get(_TABLE, {}), name: value}.items() if v is not None}
        if {_TABLE: {}, **self._values()} != wanted:
            raise BadData("its rules are laid out in a way that modpipe cannot edit")

    def to_bytes(self) -> bytes:
        return self._text.to_bytes()

    def _source(self) -> str:
        return "\n".join(self._text.lines)

    def _values(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._source())
        except (ValueError, RecursionError) as error:
            raise BadData(f"it cannot be read ({error})") from None


def _put(document: tomlkit.TOMLDocument, name: str, value: str | dict[str, object] | None) -> None:
    if _TABLE not in document:
        document[_TABLE] = tomlkit.table()
    rules: Any = document[_TABLE]
    if value is None:
        del rules[name]
    elif isinstance(value, str):
        rules[name] = value
    elif isinstance(rules.get(name), dict) and rules[name].keys() == value.keys():
        rules[name].update(value)
    else:
        rules[name] = tomlkit.value(f"{{ {tomlkit.dumps(value).strip()} }}")
