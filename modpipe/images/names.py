"""Texture names as file names: legal on Windows, and reversible."""

import re

from modpipe.images.channels import EMISSIVE

# `^` for a backslash and `#` for a leading star are what Doom and Quake engines look for.
_STAND_INS = {"\\": "^", "*": "#"}
# What Windows forbids in a name, and what is invisible.
FORBIDDEN = r'<>:"/\\|?*\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff'
DEVICE = r"(?i:con|prn|aux|nul|conin\$|conout\$|com[0-9¹²³]|lpt[0-9¹²³])\ *"
_UNSAFE = re.compile(
    rf"[{FORBIDDEN}^\#%~] | ^[. ] | [. ]\Z | ^(?={DEVICE}(\.|\Z))."
    + "".join(rf"| _(?={suffix[1:]}\Z)" for suffix in EMISSIVE.suffixes),
    re.VERBOSE | re.IGNORECASE,
)
_NOT_PLAIN = re.compile("[^a-z0-9]+")
_BUILT_MAP = re.compile(r"[a-z0-9-]+-[0-9a-f]{16}_(mtl|glow)\.png")
_ESCAPED = re.compile(r"%([0-9][0-9a-fA-F])|%u([02fF][0-9a-fA-F]{3})")


def file_stem(name: str) -> str:
    """The file name, without an extension, that stands for a texture."""
    return _UNSAFE.sub(_escape, name) or "%00"


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character == "\\" or (character == "*" and match.start() == 0):
        return _STAND_INS[character]
    return f"%{ord(character):02X}" if character <= "\xff" else f"%u{ord(character):04X}"


def texture_name(stem: str) -> str:
    """The inverse of `file_stem`."""
    name = stem.replace("^", "\\")
    if name.startswith("#"):
        name = "*" + name[1:]
    return _ESCAPED.sub(lambda match: chr(int(match[1] or match[2], 16)), name) if "%" in name else name


def built_map_name(image_stem: str, sha256: str, suffix: str) -> str:
    """A map is named after its content, so it cannot change while a program reads the manifest."""
    return f"{_NOT_PLAIN.sub('-', image_stem.lower())[:40].strip('-') or 'map'}-{sha256[:16]}{suffix}.png"


def is_built_map(name: str) -> bool:
    return bool(_BUILT_MAP.fullmatch(name))


def split_frame(stem: str) -> tuple[str, int | None]:
    """`door#3` is frame 3 of `door`. A number with a leading zero is no frame: engines do not look for it."""
    base, _, digits = stem.rpartition("#")
    if base and digits.isascii() and digits.isdigit() and len(digits) < 7 and digits == str(int(digits)):
        return base, int(digits)
    return stem, None
