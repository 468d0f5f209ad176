"""The kinds of map that can lie beside an image, and the suffixes that name them."""

from typing import Literal

from msgspec import Struct

Encoding = Literal["mask", "colour"]  # of an emissive map: white on black, or the pixels' own colours


class Channel(Struct, frozen=True):
    """Of two maps of one image, the one with the earlier suffix wins."""

    name: str
    suffixes: tuple[str, ...]


EMISSIVE = Channel("emissive", ("_mtl", "_glow", "_luma"))
CHANNELS = (EMISSIVE,)

CHANNEL_OF_SUFFIX = {suffix: channel for channel in CHANNELS for suffix in channel.suffixes}
MAP_SUFFIXES = tuple(CHANNEL_OF_SUFFIX)
SUFFIX_OF_ENCODING: dict[Encoding, str] = {"mask": "_mtl", "colour": "_glow"}


def split_suffix(stem: str) -> tuple[str, str]:
    """`Lamp_Glow` is `Lamp` and `_glow`. The stem must be a map's."""
    image, _, suffix = stem.rpartition("_")
    return image, f"_{suffix.lower()}"


def emissive_encoding(suffix: str) -> Encoding:
    return "mask" if suffix == SUFFIX_OF_ENCODING["mask"] else "colour"
