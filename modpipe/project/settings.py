"""`modpipe.toml`, and the options that beat it."""

import os
import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, TypedDict, get_args

import msgspec
from msgspec import Meta, Struct

from modpipe.files.disk import Disk
from modpipe.files.text import read_text
from modpipe.games import GAME_IDS, GameId
from modpipe.images.channels import Encoding
from modpipe.images.palette import parse_entries
from modpipe.problems.diagnostics import RULES
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.problems.wording import did_you_mean

FILE_NAME = "modpipe.toml"
MAX_BYTES = 4 << 20

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What every function that takes a mod accepts. None means "as the settings say"."""

    game_dir: StrPath | None
    game: GameId | None
    palette: StrPath | None
    fullbright: str | None
    encoding: Encoding | None
    allow: Sequence[StrPath]


class Threshold(Struct, frozen=True, forbid_unknown_fields=True):
    """An emissive rule that picks pixels by palette entry or by brightness."""

    entries: str | None = None
    brightness: Annotated[int, Meta(ge=0, le=255)] | None = None

    def __post_init__(self) -> None:
        if (self.entries is None) == (self.brightness is None):
            raise ValueError("Give either `entries` or `brightness`")
        if self.entries is not None:
            parse_entries(self.entries)


GlowRule = Literal["off", "all", "stock"] | Threshold


class PackSettings(Struct, frozen=True, forbid_unknown_fields=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    game: GameId | None = None
    game_dir: str | None = None
    palette: str | None = None
    fullbright: str | None = None
    encoding: Encoding = "mask"
    ignore: tuple[str, ...] = ()
    base: tuple[str, ...] = ()
    emissive: dict[str, GlowRule] = {}
    pack: PackSettings = PackSettings()


_CHOICES = {
    "base": 'Write a list of paths, as in base = ["../hires"].',
    "game": 'Use "descent", "dark-forces", "doom" or "quake".',
    "encoding": 'Use "mask" or "colour".',
    "fullbright": 'Write it in quotes, like "1-31,250".',
    "emissive": 'A glow rule is "off", "all", "stock", { entries = "1-31" } or { brightness = 200 }.',
}


def read_settings(disk: Disk, file: str) -> Settings:
    try:
        data = disk.read(file, MAX_BYTES)
    except BadData as error:
        raise ModpipeError(f"{file} cannot be used: {error}.", "Check the file.") from None
    return parse_settings(data, file)


def parse_settings(data: bytes, file: str) -> Settings:
    import tomllib

    try:
        table = tomllib.loads(read_text(data))
    except (BadData, ValueError, RecursionError) as error:
        hint = "Put text in quotes, and write paths with / or in single quotes: 'C:\\Games\\Descent'."
        raise ModpipeError(f"{file} cannot be read: {error}.", hint) from None
    for key, value in table.items():  # one at a time, so that an error can name the key
        _require_known(key, Settings.__struct_fields__, "setting", file)
        for name, part in value.items() if key == "emissive" and isinstance(value, dict) else [("", value)]:
            _validate(key, name, part, file)
    settings = msgspec.convert(table, Settings)
    for rule in settings.ignore:
        _require_known(rule, RULES, "problem to ignore", file)
    return settings


def _validate(key: str, name: str, value: Any, file: str) -> None:
    try:
        msgspec.convert({key: {name: value} if name else value}, Settings)
        if key == "fullbright":
            parse_entries(value)
    except ValueError as error:
        reason = re.sub(r" - at `.*`$", "", str(error)).replace(" | null", "")
        hint = _CHOICES.get(key, "The settings page of the manual lists each key and its values.")
        raise ModpipeError(f"{file}: bad value for {key}{name and '.'}{name}: {reason}.", hint) from None


def _require_known(name: str, known: Collection[str], what: str, file: str) -> None:
    if name not in known:
        hint = did_you_mean(name.lower(), known, f"Choose from {', '.join(known)}.")
        raise ModpipeError(f"{file}: {name} is no {what}.", hint)


def toml_string(text: str) -> str:
    return msgspec.json.encode(text).decode()


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    for key, choices in ("game", GAME_IDS), ("encoding", get_args(Encoding)):
        if options.get(key) not in (None, *choices):
            raise ModpipeError(f"{options.get(key)} is no {key}.", f"Choose from {', '.join(choices)}.")
